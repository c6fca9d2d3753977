"""Sends one message through Apprise, in a process that `channels.py` starts."""

import json
import re
import sys
from enum import IntEnum

_MENTION = re.compile(r"@(?=\S)")
_MARKDOWN = re.compile(r"[\\`*_~|\[\]<>#]")
_ALWAYS_MARKDOWN = ("Discord", "Fluxer", "Guilded", "Mattermost", "Revolt", "Zulip")
"""Services that render Markdown even in what Apprise sends them as plain text."""


class Outcome(IntEnum):
    """The process's exit status."""

    DONE = 0
    NOT_TAKEN = 1
    NOT_AN_ADDRESS = 3


def deliver(address: str, title: str, body: str | None) -> Outcome:
    """Send a message. With no body, only check that the address can be parsed."""
    import apprise

    service = apprise.Apprise.instantiate(address)
    if service is None:
        return Outcome.NOT_AN_ADDRESS
    if body is None:
        return Outcome.DONE
    if service.overflow_mode == apprise.OverflowMode.UPSTREAM:
        service.overflow_mode = apprise.OverflowMode.SPLIT  # Or a long digest would be refused.
    as_text = apprise.NotifyFormat.TEXT
    body = _MENTION.sub("@\N{ZERO WIDTH SPACE}", body)
    if str(service.service_name) in _ALWAYS_MARKDOWN and service.resolve_format(as_text) == as_text:
        body = _MARKDOWN.sub(r"\\\g<0>", body)
    is_sent = apprise.Apprise(service).notify(body, title, body_format=as_text)
    return Outcome.DONE if is_sent else Outcome.NOT_TAKEN


if __name__ == "__main__":
    sys.exit(deliver(*json.load(sys.stdin)))

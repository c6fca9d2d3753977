"""Posting a notice as JSON."""

import asyncio
import html

from shared.http import http_client
from shared.notices.notice import Notice

_POST_S = 10.0
_DISCORD_CHARS = 1990


async def post(url: str, notice: Notice) -> str | None:
    """Post a notice, and return why that failed in words that hold no part of the address."""
    body = notice.model_dump(mode="json") | _for_chat(notice.message)
    try:
        async with (
            asyncio.timeout(_POST_S),
            http_client() as client,
            client.stream("POST", url, json=body) as response,
        ):
            status = response.status_code
    except Exception as error:  # Whatever one address does, the scheduler must live.
        return f"The webhook cannot be reached ({type(error).__name__})."
    return None if 200 <= status < 300 else f"The webhook answered HTTP {status}."


def _for_chat(message: str) -> dict[str, object]:
    """Return Slack's `text` and Discord's `content`, escaped so that they mention nobody."""
    code = message.replace("`", "'")
    if len(code) > _DISCORD_CHARS:
        code = code[: _DISCORD_CHARS - 1] + "…"
    return {
        "text": html.escape(message, quote=False),
        "mrkdwn": False,
        "content": f"```\n{code}\n```" if "\n" in code else f"`{code}`",
        "allowed_mentions": {"parse": []},
    }

"""Stores each alert once, and sends it at least once to each channel."""

import asyncio
import logging
from contextlib import suppress
from datetime import timedelta

from mesh.envelope import derived_id
from mesh.errors import TryAgain
from mesh.log import ALERT
from mesh.text import printable
from shared.clock import now
from shared.config.settings import Settings
from shared.notices.channels import channels
from shared.notices.notice import Event, Notice
from shared.store import alerts
from shared.store.database import Database, Transaction

log = logging.getLogger(__name__)

_MOST_TRIES, _LONGEST_WAIT_S = 34, 3600
"""The limits on retries, which together last about a day."""
_LOGGED_IN_FULL: tuple[Event, ...] = (
    *("position", "resolved", "proven", "suspended", "worse", "paused", "replaced"),
)
"""Any other notice may say what the trader holds, which a log that is passed on must not."""


async def announce(
    tx: Transaction,
    settings: Settings,
    key: str,
    event: Event,
    message: str,
    *,
    webhook: str | None = None,
    **facts: object,
) -> bool:
    """Queue a notice with the caller's own writes. False if one with this key was ever queued."""
    message = printable(settings.redactor()(message))
    about = {"id": derived_id(event, key), "event": event, "message": message, "at": now()}
    notice = Notice.model_validate(about | facts)
    if is_new := await alerts.add(tx, notice, webhook):
        command = "mesh digest" if event in ("digest", "more") else "mesh holdings"
        unnamed = f"{notice.title}; see Today in the monitor, or `{command}`"
        said = message.partition("\n")[0] if event in _LOGGED_IN_FULL else unnamed
        log.log(logging.INFO if event == "digest" else ALERT, "%s", said)
    return is_new


def pause_s(settings: Settings) -> float:
    return min(settings.mesh_watch_every_s, 5)


async def deliver_alerts(settings: Settings, database: Database) -> None:
    while True:
        await asyncio.sleep(pause_s(settings))
        with suppress(TryAgain):
            await deliver_due(settings, database)


async def deliver_due(settings: Settings, database: Database) -> None:
    """Send each due alert to the channels that have not yet taken it."""
    async with database.reading() as tx:
        due = await alerts.due(tx, timedelta(seconds=_LONGEST_WAIT_S))
    for each in due:
        every = channels(settings, each.webhook)
        left = [name for name in every if name not in each.taken_by]
        answers = await asyncio.gather(*(every[name](each.notice) for name in left))
        taken = [name for name, answer in zip(left, answers, strict=True) if answer is None]
        trouble = " ".join(dict.fromkeys(filter(None, answers))) or None
        wait = timedelta(seconds=min(pause_s(settings) * 2**each.tries, _LONGEST_WAIT_S))
        again = now() + wait if trouble and each.tries + 1 < _MOST_TRIES else None
        async with database.writing() as tx:
            await alerts.note_try(tx, each.notice.id, each.taken_by + taken, trouble, again)
        if trouble:
            log.warning("a notice was not delivered: %s", trouble)

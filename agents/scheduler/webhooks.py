"""Posting alerts, at least once each. A webhook's address is a secret, and is never logged."""

import asyncio
import html
import json
import logging
from contextlib import suppress
from datetime import timedelta
from typing import Any

from mesh.errors import TryAgain
from shared.clock import now
from shared.config.settings import Settings
from shared.http import http_client
from shared.store import watches
from shared.store.database import Database

log = logging.getLogger(__name__)

_MOST_TRIES = 10
_POST_S = 10.0


async def deliver_alerts(settings: Settings, database: Database) -> None:
    every_s = min(settings.mesh_watch_every_s, 5)
    while True:
        await asyncio.sleep(every_s)
        with suppress(TryAgain):
            async with database.reading() as tx:
                due = await watches.alerts_due(tx)
            for alert in due:
                url = alert["webhook"] or settings.mesh_webhook_url
                trouble = await _post(url, json.loads(alert["body"])) if url else None
                again = now() + timedelta(seconds=every_s * 2 ** alert["tries"])
                is_over = trouble is None or alert["tries"] + 1 >= _MOST_TRIES
                async with database.writing() as tx:
                    await watches.note_try(tx, alert["id"], trouble, None if is_over else again)
                if trouble:
                    log.warning("an alert was not delivered: %s", trouble)


async def _post(url: str, alert: dict[str, Any]) -> str | None:
    """Slack reads `text` and Discord `content`. In neither can a market's words call anyone."""
    for_chat = {
        "text": html.escape(alert["message"], quote=False),
        "mrkdwn": False,
        "content": "`{}`".format(alert["message"].replace("`", "'")),
        "allowed_mentions": {"parse": []},
    }
    try:
        async with (
            asyncio.timeout(_POST_S),
            http_client() as client,
            client.stream("POST", url, json=alert | for_chat) as response,
        ):
            status = response.status_code
    except Exception as error:  # Whatever one address does, the scheduler must live.
        return f"The webhook cannot be reached ({type(error).__name__})."
    return None if 200 <= status < 300 else f"The webhook answered HTTP {status}."

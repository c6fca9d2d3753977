"""Sending a digest at once, which is how an address is tested."""

import asyncio

from pydantic import BaseModel

from mesh.envelope import new_id
from mesh.errors import BAD_REQUEST, MeshError
from shared.config.settings import Settings
from shared.notices.channels import channels
from shared.notices.notice import Notice
from shared.services.digest.contents import Digest


class Sent(BaseModel):
    channel: str
    trouble: str | None


async def send_now(settings: Settings, digest: Digest) -> list[Sent]:
    """Send a digest once to each channel, unstored. The day's own digest is still sent."""
    if not (every := channels(settings)):
        raise MeshError(
            "There is nowhere to send it; set MESH_NOTIFY_URLS or MESH_WEBHOOK_URL.", BAD_REQUEST
        )
    about = {"id": new_id(), "event": "digest", "message": digest.text, "at": digest.made_at}
    notice = Notice.model_validate(about | {"digest": digest.facts})
    troubles = await asyncio.gather(*(send(notice) for send in every.values()))
    return [Sent(channel=name, trouble=each) for name, each in zip(every, troubles, strict=True)]

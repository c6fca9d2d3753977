"""AXL's `/send`, `/recv` and `/topology` for one identity, whose key this process holds."""

import asyncio
import base64
import json
from contextlib import suppress

from pydantic import ValidationError
from starlette.applications import Starlette
from starlette.requests import Request
from starlette.responses import JSONResponse, PlainTextResponse, Response
from starlette.routing import Route

from mesh.envelope import MAX_ENVELOPE_BYTES, owner
from mesh.errors import MeshError, Refused, explain
from mesh.message import Message, Raw
from mesh.node import Node

MAX_BODY_BYTES = MAX_ENVELOPE_BYTES // 2
"""The largest request body, which the application's server must enforce."""
_SEND_S = 10.0


class Bridge:
    def __init__(self, node: Node) -> None:
        self._node = node

    def application(self) -> Starlette:
        routes = [
            Route("/send", self.send, methods=["POST"]),
            Route("/recv", self.recv),
            Route("/topology", self.topology),
        ]
        return Starlette(routes=routes)

    async def send(self, request: Request) -> Response:
        peer = request.headers.get("x-destination-peer-id", "").lower()
        roster = self._node.roster.current()
        recipient = next((name for name, key in roster.keys.items() if key.hex() == peer), None)
        if recipient is None:
            return PlainTextResponse("X-Destination-Peer-Id must be a key on the roster.", 400)
        body = await request.body()
        try:
            await asyncio.wait_for(self._node.send(recipient, self._read(body)), _SEND_S)
        except ValidationError as error:
            return PlainTextResponse(f"The message is invalid ({explain(error)}).", 400)
        except Refused as refusal:
            return PlainTextResponse(str(refusal), 502 if refusal.code == "full" else 403)
        except (MeshError, TimeoutError):
            return PlainTextResponse("The router did not answer; is the mesh running?", 502)
        return Response(headers={"X-Sent-Bytes": str(len(body))})

    def _read(self, body: bytes) -> Message:
        """Parse a body as the message that its JSON `type` names, or else wrap it as `Raw`."""
        kind = None
        with suppress(ValueError, TypeError, KeyError, RecursionError):
            kind = self._node.catalogue.kinds[json.loads(body)["type"]]
        return (
            kind.model_validate_json(body) if kind else Raw(base64=base64.b64encode(body).decode())
        )

    async def recv(self, request: Request) -> Response:
        # Reading removes a message, so not even a link or a HEAD may do it.
        if request.method != "GET" or request.headers.get("sec-fetch-site", "none") != "none":
            return PlainTextResponse("Only a program's GET may read mail.", 403)
        while delivery := self._node.recv_nowait():
            self._node.ack(delivery)
            if delivery.envelope.seconds_left > 0:
                message, sender = delivery.message, delivery.envelope.signer
                is_raw = isinstance(message, Raw)
                return Response(
                    message.content if isinstance(message, Raw) else message.model_dump_json(),
                    headers={"X-From-Peer-Id": self._node.roster.keys[sender].hex()},
                    media_type="application/octet-stream" if is_raw else "application/json",
                )
        return Response(status_code=204)

    async def topology(self, _: Request) -> Response:
        up: set[str] = set()
        with suppress(MeshError):
            up = set(map(owner, (await self._node.report(timeout_s=1)).connected))
        identity = self._node.identity
        peers = [
            {"uri": f"mesh://{name}", "name": name, "up": name in up, "public_key": key.hex()}
            for name, key in self._node.roster.current().keys.items()
            if name != identity.name
        ]
        own = {"our_ipv6": None, "our_public_key": identity.public_key.hex()}
        return JSONResponse(own | {"peers": peers, "tree": None})

"""The arena's RC1 methods: a throw is a signed intent, which waits for the next block."""

import base64
import json
from dataclasses import dataclass
from typing import Any, Literal

from pydantic import Field

from agents.arena.chain import Arena
from mesh.errors import MeshError
from shared.collider.maps import TOKENS
from shared.collider.rc1.ethereum import signer_of
from shared.collider.rc1.intents import ACTION, Terms, decode_op, prepare
from shared.collider.rc1.network import ARENA, ARENA_IDS, Counter
from shared.collider.throws import Order, Wire
from shared.collider.units import Id

_EPOCH = 0
_LONGEST_LIFE = 128
_BLOCKS_OF_EVENTS = 10_000
_MOST_WAITING = 1000
_SCHEMA = """
CREATE TABLE IF NOT EXISTS nonces (user TEXT NOT NULL PRIMARY KEY, next INTEGER NOT NULL);
CREATE TABLE IF NOT EXISTS events (height INTEGER NOT NULL, event TEXT NOT NULL);
CREATE INDEX IF NOT EXISTS events_by_height ON events (height);
"""


class PrepareRequest(Wire):
    signer: Id
    method: Literal["colliderV2.placeThrow"]
    params: tuple[Order]
    ttl_blocks: int = Field(32, ge=1, le=_LONGEST_LIFE)


class SubmitRequest(Wire):
    signer: Id
    nonce: Counter
    issued_at_height: Counter
    valid_until_height: Counter
    op_b64: str
    signature: str = Field(pattern=r"^0x[0-9a-fA-F]{130}$")


@dataclass(frozen=True)
class _Waiting:
    order: Order
    prepared: dict[str, Any]


class Intents:
    """The queue of signed intents. As in a node's mempool, a restart loses them."""

    def __init__(self, arena: Arena, engine_sha256: str) -> None:
        self._engine_sha256 = engine_sha256
        self._arena = arena
        self._db = arena.ledger.db
        self._db.executescript(_SCHEMA)
        self._waiting: list[_Waiting] = []

    def context(self, user: Id | None = None) -> dict[str, Any]:
        context = {
            "network_id": ARENA_IDS.network_id,
            "l1_id": f"0x{ARENA_IDS.l1_id}",
            "chain_id": f"0x{ARENA_IDS.chain_id}",
            "network_domain": f"0x{ARENA.domain}",
            "domain_configured": True,
            "last_accepted_height": self._arena.ledger.height,
            "max_intent_lifetime_blocks": _LONGEST_LIFE,
            "eip712": {
                "name": "Collider V2",
                "version": "2",
                "uses_chain_id": True,
                "chain_id": str(ARENA.evm_chain_id),
                "domain_separator_field": "salt",
            },
            "native_intent_signing": {"evm_chain_id": ARENA.evm_chain_id, "epoch": _EPOCH},
        }
        if user:
            context["user"] = {
                "user_id": f"0x{user}",
                "canonical_wallet_user": user.startswith("00" * 12) and bool(int(user, 16)),
                "accepted_next_nonce": self._accepted_next(user),
                "next_available_nonce": self._next_available(user),
            }
        return context

    def prepare(self, asked: PrepareRequest) -> dict[str, Any]:
        height, nonce = self._arena.ledger.height, self._next_available(asked.signer)
        return _prepared(asked.signer, asked.params[0], nonce, height, height + asked.ttl_blocks)

    def submit(self, sent: SubmitRequest) -> dict[str, Any]:
        """Verify a signed intent and queue it.

        The message is written again from the op's bytes, so a signature covers all of them.
        """
        try:
            order = decode_op(base64.b64decode(sent.op_b64, validate=True))
        except ValueError:
            raise MeshError("the op is not a throw") from None
        issued, until = sent.issued_at_height, sent.valid_until_height
        prepared = _prepared(sent.signer, order, sent.nonce, issued, until)
        signer = signer_of(prepared["typed_data"], bytes.fromhex(sent.signature[2:]))
        height = self._arena.ledger.height
        problems = {
            "invalid signature": signer != sent.signer,
            "wrong nonce": sent.nonce != self._next_available(sent.signer),
            "the intent is dated ahead of the chain": issued > height,
            "the intent has expired": until <= height,
            "the intent would live too long": until - issued > _LONGEST_LIFE,
            "too many intents are waiting": len(self._waiting) >= _MOST_WAITING,
        }
        if problem := next((problem for problem, applies in problems.items() if applies), None):
            raise MeshError(problem)
        self._waiting.append(_Waiting(order, prepared))
        receipt = {name: prepared[name] for name in ("signer", "nonce")}
        return receipt | {"accepted": True, "op_id": prepared["digest"]}

    def simulator(self, game_id: Id) -> dict[str, str]:
        self._arena.ledger.game(game_id)
        return {"game_id": f"0x{game_id}", "artifact_hash": f"0x{self._engine_sha256}"}

    def events(self, height: Counter) -> list[Any]:
        rows = self._db.execute("SELECT event FROM events WHERE height = ?", [height])
        return [json.loads(event) for (event,) in rows]

    def include(self) -> None:
        """Apply the queued intents before a block.

        A throw that its game turns down spends its nonce all the same.
        """
        while self._waiting:
            waiting = self._waiting.pop(0)
            try:
                self._spend_nonce(waiting)
                self._arena.place_throw(waiting.order)  # It commits both, or takes both back.
            except MeshError:
                with self._db:
                    self._spend_nonce(waiting)

    def _spend_nonce(self, waiting: _Waiting) -> None:
        prepared, height = waiting.prepared, self._arena.ledger.height + 1
        event = {name: prepared[name] for name in ("signer", "nonce", "payload_hash")}
        text = json.dumps({"SignedIntentAuthenticated": event | {"action": ACTION}})
        self._db.execute(
            "REPLACE INTO nonces VALUES (?, ?)", [waiting.order.user, prepared["nonce"] + 1]
        )
        self._db.execute("INSERT INTO events VALUES (?, ?)", [height, text])
        self._db.execute("DELETE FROM events WHERE height < ?", [height - _BLOCKS_OF_EVENTS])

    def _accepted_next(self, user: str) -> int:
        row = self._db.execute("SELECT next FROM nonces WHERE user = ?", [user]).fetchone()
        return int(row[0]) if row else 0

    def _next_available(self, user: str) -> int:
        return self._accepted_next(user) + sum(each.order.user == user for each in self._waiting)


def _prepared(signer: str, order: Order, nonce: int, issued: int, until: int) -> dict[str, Any]:
    if order.user != signer:
        raise MeshError("the throw is not the signer's")
    if order.asset not in TOKENS:
        raise MeshError("unknown asset")
    return prepare(order, Terms(ARENA, _EPOCH, nonce, issued, until, TOKENS[order.asset].decimals))

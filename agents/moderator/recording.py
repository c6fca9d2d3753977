"""Handing each verdict to the bookkeeper, until it says that the record has it."""

import asyncio
import logging
from contextlib import suppress

from mesh.envelope import unseal
from mesh.errors import MeshError
from mesh.message import Done
from mesh.node import Node
from mesh.roster import Roster
from shared.markets.venues import VENUES
from shared.names import BOOKKEEPER
from shared.protocol.duel import DuelVerdict
from shared.protocol.record import Forecast
from shared.store import duels
from shared.store.database import Database, Transaction

log = logging.getLogger(__name__)

_WAIT_S = 15.0
_RETRY_S = 2.0


class Recording:
    def __init__(self, node: Node, database: Database) -> None:
        self._node = node
        self._database = database
        self._in_hand: set[str] = set()

    async def record(self, duel_id: str) -> None:
        if duel_id in self._in_hand:
            return
        self._in_hand.add(duel_id)
        try:
            async with self._database.reading() as tx:
                forecast = await _forecast_of(tx, duel_id, self._node.roster)
            await self._node.request(BOOKKEEPER, forecast, Done, timeout_s=_WAIT_S, thread=duel_id)
            async with self._database.writing() as tx:
                await duels.mark_recorded(tx, duel_id)
        except MeshError as error:
            log.warning("not on the record yet: %s", error, extra={"topic": duel_id})
        finally:
            self._in_hand.discard(duel_id)

    async def catch_up(self) -> None:
        while True:
            with suppress(MeshError):
                async with self._database.reading() as tx:
                    waiting = await duels.unrecorded(tx, most=50)
                await asyncio.gather(*map(self.record, waiting))
            await asyncio.sleep(_RETRY_S)


async def _forecast_of(tx: Transaction, duel_id: str, roster: Roster) -> Forecast:
    duel, (verdict, assessment) = await duels.get(tx, duel_id), await duels.verdict_of(tx, duel_id)
    if not (duel and verdict and assessment):
        raise MeshError("The duel has no verdict.")
    judged, *openings = await duels.signed_steps(tx, duel_id, "verdict", "0", "1")
    bull, bear, *_ = await duels.turns_of(tx, duel_id)
    is_paired, quote = not duel.framing.is_head_to_head, await duels.quote_of(tx, duel_id)
    closes_at, yes = duel.market.closes_at, assessment.yes
    # From the signed verdict, since the assessment holds it rounded.
    ruling = DuelVerdict(**unseal(judged["sealed"], roster, is_stored=True).payload).ruling
    untradable = assessment.untradable_reason
    if quote is None and duel.market.venue in VENUES:
        untradable = "no fresh price could be read"
    return Forecast.model_validate(
        {
            "id": duel_id,
            "mode": duel.mode,
            "market_id": duel.market_id,
            "question": duel.market.question,
            "category": duel.market.category,
            "outcome": duel.framing.bull_outcome,
            "made_at": verdict.produced_at,
            # A venue's word beats the calendar. Without it, only the calendar can vouch.
            "was_open": quote.status == "open"
            if quote
            else bool(closes_at and duel.ended_at and duel.ended_at < closes_at),
            "untradable": untradable,
            "contract": duel.market.outcomes[duel.framing.bull_index].contract,
            "model": judged["model"],
            "prompt_sha256": judged["prompt_sha256"],
            "judge": ruling.probability,
            "price": yes.price,
            "blend": yes.fair_probability,
            "bull_opening": bull.probability,
            "bear_opening": bear.probability if is_paired else None,
            "mine": duel.mine,
            "signed": [step["sealed"] for step in (judged, *openings[: 1 + is_paired])],
        }
    )

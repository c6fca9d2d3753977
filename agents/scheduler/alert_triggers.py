"""Alerts on a change in a holding's advice, a forecaster's trust or the installed code."""

import asyncio
from dataclasses import dataclass
from datetime import timedelta

from agents.scheduler.alert_delivery import announce
from agents.scheduler.my_markets.quota import Urgency, tell
from mesh import code_changes
from mesh.runtime_folder import SupervisorState
from mesh.text import one_line
from shared.clock import now
from shared.config.settings import Settings
from shared.config.venues import venue_of
from shared.duel.advice import sentences
from shared.duel.forecaster import display_name, is_formula, is_outside, runs_duels
from shared.record.forecaster_trust import bar_on_record, current_trusts
from shared.scoring.trust import Trust
from shared.services.digest.plain_text import holding_in_words
from shared.services.holdings.report import HoldingLine, holdings_report
from shared.services.jobs.autopilot.proof_estimate import advice_on, growth_in_words
from shared.services.my_markets.sentences import change_in_words, redeeming_in_words
from shared.store import alerts, autopilot, moves, record
from shared.store.database import Database, Transaction

_ENDINGS = {"won": "has won", "lost": "has lost", "split": "was split", "void": "was voided"}
_AGAINST = " against"
"""Marks a `look` whose forecast is under the price, so that a change of side is a turn too."""


async def alert_if_replaced(
    settings: Settings, database: Database, mesh: SupervisorState | None
) -> None:
    """Queue the alert, once for each run of the mesh."""
    if mesh is None or mesh.code is None:
        return
    if await asyncio.to_thread(mesh.code.is_replaced):
        async with database.writing() as tx:
            await announce(tx, settings, str(mesh.started_at), "replaced", code_changes.REPLACED)


@dataclass
class AlertTriggers:
    settings: Settings
    database: Database
    _last_revision: object = None

    async def check(self) -> None:
        async with self.database.reading() as tx:
            held, told = (await holdings_report(tx)).holdings, await alerts.last_told(tx)
            revision, trusts = await self._trusts_if_changed(tx)
        turned = [each for each in held if _state(each) not in (None, told.get(each.key))]
        if turned or trusts:
            async with self.database.writing() as tx:
                for each in turned:
                    await self._alert_holding(tx, each, told.get(each.key))
                for name, trust in trusts.items():
                    await self._alert_trust(tx, name, trust, told.get(name, "unproven"))
        self._last_revision = revision

    async def _trusts_if_changed(self, tx: Transaction) -> tuple[object, dict[str, Trust]]:
        if await record.last_result(tx) is None:
            return None, {}
        bar = await bar_on_record(tx, self.settings)
        revision = bar, await record.wealth_revision(tx, now())
        return revision, {} if revision == self._last_revision else await current_trusts(tx, bar)

    async def _alert_holding(self, tx: Transaction, held: HoldingLine, was: str | None) -> None:
        """Alert to a holding's new state, once a duel however often its price crosses a margin."""
        state, advice = _state(held) or "hold", held.advice
        await alerts.save_state(tx, held.key, state)
        if was is None and (state == "hold" or state in _ENDINGS):
            return
        duel_id = advice and advice.duel_id
        if advice and state not in _ENDINGS:
            message = sentences(await _move_before(tx, held), holding_in_words(held, advice))
        elif state in _ENDINGS:
            redeeming = redeeming_in_words(venue_of(held.market_id) or "", held.worth)
            ending = f'Your {held.side} on "{held.question}" {_ENDINGS[state]}'
            message = sentences(ending, redeeming)
        else:
            return
        action, previous = (each and each.removesuffix(_AGAINST) for each in (state, was))
        facts = {
            "market_id": held.market_id,
            "duel_id": duel_id,
            "action": action,
            "previous": previous,
        }
        key = f"{held.key} {duel_id} {state}"
        message = one_line(message)
        if state in _ENDINGS:
            await tell(tx, self.settings, Urgency.ROUTINE, key, "holding", message, (), **facts)
        else:
            await announce(tx, self.settings, key, "holding", message, webhook=None, **facts)

    async def _alert_trust(self, tx: Transaction, name: str, trust: Trust, was: str) -> None:
        # The autopilot sends its own alert when it pauses one.
        is_worse = trust.is_worse_than_the_price and not is_formula(name)
        if is_worse and not await autopilot.pays_for(tx, name):
            message = f"{display_name(name)}: {advice_on(trust, None, is_paid=runs_duels(name))}"
            await announce(tx, self.settings, name, "worse", message, forecaster=name)
        if trust.status == was:
            return
        key = f"{name} {await alerts.save_state(tx, name, trust.status)}"
        if trust.is_proven:
            stake = "" if is_outside(name) else " Its advice now has a stake."
            message = f"{display_name(name)} is proven: {growth_in_words(trust)}.{stake}"
            await announce(tx, self.settings, key, "proven", message, forecaster=name)
        elif was == "proven":
            stakes = "" if is_outside(name) else ", and its stakes are $0"
            message = f"{display_name(name)} is no longer proven{stakes}: {trust.shortfall}."
            await announce(tx, self.settings, key, "suspended", message, forecaster=name)


async def _move_before(tx: Transaction, held: HoldingLine) -> str | None:
    """Return the last day's newest move of a holding's price, in words."""
    sides = (
        side for each in await moves.since(tx, now() - timedelta(days=1)) for side in each.sides
    )
    own = (each for each in sides if (each.market_id, each.side) == (held.market_id, held.side))
    return next((change_in_words(each.side, each) for each in own), None)


def _state(held: HoldingLine) -> str | None:
    """Return a holding's state for alerts, or None if its advice or price has only gone stale."""
    if held.status in _ENDINGS:
        return held.status
    if held.advice is None:
        return "hold"
    is_stale = held.advice.is_outdated or held.advice.awaits_price
    if is_stale or held.status == "closed":
        return None
    return held.advice.action + _AGAINST * (held.advice.action == "look" and held.advice.is_against)

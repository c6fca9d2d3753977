"""What a repeat duel is told of the last one: only what was said without sight of the price."""

from shared.duel.lineup import BASELINE_LINEUP
from shared.specialists.evidence import cited_in, without_citations
from shared.specialists.findings import Findings, Item
from shared.specialists.notes import LAST_DUEL, NoteRecord, Notes
from shared.store import duels, notes
from shared.store.database import Transaction
from shared.store.duels import Duel

_LOOKED_AT, _MOST_CARRIED = 20, 10


async def earlier_duels(tx: Transaction, duel: Duel) -> list[Duel]:
    """Return earlier duels on the same terms, newest first, except the baseline's."""
    if duel.mode != "live" or duel.models == BASELINE_LINEUP:
        return []
    return [
        each
        for each in await duels.judged_on(tx, duel.market_id, _LOOKED_AT)
        if each.models != BASELINE_LINEUP
        and each.framing.mode == duel.framing.mode
        and (duel.framing.event or each.framing.priced == duel.framing.priced)
    ]


async def last_duel_note(tx: Transaction, duel: Duel, earlier: list[Duel]) -> list[NoteRecord]:
    """Return a note on this forecaster's own last duel. Another's would skew its score."""
    last = next((each for each in earlier if each.forecaster == duel.forecaster), None)
    verdict = last and (await duels.verdict_of(tx, last.duel_id))[0]
    if not (last and verdict):
        return []
    blind = last.deliberation.blind
    chances = blind.probabilities if blind else {last.framing.bull_outcome: verdict.probability}
    forecast = "; ".join(f"{name[:40]} {chance:.1%}" for name, chance in chances.items())
    words = (
        f"This market was debated on {last.started_at:%Y-%m-%d at %H:%M} UTC, also without its "
        f"price. Ask what has changed since, and keep that forecast only if it still holds. "
        f"The judge gave: {forecast}. It said: {without_citations(verdict.reasoning)}"
    )
    spoken = " ".join(turn.reasoning for turn in await duels.turns_of(tx, last.duel_id))
    items = _carried(await notes.of(tx, last), {*cited_in(f"{spoken} {verdict.reasoning}")})
    findings = Findings(for_models=words, evidence=items)
    return [NoteRecord.given(LAST_DUEL, "The last duel", findings)]


def _carried(noted: Notes, cited: set[int]) -> list[Item]:
    """Return the evidence to carry over, cited items first, without odds or live figures."""
    live = {
        (item.title, item.text)
        for each in noted.records
        if each.findings and (each.sees_prices or each.findings.forecast)
        for item in each.findings.evidence
    }
    lasting = [e for e in noted.evidence if e.number and (e.title, e.text) not in live]
    lasting.sort(key=lambda item: item.number not in cited)
    kept = set(Item.model_fields) - {"side"}
    return [Item(**item.model_dump(include=kept)) for item in lasting[:_MOST_CARRIED]]

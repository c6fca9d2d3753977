"""Alerts on the trader's markets that are not about the price: rules, results and ends."""

import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from datetime import datetime, timedelta
from decimal import Decimal

from agents.scheduler.my_markets.quota import Urgency, by_alert, tell, webhook_for
from agents.scheduler.my_markets.sighting import Sighting, by_event
from mesh.text import counted, one_line, quoted
from shared.clock import now, stamp
from shared.config.settings import Settings
from shared.duel.advice import cents, sentences
from shared.services.my_markets.sentences import (
    closing_in_words,
    first_few,
    held_in_words,
    money,
    winnings_in_words,
)
from shared.store import alerts, holdings, moves
from shared.store.database import Transaction

_CHECKS_BETWEEN_CLOSES = 360
"""Markets that near their close are gathered, and told of together no more often than this."""
_CLOSES_NAMED = 5
_QUOTED_CHARS = 300
_SENTENCE_END = re.compile(r"(?<=[.!?])\s+|\n")


async def alert_rules(
    tx: Transaction, settings: Settings, seen: Sequence[Sighting], known: Mapping[str, str]
) -> None:
    """Store the rules that differ from those `known`, and tell of each event whose words do."""
    changes: dict[str, str] = {}
    for each in seen:
        was = known.get(each.side.key)
        if each.market.rules and each.market.status == "open" and each.rules != was:
            await moves.save_rules(tx, each.side.key, each.rules)
            if was and (change := _change_in_rules(was, each.rules)):
                changes[each.side.key] = change
    changed = (each for each in seen if each.side.key in changes)
    for event_id, sightings in (await by_alert(tx, settings, changed)).items():
        first, others = sightings[0], len({each.side.market_id for each in sightings}) - 1
        more = f", and of {others} more of your markets in its event," * bool(others)
        change = changes[first.side.key]
        message = f"The rules of {quoted(first.market.question)}{more} have changed. {change}"
        await tell(
            *(tx, settings, Urgency.URGENT, f"{event_id} {change}", "rules", message),
            [each.side for each in sightings],
            market_id=first.side.market_id,
        )


def _change_in_rules(was: str, rules: str) -> str:
    """Quote what was added and removed. Spacing, case and the order of sentences do not count."""
    old, new = (
        {one_line(part).casefold(): part for part in _SENTENCE_END.split(text) if part.strip()}
        for text in (was, rules)
    )
    parts = {
        "Added": [part for key, part in new.items() if key not in old],
        "Removed": [part for key, part in old.items() if key not in new],
    }
    return " ".join(
        f'{name}: "{one_line(" ".join(found), _QUOTED_CHARS)}"'
        for name, found in parts.items()
        if found
    )


async def alert_results(tx: Transaction, settings: Settings, seen: Sequence[Sighting]) -> None:
    """Tell of a result that has just been proposed or disputed, once a day for each event."""
    for halt in ("disputed", "proposed"):
        turned = (each for each in seen if each.halt == halt != each.halt_before)
        for event_id, sightings in (await by_alert(tx, settings, turned)).items():
            first, is_disputed = sightings[0], halt == "disputed"
            question = quoted(first.market.question)
            news = (
                f"The result of {question} is disputed, so it may change and will pay late"
                if is_disputed
                else f"A result has been proposed for {question} and can still be disputed"
            )
            price = first.price is not None and f"{first.side.side} is at {cents(first.price)}"
            await tell(
                *(tx, settings, Urgency.URGENT if is_disputed else Urgency.ROUTINE),
                *(
                    f"{event_id} {now():%F}",
                    halt,
                    sentences(news, price or None, held_in_words(first.side)),
                ),
                [each.side for each in sightings],
                market_id=first.side.market_id,
            )


async def alert_closes(tx: Transaction, settings: Settings, seen: Sequence[Sighting]) -> None:
    """Tell of the markets that have come within a day of their close, in one alert a webhook."""
    ends = {each.side.key: end for each in seen if (end := _untold_close(each))}
    rest = timedelta(seconds=_CHECKS_BETWEEN_CLOSES * settings.mesh_watch_every_s)
    if not ends or await alerts.newest(tx, ("closing",), 1, now() - rest):
        return
    by_webhook = defaultdict[str | None, list[Sighting]](list)
    for each in seen:
        if each.side.key in ends:
            by_webhook[await webhook_for(tx, settings, [each.side])].append(each)
            each.state.told_of_close = ends[each.side.key]
    for closing in by_webhook.values():
        await _alert_closing(tx, settings, closing, ends)


async def _alert_closing(
    tx: Transaction, settings: Settings, closing: list[Sighting], ends: Mapping[str, datetime]
) -> None:
    firsts = [sightings[0] for sightings in by_event(closing).values()]
    lines = [
        closing_in_words(e.market.question, ends[e.side.key], held_in_words(e.side)) for e in firsts
    ]
    count = f"{counted(len(lines), 'event')} of yours close within a day" if lines[1:] else None
    await tell(
        *(tx, settings, Urgency.MOVE, f"{firsts[0].side.key} {stamp(now())}", "closing"),
        sentences(count, first_few(lines, _CLOSES_NAMED)),
        [each.side for each in closing],
        market_id=None if firsts[1:] else firsts[0].side.market_id,
        market_ids=sorted({each.side.market_id for each in closing}),
    )


def _untold_close(sighting: Sighting) -> datetime | None:
    """Return a close that is within a day, unless one within a day of it has been told."""
    day, end = timedelta(days=1), sighting.market.end_of(sighting.side.outcome)
    if end is None or sighting.halt in ("closed", "proposed", "disputed", "over", "in_play"):
        return None
    told = sighting.state.told_of_close
    return end if now() < end <= now() + day and not (told and abs(end - told) < day) else None


async def alert_winnings(tx: Transaction, settings: Settings, seen: Sequence[Sighting]) -> None:
    """Tell, in one alert, of winnings that lie unredeemed in a followed account.

    The alert that a holding has won says so first. This one is for those that had won before they
    were followed, and for those that are still there a day later.
    """
    paid = [each for each in seen if each.side.is_paid and not each.state.is_told_to_redeem]
    sources = await holdings.sources(tx) if paid else {}
    due = []
    for each in paid:
        side, state = each.side, each.state
        state.redeem_due_at = state.redeem_due_at or now() + timedelta(days=not each.is_first)
        if state.redeem_due_at <= now() and (words := winnings_in_words(side, sources)):
            state.is_told_to_redeem = True
            due.append((side, words))
    if not due:
        return
    usd = sum((side.at_stake_usd for side, _ in due), Decimal(0))
    await tell(
        *(tx, settings, Urgency.MOVE, " ".join(side.key for side, _ in due), "redeem"),
        sentences(
            f"You have {money(usd)} of winnings to redeem" if due[1:] else None,
            first_few([e for _, e in due]),
        ),
        market_id=None if due[1:] else due[0][0].market_id,
        market_ids=sorted({side.market_id for side, _ in due}),
        usd=float(usd),
    )

"""Making a digest from the store, and reading one that was kept."""

import json
from collections.abc import Iterator
from datetime import date, datetime, timedelta
from typing import get_args

from mesh.errors import NOT_FOUND, MeshError
from mesh.runtime_folder import SupervisorState
from mesh.text import quoted
from shared.clock import now
from shared.config.settings import Settings
from shared.duel.advice import VerdictAnswer
from shared.duel.forecaster import runs_duels
from shared.duel.holding_advice import Action
from shared.markets.positions import side_name
from shared.notices.notice import Event, Notice
from shared.notices.old_wording import without_unproven_orders
from shared.protocol.record import REVIEW
from shared.record.forecaster_trust import bar_on_record, current_trusts
from shared.services.digest.contents import (
    Digest,
    DigestContents,
    DigestForecast,
    DigestProgress,
    DigestScore,
)
from shared.services.digest.plain_text import holding_in_words, in_words
from shared.services.digest.your_money import (
    after_purchases,
    ending_soon,
    money_in,
    moves_since,
    to_redeem,
    unread,
)
from shared.services.drift.jumps import jumps
from shared.services.holdings.report import HoldingLine, holdings_report
from shared.services.jobs.autopilot.proof_estimate import advice_on
from shared.services.jobs.autopilot.status import STATE_IN_WORDS, AutopilotStatus, autopilot_status
from shared.services.league import league
from shared.services.my_markets.entries import my_sides
from shared.store import (
    alerts,
    autopilot,
    digests,
    drift,
    duels,
    holdings,
    later_prices,
    model_calls,
    paper_bets,
)
from shared.store.autopilot import EventPick
from shared.store.database import Transaction

_RESULTS, _DISAGREEMENTS, _CHANGES = 5, 5, 100
_CHANGING: tuple[Event, ...] = ("holding", "position", "resolved", "rules", "proposed", "disputed")


def local(moment: datetime, settings: Settings) -> datetime:
    return moment.astimezone(settings.mesh_timezone)


async def read_digest(
    tx: Transaction,
    settings: Settings,
    mesh: SupervisorState | None,
    day: date | None = None,
) -> Digest:
    """Return a day's digest as it was sent, or else a new one of at least the last 24 hours."""
    if day is None:
        last = await last_digest(tx)
        is_old = last and last.made_at < now() - timedelta(days=1)
        return await gather(tx, settings, mesh, last if is_old else None)
    if stored := await digests.of_day(tx, day):
        return _reworded(Digest.model_validate_json(stored))
    raise MeshError(
        f"No daily summary was made on {day}; one is made each day that Oddsmesh runs.", NOT_FOUND
    )


def _reworded(digest: Digest) -> Digest:
    digest.text = without_unproven_orders(digest.text)
    for lines in (digest.attention, digest.changes):
        lines[:] = map(without_unproven_orders, lines)
    for each in (*digest.results, *digest.disagreements):
        each.advice = each.advice and without_unproven_orders(each.advice)
    return digest


async def last_digest(tx: Transaction) -> Digest | None:
    stored = await digests.latest(tx)
    return Digest.model_validate_json(stored) if stored else None


async def gather(
    tx: Transaction,
    settings: Settings,
    mesh: SupervisorState | None,
    after: Digest | None,
) -> Digest:
    """Build a digest of all since the digest `after`, or else of the last 24 hours."""
    at = now()
    since = min(after.made_at, at) if after else at - timedelta(days=1)
    seq = after.last_entry if after else await digests.last_entry(tx, since)
    status = await autopilot_status(tx, settings, mesh)
    forecasts, ended = await digests.counts_after(tx, seq)
    margin = float(settings.mesh_lean_margin)
    apart = await digests.disagreements_after(tx, seq, margin, at, _DISAGREEMENTS)
    changes = await alerts.newest(tx, _CHANGING, _CHANGES, since)
    every = await holdings.every(tx)
    report, sides = await holdings_report(tx, every), await my_sides(tx, every)
    held = report.holdings
    spent = await model_calls.spent_since(tx, since)
    books = {name: await paper_bets.totals(tx, name) for name in get_args(paper_bets.Book)}
    paid = [each for each in status.forecasters if each.budget and each.forecast]
    has_league = status.state != "off" and len(paid) > 1
    later = [*await after_purchases(tx), *await later_prices.of_forecasters(tx)]
    contents = DigestContents(
        day=local(at, settings).date(),
        since=since,
        made_at=at,
        last_entry=await digests.last_entry(tx),
        money=await money_in(tx, sides),
        moves=await moves_since(tx, since),
        ending=[*ending_soon(sides)],
        autopilot=STATE_IN_WORDS[status.state],
        attention=[
            *dict.fromkeys(_to_look_at(held)),
            *await to_redeem(tx, sides),
            *unread(report),
            *_troubles(status),
            *_uncounted(await autopilot.picks_since(tx, since)),
            *jumps(await drift.history(tx), since.date()),
            *filter(None, [await alerts.last_trouble(tx)]),
        ],
        forecasts=forecasts,
        markets_ended=ended,
        scores=[DigestScore(**row) for row in await digests.scores_after(tx, seq)],
        results=[_forecast(row) for row in await digests.results_after(tx, seq, _RESULTS)],
        changes=[*dict.fromkeys(_still_news([notice for notice, _ in changes], held))],
        disagreements=[await _disagreement(tx, row) for row in apart],
        progress=await _progress(tx, settings, status),
        league=(await league(tx, settings)).sentence if has_league else None,
        later_prices=[each for each in later if each.events or each.overdue],
        spent_usd=spent.priced_usd,
        unreported_usd=spent.unreported_usd,
        assumed_usd=spent.assumed_usd,
        unpriced_tokens=spent.unpriced_tokens,
        book_profits_usd={name: each.realised_usd for name, each in books.items() if each.closed},
    )
    return Digest(**dict(contents), text=settings.redactor()(in_words(contents)))


def _to_look_at(held: list[HoldingLine]) -> Iterator[str]:
    for each in held:
        if each.advice and each.advice.action != "hold":
            yield holding_in_words(each, each.advice)


def _still_news(newest_first: list[Notice], held: list[HoldingLine]) -> Iterator[str]:
    """Yield the alerts that still stand, less the advice that `_to_look_at` gives."""
    ended = {each.market_id for each in newest_first if each.event == "resolved"}
    told = set()
    for notice in newest_first:
        action = getattr(notice, "action", None)
        if notice.event == "position":
            watch = notice.market_id, getattr(notice, "watched_outcome", "")
            if notice.market_id not in ended and watch not in told:
                yield notice.message
            told.add(watch)
        elif action not in get_args(Action):
            yield notice.message
        elif action == "hold":
            for each in held:
                advice = each.advice
                if each.market_id == notice.market_id and advice and advice.action == "hold":
                    yield holding_in_words(each, advice)


def _troubles(status: AutopilotStatus) -> Iterator[str]:
    if status.error:
        yield f"The autopilot has stopped. {status.error}"
    names = {each.forecaster: each.name for each in status.forecasters}
    for pause in status.pauses:
        yield f"Paused: {names.get(pause.part, pause.part)}. {pause.reason}"
    paused = {pause.part for pause in status.pauses}
    for each in status.forecasters:
        is_paid = status.state != "off" and each.budget and each.forecaster not in paused
        if is_paid and each.outlook == "worse_than_the_price":
            yield f"{each.name}: {each.advice}"


def _uncounted(picks: list[EventPick]) -> Iterator[str]:
    """Yield a line for each finished duel of the autopilot's that earns no trust, and why."""
    for each in picks:
        if each.status == "done" and each.trouble:
            yield f"The autopilot debated {quoted(each.question)}. {each.trouble}"


async def _disagreement(tx: Transaction, row: digests.Row) -> DigestForecast:
    """Return a forecast with its duel's answer, and the figures of that answer's outcome."""
    found, (_, assessment) = _forecast(row), await duels.verdict_of(tx, row["id"])
    if assessment:
        answer = VerdictAnswer.of(assessment)
        found.advice, side = answer.sentence, answer.side
        if side.payable_price is not None:
            found.side, found.probability = side.outcome, float(side.probability)
            found.price = float(side.payable_price)
    return found


def _forecast(row: digests.Row) -> DigestForecast:
    backs, happened = bool(row["backs"]), row["happened"]
    is_no = not backs and row["outcome"].casefold() == "yes"
    return DigestForecast(
        **{name: row[name] for name in ("market_id", "question", "forecaster", "price")},
        duel_id=row["id"] if runs_duels(row["forecaster"]) else None,
        side="No" if is_no else side_name(row["outcome"], backs),
        probability=row["final"] if backs else 1 - row["final"],
        is_reviewed=REVIEW in json.loads(row["named"]),
        advice=None,
        happened=None if happened is None else bool(happened) == backs,
    )


async def _progress(
    tx: Transaction, settings: Settings, status: AutopilotStatus
) -> list[DigestProgress]:
    """Return the progress of the autopilot's forecasters, then of others with events to come."""
    trusts = await current_trusts(tx, await bar_on_record(tx, settings))
    piloted = {
        each.forecaster: DigestProgress(
            **each.model_dump(include={"forecaster", "counted", "waiting", "advice"}),
            wealth=each.standing.wealth,
        )
        for each in status.forecasters
        if status.state != "off" and (each.budget or each.forecast)
    }
    others = [
        DigestProgress(
            forecaster=name,
            counted=trust.counted,
            waiting=trust.waiting + trust.open,
            wealth=trust.wealth,
            advice=advice_on(trust, None, is_paid=runs_duels(name)),
        )
        for name, trust in trusts.items()
        if name not in piloted and (trust.waiting or trust.open or trust.status != "unproven")
    ]
    return [*piloted.values(), *others]

"""An audit's report: each forecaster's verdict, and the figures behind it."""

from collections.abc import Iterator

import numpy as np
from pydantic import BaseModel

from mesh.errors import BAD_REQUEST, MeshError
from mesh.text import counted, one_line
from shared.record.forecaster_trust import Standing
from shared.record.log_audit.calls import ASSUMED_HALF_SPREAD, WIDEST_HALF_SPREAD, LogCalls
from shared.record.log_audit.figures import AuditFigures, AuditPart, figures_of, part_of
from shared.record.log_audit.flattery import Flattery, flattery_in
from shared.record.log_audit.log import VOID, Flags, Log, groups
from shared.record.log_audit.reader import no_usable_row
from shared.record.summary import Finding, accuracy, certainty, profit
from shared.scoring.accuracy import lead_in_words, lead_over
from shared.scoring.metrics import ENOUGH_TO_TELL
from shared.scoring.trust import Bar, Trust, in_dollars
from shared.scoring.trust_fit import trust_from_bets

MOST_FORECASTERS = 200
_MOST_CATEGORIES = 15
_MOST_SKIPPED_LISTED = 1000
_WORSE_THAN_A_COIN = 0.3
_SLIGHT_LEAD = 0.05
_GAPS = ("Within 5 points", "5 to 10 points", "Over 10 points")
_CAVEAT = (
    "The log's times, prices and results are its author's word: nothing shows that a forecast was "
    "made when it says, or that no row was dropped. "
    "An audit changes nothing on your record, and Oddsmesh suggests no bet because of one."
)


class ForecasterAudit(AuditFigures):
    verdict: str
    findings: list[Finding]
    """Whether it is any good, how sure that is, and what following it would have made."""
    proven: bool
    """Whether it passes the wealth test, taking the log at its word."""
    won: int
    lost: int
    """These two count the rows whose outcome happened, and did not."""
    open: int
    void: int
    trust: Standing
    by_gap: list[AuditPart]
    """By how far the probability was from the price."""
    by_category: list[AuditPart]
    flattery: list[Flattery]


class LogAudit(BaseModel):
    source: str
    caveat: str
    notes: list[str]
    """What was assumed, what was looked up, and what could not be."""
    doubts: list[str]
    """Those notes which suggest that the log was misread."""
    forecasters: list[ForecasterAudit]
    skipped_rows: int
    skipped: list[str]
    """Why each of the first thousand was skipped."""


def audit_log(source: str, log: Log, lone_bar: Bar, fee_rate: float, now: float) -> LogAudit:
    """Audit each forecaster in a log. Rows that name none are those of `source`."""
    unpriced = np.flatnonzero(np.isnan(log.price)).tolist()
    log = log.without(dict.fromkeys(unpriced, "it has no price, bid or ask"))
    if not len(log):
        raise no_usable_row(source, log.skipped, log.notes)
    log.forecaster[log.forecaster == ""] = source
    by_name = groups(log.forecaster)
    if len(by_name) > MOST_FORECASTERS:
        raise MeshError(
            f"{source} names {len(by_name):,} forecasters, and the limit is {MOST_FORECASTERS}; "
            "audit it as one, by naming the column forecaster= with nothing after it.",
            BAD_REQUEST,
            hint="Add: --column forecaster=",
        )
    bar, costs = lone_bar.among(len(by_name)), _costs_taken_off(log, fee_rate)
    forecasters = [
        _audit_one(one_line(name, 100), LogCalls.of(log.rows(rows), fee_rate, now), bar, costs)
        for name, rows in sorted(by_name.items())
    ]
    doubts = [*_doubts(forecasters)]
    return LogAudit(
        source=source,
        caveat=_CAVEAT,
        notes=[*_assumptions(log, fee_rate), *log.notes, *doubts],
        doubts=doubts,
        forecasters=forecasters,
        skipped_rows=len(log.skipped),
        skipped=log.skipped[:_MOST_SKIPPED_LISTED],
    )


def _audit_one(name: str, calls: LogCalls, bar: Bar, costs: str) -> ForecasterAudit:
    log, every = calls.log, np.ones(len(calls.log), bool)
    figures, trust = figures_of(name, calls, every), trust_from_bets(calls.bets(every), bar)
    sizes = np.searchsorted([0.05, 0.10], np.round(np.abs(log.probability - log.price), 9))
    gaps = {label: sizes == size for size, label in enumerate(_GAPS) if size in sizes}
    categories = _categories(log)
    # Each part is one more chance to be lucky.
    parts_bar = Bar(bar.markets, bar.wealth * (len(gaps) + len(categories)))

    def parts(chosen: dict[str, Flags]) -> list[AuditPart]:
        return [
            part_of(figures_of(label, calls, rows), trust_from_bets(calls.bets(rows), parts_bar))
            for label, rows in chosen.items()
        ]

    standing, briers = Standing.of(trust), (figures.brier or 0, figures.price_brier or 0)
    return ForecasterAudit(
        **dict(figures),
        verdict=_verdict(figures, trust, log.columns),
        findings=[
            accuracy(figures.resolved, *briers, is_proven=trust.is_proven, noun="row"),
            _certainty(figures, trust, standing, log),
            profit(standing, costs),
        ],
        proven=trust.is_proven,
        won=int((log.result == 1).sum()),
        lost=int((log.result == 0).sum()),
        open=int(np.isnan(log.result).sum()),
        void=int((log.result == VOID).sum()),
        trust=standing,
        by_gap=parts(gaps),
        by_category=parts(categories),
        flattery=flattery_in(calls),
    )


def _certainty(figures: AuditFigures, trust: Trust, standing: Standing, log: Log) -> Finding:
    found = certainty(standing.model_copy(update={"trails_price": _is_worse(figures, trust)}))
    if figures.events != trust.counted:
        found.sentence += (
            f" The log has {counted(figures.events, 'event')} with a result, but proof counts "
            "those that could be traded when forecast and are past their end date."
        )
    if trust.counted and not log.has_quotes:
        found.sentence += " The log does not show that its prices could be traded: that is assumed."
    return found


def _costs_taken_off(log: Log, fee_rate: float) -> str:
    spread = "The log's own spread is taken off"
    if not log.has_quotes:
        spread = (
            "An assumed spread is taken off (a missing bid or ask is put "
            f"{WIDEST_HALF_SPREAD * 100:g} cents from the price)"
        )
    fees = f"and fees at a rate of {fee_rate:g}" if fee_rate else "but no fee, as none was given"
    return f"{spread}, {fees}."


def _categories(log: Log) -> dict[str, Flags]:
    """Return the rows of the largest categories, and of the rest together."""
    if "category" not in log.columns:
        return {}
    is_resolved = log.result >= 0
    by_name = sorted(groups(log.category).items())
    largest = sorted(by_name, key=lambda each: -is_resolved[each[1]].sum())
    place = np.full(len(log), _MOST_CATEGORIES)
    labels = []
    for number, (category, rows) in enumerate(largest[:_MOST_CATEGORIES]):
        place[rows] = number
        labels.append(category or "(none)")
    if others := largest[_MOST_CATEGORIES:]:
        labels.append(f"({counted(len(others), 'other')})")
    return {label: place == number for number, label in enumerate(labels)}


def _verdict(figures: AuditFigures, trust: Trust, columns: frozenset[str]) -> str:
    name, against = figures.name, figures.against_price
    if trust.is_proven:
        unchecked = {
            "its prices could be paid": not {"bid", "ask"} <= columns,
            "its events are separate": not {"event", "question"} & columns,
            "it forecast in time": _lacks_times(columns),
        }
        doubts = ", or that ".join(claim for claim, applies in unchecked.items() if applies)
        wealth = in_dollars(trust.wealth)
        if trust.wealth < trust.bar.wealth:
            wealth = f"{in_dollars(trust.peak)} at its peak, and {wealth}"
        return (
            f"Taking the log at its word, {name} is proven: $1 staked on its forecasts would have "
            f"become {wealth} over {trust.counted:,} independent events"
            + (f", but nothing in the log shows that {doubts}." if doubts else ".")
        )
    if against is None:
        return f"{name} is unproven: none of its rows has a result."
    if _is_worse(figures, trust):
        score = "it scores worse than the price"
    elif against.interval_95 and against.interval_95[1] < 0:
        score = "it scores better than the price"
    elif lead_in_words(lead := lead_over(figures.brier or 0, figures.price_brier or 0)) == "level":
        score = "it scores the same as the price"
    else:
        how = "slightly " * (abs(lead) < _SLIGHT_LEAD) + ("better" if lead > 0 else "worse")
        score = f"it did {how} than the price, which could be luck"
    return f"{name} is unproven: {score}."


def _is_worse(figures: AuditFigures, trust: Trust) -> bool:
    """Return whether it is clearly worse than the price, on the results that it really has."""
    if (against := figures.against_price) is None or against.mean <= 0:
        return False
    is_outside_margin = against.interval_95 is not None and against.interval_95[0] > 0
    return is_outside_margin or (trust.is_worse_than_the_price and not trust.overdue)


def _lacks_times(columns: frozenset[str]) -> bool:
    return "time" not in columns or not {"starts", "ends"} & columns


def _doubts(forecasters: list[ForecasterAudit]) -> Iterator[str]:
    for each in forecasters:
        if each.events >= ENOUGH_TO_TELL and (each.price_brier or 0) > _WORSE_THAN_A_COIN:
            yield (
                f"On the rows of {each.name} the price does worse than a coin, which real prices "
                "do not. Check that the probability, the price and the result are about one side."
            )


def _assumptions(log: Log, fee_rate: float) -> Iterator[str]:
    spread = "The spread is the log's own"
    if not log.has_quotes:
        spread = (
            "The log lacks a bid or an ask, so that is taken to be "
            f"{ASSUMED_HALF_SPREAD * 100:g} cents from the price ({WIDEST_HALF_SPREAD * 100:g} "
            "for proof, the widest that can be traded)"
        )
    fee = f"the fee rate is {fee_rate:g}" if fee_rate else "no fee is charged, since none was given"
    yield f"A flat bet is $1 on a row whose probability beat a side's cost. {spread}, and {fee}."
    effects = []
    if not {"event", "market", "question"} & log.columns:
        yield "The log names no event, market or question, so each row is taken as its own event."
    elif not {"event", "question"} & log.columns:
        yield "The log names no event or question, so markets on one event may count apart."
    elif not {"time", "ends"} <= log.columns and "event" not in log.columns:
        effects.append("questions that differ only in a date are one event")
    if _lacks_times(log.columns):
        effects.append("a forecast that was made too late may go unseen")
    if effects:
        dates = {"time": "when each forecast was made", "ends": "when each market ends"}
        lacked = " or ".join(words for column, words in dates.items() if column not in log.columns)
        yield f"The log does not say {lacked}, so {', and '.join(effects)}."

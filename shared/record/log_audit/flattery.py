"""What can make a log look better than it is, each with the figures without it."""

from collections.abc import Iterator
from typing import Literal

import numpy as np
from pydantic import BaseModel

from mesh.text import counted, one_line
from shared.record.log_audit.calls import LogCalls
from shared.record.log_audit.figures import AuditFigures, figures_of, profits, to_cents

_WIDE_SPREAD = 0.06
_CARRIES_THE_PROFIT = 0.5


class Flattery(BaseModel):
    kind: Literal["quotes", "late", "repeats", "open", "one_event"]
    rows: int
    """How many rows it concerns. Except for `open`, only resolved ones are counted."""
    sentence: str
    without: AuditFigures


def flattery_in(calls: LogCalls) -> list[Flattery]:
    checks = (_poor_quotes, _late_rows, _repeats, _open_results, _one_event)
    return [found for check in checks for found in check(calls)]


def _poor_quotes(calls: LogCalls) -> Iterator[Flattery]:
    log, is_tight = calls.log, calls.spread <= _WIDE_SPREAD
    if count := int((~is_tight & (log.result >= 0)).sum()):
        sentence = (
            f"A bid or an ask is missing, or they are over {_WIDE_SPREAD * 100:.0f} cents apart, "
            f"on {counted(count, 'resolved row')}, so the price may be one that nobody could trade "
            "at."
        )
        if not log.has_quotes:
            sentence = (
                f"A bid or an ask is missing on {counted(count, 'resolved row')}, so the figures "
                "assume a spread. Real trades may have cost more, or not been on offer."
            )
        without = figures_of(f"Bid and ask within {_WIDE_SPREAD * 100:.0f} cents", calls, is_tight)
        yield Flattery(kind="quotes", rows=count, sentence=sentence, without=without)


def _late_rows(calls: LogCalls) -> Iterator[Flattery]:
    if count := int((calls.is_late & (calls.log.result >= 0)).sum()):
        sentence = (
            f"The game had started, or the market's end had passed, before "
            f"{counted(count, 'resolved forecast')}, so the result may have been known."
        )
        without = figures_of("Made in time only", calls, ~calls.is_late)
        yield Flattery(kind="late", rows=count, sentence=sentence, without=without)


def _repeats(calls: LogCalls) -> Iterator[Flattery]:
    resolved = np.flatnonzero(calls.log.result >= 0)
    _, first, sizes = np.unique(calls.event[resolved], return_index=True, return_counts=True)
    if count := len(resolved) - len(first):
        sentence = (
            f"Its {len(resolved):,} resolved rows rest on {counted(len(first), 'event')}, so one "
            f"piece of luck can count many times. The most, {sizes.max():,}, are on "
            f"{_event_name(calls, resolved[first[sizes.argmax()]])}."
        )
        is_first = np.zeros(len(calls.log), bool)
        is_first[resolved[first]] = True
        without = figures_of("One row an event", calls, is_first)
        yield Flattery(kind="repeats", rows=count, sentence=sentence, without=without)


def _open_results(calls: LogCalls) -> Iterator[Flattery]:
    log, is_open = calls.log, np.isnan(calls.log.result)
    if count := int(is_open.sum()):
        sentence = (
            f"The result is still open on {counted(count, 'row')}, and overdue on "
            f"{(is_open & calls.is_due).sum():,} of them. Winners often resolve first, while "
            "losers stay open."
        )
        results = np.where(is_open, log.probability < log.price, log.result)
        without = figures_of("Due only, overdue as lost", calls, calls.is_due, results)
        yield Flattery(kind="open", rows=count, sentence=sentence, without=without)


def _one_event(calls: LogCalls) -> Iterator[Flattery]:
    by_event = np.bincount(calls.event, np.nan_to_num(profits(calls, calls.log.result)))
    best, total = float(by_event.max()), float(by_event.sum())
    if to_cents(total) > 0 and best >= _CARRIES_THE_PROFIT * total:
        is_best = calls.event == by_event.argmax()
        share = "all" if best >= total else f"{best / total:.0%}"
        name = _event_name(calls, int(is_best.argmax()))
        sentence = f"With equal bets, {share} of the profit comes from one event: {name}."
        count = int((is_best & (calls.log.result >= 0)).sum())
        without = figures_of("Without its best event", calls, ~is_best)
        yield Flattery(kind="one_event", rows=count, sentence=sentence, without=without)


def _event_name(calls: LogCalls, row: int) -> str:
    log = calls.log
    name = log.event[row] or log.question[row] or log.market[row]
    return f'"{one_line(name, 80)}"' if name else f"the event of {log.where[row]}"

"""An audit's figures as text, for the terminal and the page."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from mesh.text import counted, one_line
from shared.record.log_audit.figures import AuditFigures, AuditPart, signed_dollars
from shared.record.log_audit.report import ForecasterAudit, LogAudit
from shared.scoring.trust import in_dollars

_MOST_SKIPPED_SHOWN = 10


class Table(NamedTuple):
    headings: list[str]
    rows: list[list[str]]


def summary(audit: ForecasterAudit) -> Iterator[str]:
    yield (
        f"{counted(audit.rows, 'row')}: {audit.won:,} won, {audit.lost:,} lost, {audit.open:,} "
        f"open and {audit.void:,} void."
    )
    if audit.resolved:
        yield (
            f"On {counted(audit.resolved, 'resolved row')} and {counted(audit.events, 'event')}, "
            f"its Brier score is {audit.brier:.4f} and the price's is {audit.price_brier:.4f}."
        )
        profit = signed_dollars(audit.profit_usd)
        yield f"Bet another way, {counted(audit.bets, 'flat bet')} of $1 made {profit} after costs."


def wealth_summary(audit: ForecasterAudit) -> str:
    trust = audit.trust
    return (
        "An event counts toward proof if it is past its end and could be traded, which is assumed "
        "if the log has no column for the bid or the ask. "
        f"Events: {trust.counted:,} counted, of which {trust.overdue:,} overdue and taken as lost; "
        f"{trust.waiting:,} decided before their end; {trust.open:,} with no result yet."
    )


def flattery_table(audit: ForecasterAudit) -> Table:
    whole = audit.model_copy(update={"name": "The whole log"})
    every = [whole, *(each.without for each in audit.flattery)]
    return Table(["Rows counted", *_HEADINGS], [_cells(each) for each in every])


def parts_table(kind: str, parts: Sequence[AuditPart]) -> Table:
    rows = [[*_cells(each), in_dollars(each.wealth) + " proven" * each.proven] for each in parts]
    return Table([kind, *_HEADINGS, "$1 became"], rows)


def calibration_table(figures: AuditFigures) -> Table:
    rows = [
        [f"{b.low:.0%}-{b.high:.0%}", f"{b.n:,}", f"{b.forecast:.0%}", f"{b.happened:.0%}"]
        for b in figures.calibration
    ]
    return Table(["Forecast", "Rows", "On average", "It happened"], rows)


def skipped_lines(audit: LogAudit) -> list[str]:
    lines = [f"Skipped {why}." for why in audit.skipped[:_MOST_SKIPPED_SHOWN]]
    more = audit.skipped_rows - len(lines)
    return [*lines, f"Skipped {counted(more, 'more row')}."] if more else lines


_HEADINGS = ("Rows", "Events", "Gain", "Flat bets", "Their profit")


def _cells(figures: AuditFigures) -> list[str]:
    gain = figures.against_price.as_gain() if figures.against_price else "-"
    counts = (f"{figures.resolved:,}", f"{figures.events:,}")
    profit = signed_dollars(figures.profit_usd) if figures.bets else "-"
    return [one_line(figures.name, 40), *counts, gain, f"{figures.bets:,}", profit]

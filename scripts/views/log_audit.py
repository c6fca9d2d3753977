"""An audit on the terminal."""

from scripts.views.findings import show_findings
from scripts.views.terminal import out, say, say_indented, table
from shared.record.log_audit import tables
from shared.record.log_audit.report import ForecasterAudit, LogAudit
from shared.scoring.metrics import GAIN_MEANING


def show_audit(audit: LogAudit) -> None:
    for each in audit.forecasters:
        _forecaster(each)
    for line in tables.skipped_lines(audit):
        say_indented(line, "yellow", 0)
    for note in (GAIN_MEANING, *audit.notes, audit.caveat):
        say_indented(note, "dim", 0)


def _forecaster(audit: ForecasterAudit) -> None:
    say_indented(audit.verdict, "bold green" if audit.proven else "bold", 0)
    show_findings(audit.findings)
    if audit.flattery:
        say("\nWhat may flatter it", "bold")
    for each in audit.flattery:
        say_indented(each.sentence)
    say("\nThe figures behind it", "bold")
    say_indented(" ".join((*tables.summary(audit), tables.wealth_summary(audit))), indent=0)
    if audit.resolved:
        _table(tables.flattery_table(audit))
        _table(tables.parts_table("Gap to the price", audit.by_gap))
        _table(tables.parts_table("Category", audit.by_category))
        _table(tables.calibration_table(audit))
    out.print()


def _table(figures: tables.Table) -> None:
    if figures.rows:
        out.print()
        out.print(table(*figures))

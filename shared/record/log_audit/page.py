"""An audit as one page to share."""

from collections.abc import Iterable, Iterator

from shared.record.charts import calibration_chart, wealth_chart
from shared.record.log_audit import tables
from shared.record.log_audit.report import ForecasterAudit, LogAudit
from shared.record.page_parts import escaped, findings_list, folded, page_head
from shared.scoring.metrics import GAIN_MEANING


def audit_page(audit: LogAudit) -> str:
    title = f"Audit of {audit.source}"
    parts = [
        f"<!doctype html>{page_head(title)}<h1>{escaped(title)}</h1>",
        "<p>Oddsmesh, a program that forecasts prediction markets and keeps score, set the",
        "forecasts in this log against the market's prices.</p>",
        f"<p><small>{escaped(audit.caveat)}</small></p>",
        *(f'<p class="bad">{escaped(each)}</p>' for each in audit.doubts),
        *map(_forecaster, audit.forecasters),
        _list(tables.skipped_lines(audit)),
        folded("How it was read", _list(audit.notes)),
        "</html>\n",
    ]
    return "\n".join(parts)


def _forecaster(audit: ForecasterAudit) -> str:
    flattery = _list([each.sentence for each in audit.flattery] or ["Nothing was found."])
    return f"""<section><h2>{escaped(audit.name)}</h2><p class="lead">{escaped(audit.verdict)}</p>
{findings_list(audit.findings)}<h3>What may flatter it</h3>{flattery}
{folded("Charts and scores", "".join(_figures(audit)))}</section>"""


def _figures(audit: ForecasterAudit) -> Iterator[str]:
    yield f"<p>{escaped(' '.join(tables.summary(audit)))}</p>"
    if not audit.resolved:
        return
    yield f"""<div class="charts"><figure><h3>What $1 has become</h3>{wealth_chart(audit.trust)}
<figcaption>{escaped(tables.wealth_summary(audit))}</figcaption></figure>
<figure><h3>Calibration</h3>{calibration_chart(audit.calibration)}<figcaption>How often it
happened. A larger dot holds more rows, and the line is perfect calibration.</figcaption></figure>
</div>"""
    yield _table(tables.flattery_table(audit))
    yield f"<p><small>{escaped(GAIN_MEANING)}</small></p>"
    for kind, parts in (("Gap to the price", audit.by_gap), ("Category", audit.by_category)):
        if parts:
            yield f"<h3>By {kind.lower()}</h3>{_table(tables.parts_table(kind, parts))}"
            charts = "".join(
                f"<figure><h4>{escaped(each.name)}</h4>"
                f"{calibration_chart(each.calibration)}</figure>"
                for each in parts
                if each.calibration
            )
            yield folded(f"Calibration by {kind.lower()}", f'<div class="charts">{charts}</div>')


def _list(sentences: Iterable[str]) -> str:
    return f"<ul>{''.join(f'<li>{escaped(each)}</li>' for each in sentences)}</ul>"


def _table(table: tables.Table) -> str:
    def row(cells: list[str]) -> str:
        named = zip(table.headings[1:], cells[1:], strict=True)
        figures = "".join(f'<td data-name="{name}">{escaped(cell)}</td>' for name, cell in named)
        return f"<tr><td>{escaped(cells[0])}</td>{figures}</tr>\n"

    headings = "".join(f"<th>{each}</th>" for each in table.headings)
    return f"<table><thead><tr>{headings}</tr></thead>{''.join(map(row, table.rows))}</table>"

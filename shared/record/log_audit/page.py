"""An audit as one page to share."""

from collections.abc import Iterable, Iterator

from shared.record.charts import calibration_chart, wealth_chart
from shared.record.log_audit import tables
from shared.record.log_audit.report import ForecasterAudit, LogAudit
from shared.record.page_parts import escaped, page_head


def audit_page(audit: LogAudit) -> str:
    title = f"Audit of {audit.source}"
    parts = [
        f"<!doctype html>{page_head(title)}",
        f"<h1>{escaped(title)}</h1><p><small>{escaped(audit.caveat)}</small></p>",
        *(part for each in audit.forecasters for part in _forecaster(each)),
        "<h2>How it was read</h2>",
        _list([*audit.notes, *tables.skipped_lines(audit)]),
        "</html>\n",
    ]
    return "\n".join(parts)


def _forecaster(audit: ForecasterAudit) -> Iterator[str]:
    yield f'<h2>{escaped(audit.name)}</h2><p class="lead">{escaped(audit.verdict)}</p>'
    yield f"<p>{escaped(' '.join(tables.summary(audit)))}</p>"
    if not audit.resolved:
        return
    yield f"""<div class="charts"><figure><h3>What $1 has become</h3>{wealth_chart(audit.trust)}
<figcaption>{escaped(tables.wealth_summary(audit))}</figcaption></figure>
<figure><h3>Calibration</h3>{calibration_chart(audit.calibration)}<figcaption>How often it
happened. A larger dot holds more rows, and the line is perfect calibration.</figcaption></figure>
</div><h3>What may flatter it</h3>"""
    yield _list([each.sentence for each in audit.flattery] or ["Nothing was found."])
    yield _table(tables.flattery_table(audit))
    yield f"<p><small>{escaped(tables.SCORE_MEANING)}</small></p>"
    for kind, parts in (("Gap to the price", audit.by_gap), ("Category", audit.by_category)):
        if parts:
            yield f"<h3>By {kind.lower()}</h3>{_table(tables.parts_table(kind, parts))}"
            yield f'<details><summary>Calibration by {kind.lower()}</summary><div class="charts">'
            for part in (each for each in parts if each.calibration):
                chart = calibration_chart(part.calibration)
                yield f"<figure><h4>{escaped(part.name)}</h4>{chart}</figure>"
            yield "</div></details>"


def _list(sentences: Iterable[str]) -> str:
    return f"<ul>{''.join(f'<li>{escaped(each)}</li>' for each in sentences)}</ul>"


def _table(table: tables.Table) -> str:
    def row(cells: list[str]) -> str:
        named = zip(table.headings[1:], cells[1:], strict=True)
        figures = "".join(f'<td data-name="{name}">{cell}</td>' for name, cell in named)
        return f"<tr><td>{escaped(cells[0])}</td>{figures}</tr>\n"

    headings = "".join(f"<th>{each}</th>" for each in table.headings)
    return f"<table><thead><tr>{headings}</tr></thead>{''.join(map(row, table.rows))}</table>"

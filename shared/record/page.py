"""The record as one page to share. It runs no script, fetches nothing, and holds its own proof."""

import html
import shlex
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import IO, Any

from mesh.text import counted
from shared.duel.forecaster import display_name, is_outside
from shared.record.charts import calibration_chart, wealth_chart
from shared.record.embedded_export import PAGE_START, embed_export
from shared.record.export_lines import Briers
from shared.record.forecaster_trust import Standing
from shared.record.page_parts import escaped, page_head
from shared.record.scoreboard import RecordScores, score_record
from shared.record.time_proof import TimeShown
from shared.record.verify import Verified
from shared.scoring.metrics import Bin
from shared.scoring.trust import in_dollars
from shared.store import record
from shared.store.database import Transaction

_COLUMNS = ("Forecast", "Price", "Result", "Stamped in time")
_FORECASTS = """
SELECT forecast_results.*,
    json_extract(CAST(substr(sealed, 97) AS TEXT), '$.payload.question') AS question,
    json_extract(CAST(substr(sealed, 97) AS TEXT), '$.payload.submission.note') AS note
FROM forecast_results JOIN record USING (seq) ORDER BY seq DESC, row
"""


async def write_page(
    tx: Transaction, file: IO[bytes], name: str, export: Path, found: Verified
) -> None:
    """Write the page. `export` is of this same snapshot, and `found` is its verification."""
    scores = score_record(await record.scored(tx))
    file.write(PAGE_START + "".join(_summary(found, scores, name)).encode())
    file.write(b"<h2>Every forecast</h2><p>Newest first. Times are UTC.</p><table><thead><tr>")
    file.write("".join(f"<th>{each}</th>" for each in ("Question", *_COLUMNS)).encode())
    file.write(b"</tr></thead><tbody>\n")
    for row in await tx.rows(_FORECASTS):
        file.write(_forecast(row, found.time.dates.get(row["seq"])).encode())
    file.write(b"</tbody></table><p>")
    embed_export(export, file)
    file.write(b"</p></html>\n")


def _summary(found: Verified, scores: RecordScores, name: str) -> Iterator[str]:
    time = found.time
    path = shlex.quote(f"./{name}" if name.startswith("-") else name)
    command = (
        f"mesh record verify {path} --expect-key {found.fingerprint} --expect-head {found.head}"
    )
    yield page_head(f"Forecast record {found.fingerprint}")
    yield f"""
<h1>Forecast record</h1>
<small>{counted(found.entries, "entry", "entries")}, signed by the Oddsmesh key
{found.fingerprint}, as of {_when(found.exported_at)} UTC</small>
<p class="lead">{time.predating} of {time.forecasts} live forecasts are shown, by an outside
authority's time stamp, to predate their market's end.</p>
"""
    if any(map(is_outside, {*found.trust, *found.brier_by_forecaster})):
        yield "<p>A name marked (outside) is a person's or a bot's, as the owner chose it.</p>"
    if time.refused:
        why = " or ".join(sorted({each.why for each in time.refused}))
        yield f"<p>Stamps not counted, as {why}: {len(time.refused)}.</p>"
    yield """<h2>What $1 has become</h2><p>It is bet on each forecast at the price that could have
been paid. If the prices are right and the events independent, the chance that luck takes any
forecaster here to the bar is at most 1 in 20. Markets in play money are not
counted.</p><div class="charts">"""
    for forecaster, standing in found.trust.items():
        yield _wealth(forecaster, standing, time)
    yield "</div>" if found.trust else "</div><p>No forecast here can earn trust yet.</p>"
    yield """<h2>Calibration</h2><p>How often it happened, for each forecaster. A larger dot holds
more forecasts, and the line is perfect calibration.</p><div class="charts">"""
    for forecaster, brier in found.brier_by_forecaster.items():
        yield _calibration(forecaster, brier, scores.of(forecaster).calibration["final"])
    yield "</div>" if found.brier_by_forecaster else "</div><p>No forecast has been scored yet.</p>"
    yield f"""<h2>Check it yourself</h2>
<p>Anybody can edit a page, so do not take its word. The signed record is inside this file. Save
it, and run this with Oddsmesh. It works the figures out again, offline:</p>
<pre>{html.escape(command)}</pre>
<p>Get the key's fingerprint from its owner, not from here. Prices, ends and results are as the
owner's mesh read them, and nothing can show that the owner kept no other record.</p>
"""


def _wealth(forecaster: str, standing: Standing, time: TimeShown) -> str:
    dated = time.trust.get(forecaster)
    verdict = "Proven" if standing.proven else f"Not proven: {standing.shortfall}"
    if standing.proven and forecaster not in time.proven:
        verdict = "Proven only on its owner's word for when it forecast"
    on_dated = (
        f"On the forecasts stamped in time alone, it is {in_dollars(dated.wealth)}."
        if dated
        else "None of the forecasts that it rests on was stamped in time."
    )
    return f"""<figure><h3>{escaped(display_name(forecaster))}</h3>{wealth_chart(standing)}
<p><strong>{escaped(verdict)}.</strong></p><figcaption>Events: {standing.counted} counted,
{standing.waiting} waiting for their end, {standing.open} open. The wealth is
{in_dollars(standing.wealth)}. {on_dated}
{escaped(standing.caveat or standing.bar_note or "")}</figcaption></figure>"""


def _calibration(forecaster: str, brier: Briers, bins: list[Bin]) -> str:
    return f"""<figure><h3>{escaped(display_name(forecaster))}</h3>{calibration_chart(bins)}
<figcaption>Its Brier score over {counted(brier.markets, "market")} is {brier.judge:.4f}, and the
price's is {brier.price:.4f}; lower is better.</figcaption></figure>"""


def _forecast(row: Mapping[str, Any], stamped_at: str | None) -> str:
    notes = [
        f"Entry {row['seq']}",
        _when(row["made_at"]),
        f"outcome: {row['outcome']}",
        display_name(row["forecaster"]),
        row["market_id"],
        row["ends_at"] and f"ends {_when(row['ends_at'])}",
        row["mode"] != "live" and f"a {row['mode']}, not scored",
        row["untradable"]
        and ("made without research" if row["lacked_research"] else "not tradable"),
        row["is_self_reported"] and "self-reported result",
        row["result"] and row["mode"] == "live" and not row["was_in_time"] and "made too late",
        row["note"] and f"note: {row['note']}",
    ]
    results = {None: "open", "resolved": "happened" if row["happened"] else "did not happen"}
    figures = (
        f"{row['final']:.1%}",
        "none" if row["price"] is None else f"{row['price']:.1%}",
        results.get(row["result"], row["result"]),
        _when(stamped_at) if stamped_at else "no",
    )
    cells = "".join(
        f'<td data-name="{name}">{escaped(figure)}</td>'
        for name, figure in zip(_COLUMNS, figures, strict=True)
    )
    about = " · ".join(f"<bdi>{escaped(note)}</bdi>" for note in notes if note)
    return f"<tr><td>{escaped(row['question'])}<small>{about}</small></td>{cells}</tr>\n"


def _when(moment: str) -> str:
    return moment[:16].replace("T", " ")

"""The record as one page to share. It runs no script, fetches nothing, and holds its own proof.

It is written from a verified export alone, so that a reader can write it again and compare.
"""

import sqlite3
import tempfile
from collections.abc import Iterator
from itertools import zip_longest
from pathlib import Path
from typing import IO

from mesh.errors import MeshError
from mesh.text import counted
from shared.duel.forecaster import display_name
from shared.record.charts import calibration_chart, wealth_chart
from shared.record.embedded_export import PAGE_START, SAVED_AS, embed_export, text_lines
from shared.record.page_parts import escaped, findings_list, folded, page_head
from shared.record.scoreboard import RecordScores, score_record
from shared.record.summary import ForecasterSummary
from shared.record.verify import Verified
from shared.scoring.trust import in_dollars
from shared.store.record import SCORED, Scored
from shared.version import VERSION

_FIRST_LINE = PAGE_START + f"<!-- written by Oddsmesh {VERSION} -->".encode()
_COLUMNS = ("Forecast", "Price", "Result", "Dated in time")
_FORECASTS = "SELECT * FROM forecast_results JOIN questions USING (seq) ORDER BY seq DESC, row"


def write_page(
    file: IO[bytes], found: Verified, entries: sqlite3.Connection, export: Path | None
) -> None:
    """Write the page. `found` and `entries` are what `verified` gives for `export`."""
    scores = score_record([*map(Scored._make, entries.execute(SCORED))])
    file.write(_FIRST_LINE + "\n".join(_summary(found, scores)).encode())
    embed_export(export, file)
    file.write(_how_to_check(found).encode())
    file.write(b"<details><summary>Every forecast, newest first</summary><table><thead><tr>")
    file.write("".join(f"<th>{each}</th>" for each in ("Question", *_COLUMNS)).encode())
    file.write(b"</tr></thead><tbody>\n")
    for row in entries.execute(_FORECASTS):
        file.write(_forecast(row, found.time.dates.get(row["seq"])).encode())
    file.write(b"</tbody></table><p><small>Times are UTC.</small></p></details></html>\n")


def check_text(page: Path, found: Verified, entries: sqlite3.Connection) -> bool:
    """Raise unless a page says just what its export gives.

    Return False if it differs but another release wrote it, as that may have used other words.
    """
    with tempfile.TemporaryFile() as again, page.open("rb") as file:
        write_page(again, found, entries, None)
        again.seek(0)
        is_same = all(a == b for a, b in zip_longest(text_lines(file), text_lines(again)))
        file.seek(0)
        is_ours = _FIRST_LINE in file.readline(1024)
    if is_ours and not is_same:
        raise MeshError(
            "The page was edited or cut off: its text is not what its signed record gives. "
            "Save that record through the page's link, and verify it for the true figures."
        )
    return is_same


def _summary(found: Verified, scores: RecordScores) -> Iterator[str]:
    time = found.time
    yield page_head(f"Forecast record {found.fingerprint}")
    yield f"""<h1>Forecast record</h1>
<p>Oddsmesh is a program that forecasts prediction markets and keeps score. It signs
each forecast, by a model, a formula, a bot or a person, and sets it against the market's price at
that moment. This page is one owner's record.</p>
<p><small>As of {_when(found.exported_at)} UTC. An outside authority dated {time.predating:,} of its
{counted(time.forecasts, "forecast")} before the market's end.</small></p>"""
    if time.refused:
        why = " or ".join(sorted({each.why for each in time.refused}))
        yield f"<p><small>Dates not counted, as {why}: {len(time.refused)}.</small></p>"
    for each in found.summaries:
        yield _forecaster(each, found, scores)
    if not found.summaries:
        yield "<section><p>No forecast has been made yet.</p></section>"
    yield """<section><h2>Check it yourself</h2>
<p>Anybody can edit a page, so do not take its word. The signed record is inside this file.</p>
<ol><li>"""


def _how_to_check(found: Verified) -> str:
    return f"""</li><li>With Oddsmesh installed, run this in the folder where it was saved. It works
the figures out again, offline.
<pre>mesh record verify {SAVED_AS} --expect-key {found.fingerprint} --expect-head {found.head}</pre>
</li><li>Ask the owner whether their key is {found.fingerprint}.</li></ol>
<p>To check every word of this page too, give its own file, as it was sent, in place of {SAVED_AS}.
Prices, end dates and results are as the owner's Oddsmesh read them, and nothing can show that the
owner kept no other record.</p></section>
"""


def _forecaster(summary: ForecasterSummary, found: Verified, scores: RecordScores) -> str:
    figures = "".join(_figures(summary.forecaster, found, scores))
    charts = figures and folded("Charts and scores", f'<div class="charts">{figures}</div>')
    caveat = f'<p class="bad">{escaped(summary.caveat)}</p>' if summary.caveat else ""
    return f"""<section><h2>{escaped(summary.name)}</h2><small>{escaped(summary.about)}</small>
<p class="lead"><strong class="{summary.tone}">{escaped(summary.word)}.</strong>
{escaped(summary.sentence)}</p>{caveat}{findings_list(summary.findings)}{charts}</section>"""


def _figures(forecaster: str, found: Verified, scores: RecordScores) -> Iterator[str]:
    if (standing := found.trust.get(forecaster)) and standing.counted:
        dated = found.time.trust.get(forecaster)
        on_dated = (
            f"On the forecasts dated in time alone, it is {in_dollars(dated.wealth)}."
            if dated
            else "None of the forecasts that it rests on was dated in time."
        )
        yield f"""<figure><h3>What $1 has become</h3>{wealth_chart(standing)}
<figcaption>It stands at {in_dollars(standing.wealth)}. {on_dated} If prices are right and events
independent, luck takes any forecaster here to its dashed line at most 1 time in 20.
{escaped(standing.bar_note or "")}</figcaption></figure>"""
    if brier := found.brier_by_forecaster.get(forecaster):
        bins = scores.of(forecaster).calibration["final"]
        yield f"""<figure><h3>How often it happened</h3>{calibration_chart(bins)}
<figcaption>On the dashed line, things happen as often as was said. Its Brier score, the mean
squared error, is {brier.judge:.4f}, and the price's is {brier.price:.4f}.</figcaption></figure>"""


def _forecast(row: sqlite3.Row, stamped_at: str | None) -> str:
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
    results = {
        None: "no result yet",
        "resolved": "happened" if row["happened"] else "did not happen",
    }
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

"""A backtest's report: one HTML file, with no script and nothing fetched."""

from collections.abc import Iterable, Sequence
from html import escape

from scripts.views.backtest import HEADINGS, score_rows, stakes
from shared.scoring.metrics import GAIN_MEANING
from shared.services.jobs.backtests.report import BacktestReport
from shared.services.jobs.backtests.scoring import ScoredBacktestRow, Summary

_SIZE, _EDGE = 360, 44
_STYLE = """
:root { color-scheme: light dark; font: 16px/1.5 system-ui, sans-serif; }
body { max-width: 56rem; margin: 2rem auto; padding: 0 1rem; }
table { border-collapse: collapse; width: 100%; margin: 1rem 0; }
th, td { padding: .3rem .6rem; border-bottom: 1px solid #8884; text-align: right; }
th:first-child, td:first-child { text-align: left; overflow-wrap: anywhere; }
svg { max-width: 28rem; font-size: 12px; fill: currentColor; }
.market { color: #c2701a; } .judge { color: #2f7ed8; }
"""


def page(report: BacktestReport, scored: Sequence[ScoredBacktestRow]) -> str:
    source = report.source
    scores = _table(["Brier score (lower is better)", *HEADINGS], score_rows(report))
    furthest = sorted(scored, key=lambda each: -abs(each.judge - each.row.price))[:25]
    questions = _table(
        ["Question", "Market", "Judge", "Outcome"],
        (
            [
                e.row.market.question,
                f"{e.row.price:.0%}",
                f"{e.judge:.0%}",
                "Yes" if e.row.happened else "No",
            ]
            for e in furthest
        ),
    )
    return f"""<!doctype html>
<html lang="en"><meta charset="utf-8"><meta name="viewport" content="width=device-width">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<title>Backtest of {escape(source)}</title><style>{_STYLE}</style>
<h1>Backtest of {escape(source)}</h1>
<p>{escape(report.models)}. {escape(report.caveat)}</p>
{scores}
<p>{escape(GAIN_MEANING)}</p>
<p>{escape(stakes(report))}</p>
<h2>Calibration</h2>
<p>Circles are <span class="judge">the judge</span>, squares <span class="market">the market</span>.
A larger mark holds more rows. On the diagonal, things happen as often as forecast.</p>
{_plot(report)}
<h2>Furthest from the market</h2>
{questions}
</html>
"""


def _table(headings: list[str], rows: Iterable[list[object]]) -> str:
    def line(tag: str, cells: Sequence[object]) -> str:
        return "<tr>" + "".join(f"<{tag}>{escape(str(cell))}</{tag}>" for cell in cells) + "</tr>\n"

    return f"<table>{line('th', headings)}{''.join(line('td', row) for row in rows)}</table>"


def _plot(summary: Summary) -> str:
    def at(said: float, happened: float) -> tuple[float, float]:
        return round(_EDGE + said * _SIZE, 1), round(16 + (1 - happened) * _SIZE, 1)

    (left, bottom), (right, top) = at(0, 0), at(1, 1)
    parts = [
        f'<path d="M{left} {top}V{bottom}H{right}M{left} {bottom}L{right} {top}"'
        ' fill="none" stroke="#888"/>',
        f'<text x="{(left + right) / 2}" y="{bottom + 38}" text-anchor="middle">Forecast</text>',
        f'<text transform="translate(10 {bottom / 2}) rotate(-90)"'
        ' text-anchor="middle">Happened</text>',
    ]
    for tick in (0, 0.25, 0.5, 0.75, 1):
        x, y = at(tick, tick)
        parts.append(f'<text x="{x}" y="{bottom + 20}" text-anchor="middle">{tick:.0%}</text>')
        parts.append(f'<text x="{left - 4}" y="{y + 4}" text-anchor="end">{tick:.0%}</text>')
    for name, bins in summary.calibration.items():
        for each in bins:
            (x, y), r = (
                at(each.forecast, each.happened),
                round(3 + 10 * (each.n / summary.n) ** 0.5, 1),
            )
            tag, place = "circle", f'cx="{x}" cy="{y}" r="{r}"'
            if name == "market":
                tag, place = "rect", f'x="{x - r}" y="{y - r}" width="{2 * r}" height="{2 * r}"'
            title = f"<title>{name}: {each.n} rows</title>"
            parts.append(
                f'<{tag} class="{name}" fill="currentColor" opacity=".7" {place}>{title}</{tag}>'
            )
    box = f"0 0 {right + 20} {bottom + 44}"
    return f'<svg viewBox="{box}" role="img" aria-label="Calibration plot">{"".join(parts)}</svg>'

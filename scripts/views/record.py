"""The scoreboard on the terminal."""

import math
from collections.abc import Mapping
from typing import Any

from mesh.text import counted, one_line
from scripts.views.bets import show_books
from scripts.views.later_prices import show_later_prices
from scripts.views.terminal import out, say, say_indented, table
from shared.collider.performance import HonestPerformance
from shared.duel.forecaster import display_name
from shared.protocol.record import MINE
from shared.record.forecaster_trust import Standing
from shared.record.scoreboard import Panel
from shared.scoring.metrics import Difference
from shared.scoring.trust import in_dollars
from shared.services.overview import Overview
from shared.store.forecast_rows import ForecastRow

_BLOCKS, _CURVE_WIDTH = "▁▂▃▄▅▆▇█", 60


def show_overview(overview: Overview) -> None:
    board = overview.duels
    say(board.sentence, "bold")
    tally = ", ".join(f"{count} {fate}" for fate, count in overview.forecasts.items())
    say(
        f"{counted(overview.entries, 'entry', 'entries')}. Outcomes forecast: {tally or 'none'}.",
        "dim",
    )
    say(overview.stamps.sentence, "dim")
    if overview.stamps.warning:
        say(overview.stamps.warning, "yellow")
    _latest(overview.latest_from_outside)
    for panel in board.by_model.values():
        if panel.trust:
            show_standing(panel.name, panel.trust)
            _scores(f"Scores of {panel.name}, where lower is better", panel)
    if MINE in board.overall.scores:
        _scores("What you gave with duels, at their verdicts' prices", board.overall, only=MINE)
    _groups("Forecaster", {each.name: each for each in board.by_model.values()})
    _groups("Prompt", {each.name: each for each in board.by_prompt.values()})
    if board.overall.n:
        say(f"\n{board.overall.name}, by category and by forecast", "bold")
    _groups("Category", board.by_category)
    if bins := board.calibration.get("final"):
        rows = [
            (f"{b.low:.0%}-{b.high:.0%}", b.n, f"{b.forecast:.0%}", f"{b.happened:.0%}")
            for b in bins
        ]
        _table(["Forecast", "Markets", "On average", "It happened"], rows)
    whose = board.self_reported.name or "your own forecasts"
    _scores(f"Self-reported results of {whose}, which earn no trust", board.self_reported)
    show_later_prices(overview.later_prices)
    for market_id, trouble in list(overview.unread_markets.items())[:10]:
        say(f"{market_id}: {trouble}", "yellow")
    show_books(overview.books)
    for chain, performance in overview.collider.items():
        _collider(chain, performance)


def _latest(rows: list[ForecastRow]) -> None:
    if rows:
        say("\nYour latest forecasts", "bold")
    for row in rows:
        price = "no price" if row.price is None else f"a price of {row.price:.1%}"
        results = {None: row.result or "open", True: "it happened", False: "it did not happen"}
        say_indented(one_line(row.question))
        said = f"{display_name(row.forecaster)} gave {row.outcome} {row.final:.1%}"
        say_indented(one_line(f"{said}, at {price}: {results[row.happened]}."), indent=4)


def gap(difference: Difference | None) -> str:
    if difference is None:
        return "-"
    interval = difference.interval_95
    spread = f"{interval[0]:+.4f} to {interval[1]:+.4f}" if interval else "too few to tell"
    return f"{difference.mean:+.4f} ({spread})"


def _table(headings: list[str], rows: list[Any]) -> None:
    if rows:
        out.print()
        out.print(table(headings, rows))


def _scores(title: str, panel: Panel, only: str | None = None) -> None:
    rows = [
        (
            name.replace("_", " "),
            s.n,
            f"{s.brier:.4f}",
            f"{s.log:.4f}",
            gap(panel.against_price.get(name)),
        )
        for name, s in panel.scores.items()
        if only in (None, name) and (name != "final" or s != panel.scores.get("judge"))
    ]
    if rows:
        say(f"\n{title}", "bold")
        out.print(
            table(["Forecast", "Markets", "Brier", "Log", "Brier less the price's (95%)"], rows)
        )
    if not only and (control := panel.judge_against_openings):
        say(f"The judge against the mean of the openings: {gap(control)}")


def _groups(kind: str, panels: Mapping[str, Panel]) -> None:
    rows = [
        (
            *(name, panel.n),
            *(_brier(panel, each) for each in ("price", "final", "blend")),
            gap(panel.against_price["final"]),
        )
        for name, panel in panels.items()
        if panel.n
    ]
    _table([kind, "Markets", "Price", "Final", "Blend", "Final less price (95%)"], rows)


def _brier(panel: Panel, source: str) -> str:
    """Format a Brier score, or a dash where there is none: a formula has no blend."""
    return f"{panel.scores[source].brier:.4f}" if source in panel.scores else "-"


def show_standing(name: str, standing: Standing) -> None:
    say(f"\n{name}: {standing.status}", "bold green" if standing.proven else "bold")
    if standing.caveat:
        say(standing.caveat, "yellow")
    say(f"$1 has become {in_dollars(standing.wealth)}; its peak is {in_dollars(standing.peak)}.")
    say(f"The bar is ${standing.bar.wealth:,}, over {standing.bar.markets} events or more.")
    if standing.bar_note:
        say(standing.bar_note, "dim")
    say("Markets in play money are not counted.")
    if standing.counted > 1:
        say(_sparkline([wealth for _, wealth in standing.curve], standing.bar.wealth))
    say(
        f"Events: {standing.counted} counted, {standing.waiting} waiting for their end, "
        f"{standing.open} open. Weight: {standing.weight:.2f}."
    )
    if standing.overdue:
        say(f"Overdue, and counted at their last selling price: {standing.overdue}.")


def _sparkline(curve: list[float], bar: float) -> str:
    """Draw wealth in block characters, on a log scale that reaches at least to the bar."""
    width = min(len(curve), _CURVE_WIDTH)
    logs = [math.log(curve[at * (len(curve) - 1) // (width - 1)]) for at in range(width)]
    low, high = min(logs), max(*logs, math.log(bar))
    return "".join(_BLOCKS[int((each - low) / (high - low) * (len(_BLOCKS) - 1))] for each in logs)


def _collider(chain: str, performance: HonestPerformance) -> None:
    counts, baseline = performance.counts, performance.baseline
    if performance.window and performance.window.exclusive:
        say(
            f"\nThe score on {chain} counts only the open window's throws; "
            "`mesh collider window end` brings back the rest."
        )
    if performance.honest_score is None:
        say(f"\nCollider, {chain}: no throw has been scored yet.")
        return
    say(
        f"\nCollider, {chain}: Honest Performance Score {performance.honest_score:.1f} over "
        f"{counted(counts.scored_rows, 'throw')} in {counted(counts.unique_games, 'game')}. "
        "It measures foresight, not profit.",
        "bold",
    )
    layers = ", ".join(f"{name} {100 * score:.1f}" for name, score in performance.layers)
    say(
        f"Layers: {layers}. "
        f"Brier score on its own balls: {performance.candidate_brier or 0:.3f} (0 to 2)."
    )
    if (start := baseline.headline.baseline_score_pct) is not None:
        lift, status = baseline.headline.lift_pct, baseline.calibration.status
        say(f"Baseline {start:.1f} ({status.replace('_', ' ')}), lift {lift:+.1f}%.")
    if (window := performance.window) and window.honest_score is not None:
        say(
            f"Window: {window.honest_score:.1f} "
            f"over {window.scored_rows} of {window.throws} throws."
        )

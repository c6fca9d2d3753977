"""The scoreboard on the terminal."""

from collections.abc import Mapping
from typing import Any

from scripts.views.terminal import out, say, table
from shared.collider.performance import HonestPerformance
from shared.record.scoreboard import Panel
from shared.scoring.metrics import Difference
from shared.services.overview import Overview


def show_overview(overview: Overview) -> None:
    board = overview.duels
    say(board.sentence, "bold")
    tally = ", ".join(f"{count} {fate}" for fate, count in overview.forecasts.items())
    say(f"{overview.entries} entries. Forecasts: {tally or 'none'}.", "dim")
    _forecasters("Scores, where lower is better", board.overall)
    if control := board.overall.judge_against_openings:
        say(f"The judge against the mean of the openings: {gap(control)}")
    _groups("Model", board.by_model)
    _groups("Prompt", board.by_prompt)
    _groups("Category", board.by_category)
    if bins := board.calibration.get("judge"):
        rows = [
            (f"{b.low:.0%}-{b.high:.0%}", b.n, f"{b.forecast:.0%}", f"{b.happened:.0%}")
            for b in bins
        ]
        _table(["The judge said", "Markets", "On average", "It happened"], rows)
    _forecasters("Self-reported results, which earn no trust", board.self_reported)
    for move in overview.price_moves:
        say(
            f"After {move['days']} d the price had moved toward the judge in {move['toward']} of "
            f"{move['n']} markets and away in {move['away']}: "
            f"{move['mean_points_toward']:+.1f} points on average."
        )
    for market_id, trouble in list(overview.unread_markets.items())[:10]:
        say(f"{market_id}: {trouble}", "yellow")
    books = [
        (
            name,
            b.open,
            b.closed,
            b.won,
            f"${b.staked_usd:,.2f}",
            f"{b.realised_usd:+,.2f}",
            f"{b.unrealised_usd:+,.2f}",
        )
        for name, b in overview.books.items()
        if b.open or b.closed
    ]
    _table(
        ["Book (no real money)", "Open", "Closed", "Won", "Staked", "Realised", "Unrealised"], books
    )
    for chain, performance in overview.collider.items():
        _collider(chain, performance)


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


def _forecasters(title: str, panel: Panel) -> None:
    rows = [
        (
            name.replace("_", " "),
            s.n,
            f"{s.brier:.4f}",
            f"{s.log:.4f}",
            gap(panel.against_price.get(name)),
        )
        for name, s in panel.scores.items()
    ]
    _table([title, "Markets", "Brier", "Log", "Brier less the price's (95%)"], rows)


def _groups(kind: str, panels: Mapping[str, Panel]) -> None:
    rows = [
        (
            *(name, panel.n),
            *(f"{panel.scores[each].brier:.4f}" for each in ("price", "judge", "blend")),
            gap(panel.against_price["judge"]),
            *([panel.trust and (panel.trust.shortfall or "proven")] if kind == "Model" else []),
        )
        for name, panel in panels.items()
    ]
    trust = ["Trust"] if kind == "Model" else []
    _table([kind, "Markets", "Price", "Judge", "Blend", "Judge less price (95%)", *trust], rows)


def _collider(chain: str, performance: HonestPerformance) -> None:
    counts, baseline = performance.counts, performance.baseline
    if performance.honest_score is None:
        say(f"\nCollider, {chain}: no throw has been scored yet.")
        return
    say(
        f"\nCollider, {chain}: Honest Performance Score {performance.honest_score:.1f} over "
        f"{counts.scored_rows} throws in {counts.unique_games} games. "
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

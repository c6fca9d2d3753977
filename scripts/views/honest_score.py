"""Collider's honest score on the terminal."""

from mesh.text import counted
from scripts.views.terminal import say
from shared.collider.performance import HonestPerformance


def show_honest_score(chain: str, performance: HonestPerformance) -> None:
    counts = performance.counts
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
    if (window := performance.window) and window.honest_score is not None:
        say(
            f"Window: {window.honest_score:.1f} "
            f"over {window.scored_rows} of {window.throws} throws."
        )


def show_layers(performance: HonestPerformance) -> None:
    baseline = performance.baseline
    layers = ", ".join(f"{name} {100 * score:.1f}" for name, score in performance.layers)
    say(
        f"Layers: {layers}. "
        f"Brier score on its own balls: {performance.candidate_brier or 0:.3f} (0 to 2)."
    )
    if (start := baseline.headline.baseline_score_pct) is not None:
        lift, status = baseline.headline.lift_pct, baseline.calibration.status
        say(
            f"Starting score {start:.1f} ({status.replace('_', ' ')}), lift {lift:+.1f}%. "
            "It is the score on the first throws, which later ones are compared with."
        )

"""A backtest's scores, in the words that the terminal and the page share."""

from mesh.text import counted
from scripts.views.terminal import out, say, table
from shared.scoring.metrics import GAIN_MEANING
from shared.scoring.trust import in_dollars
from shared.services.jobs.backtests.report import BacktestReport
from shared.services.jobs.backtests.scoring import Summary

HEADINGS = ["Rows", "Market", "Judge", "Blend", "Judge's gain"]
_GROUP_TITLES = {
    "after_cutoff": "Resolved after the training cut-off",
    "contaminated": "Resolved before the cut-off, so perhaps remembered",
    "cutoff_unknown": "Cut-off unknown, so any may be remembered",
}


def score_rows(report: BacktestReport) -> list[list[object]]:
    groups: dict[str, Summary] = {_GROUP_TITLES[k]: each for k, each in report.by_cutoff.items()}
    return [
        [
            name,
            each.n,
            *(f"{brier:.4f}" for brier in each.brier.values()),
            each.judge_against_market.as_gain(),
        ]
        for name, each in ({"All rows": report} | groups).items()
    ]


def stakes(report: BacktestReport) -> str:
    if report.trust is None:
        why = (
            ", since the model may remember every row" if report.by_cutoff else " for the baseline"
        )
        return f"No stake or profit is shown{why}."
    if not report.trust.counted:
        return "No row after the cut-off has a close date that has passed, so none earns a stake."
    return (
        f"After the cut-off, $1 would have become {in_dollars(report.trust.wealth)} over "
        f"{counted(report.trust.counted, 'independent event')}, "
        f"and proof takes {report.trust.bar.goal}. "
        f"It would stake on {counted(report.stakes or 0, 'row')}, ${report.staked_usd:,.2f} in "
        f"all, for a profit of at most {report.profit_usd:+,.2f} USD: that is at the crowd's "
        "figure, with no spread, depth or fee."
    )


def show_backtest(report: BacktestReport) -> None:
    say(f"Backtest of {report.source}: {report.models}", "bold")
    out.print(table(["Brier score", *HEADINGS], score_rows(report)))
    say(GAIN_MEANING, "dim")
    say(stakes(report))
    say(report.caveat, "dim")

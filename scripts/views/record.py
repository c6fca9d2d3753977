"""The record on the terminal."""

import math
from collections.abc import Iterable, Mapping, Sequence

from mesh.text import counted, one_line
from scripts.views.bets import show_books
from scripts.views.findings import show_summary
from scripts.views.honest_score import show_honest_score, show_layers
from scripts.views.later_prices import show_later_prices
from scripts.views.terminal import out, say, say_indented, table
from shared.protocol.record import MINE
from shared.record.forecaster_trust import Standing
from shared.record.scoreboard import Panel
from shared.record.summary import ForecasterSummary
from shared.scoring.metrics import GAIN_MEANING
from shared.scoring.trust import in_dollars
from shared.services.forecaster_record import ForecasterRecord
from shared.services.overview import Overview, ShortAnswer
from shared.store.forecast_rows import ForecastRow

_BLOCKS, _CURVE_WIDTH = "▁▂▃▄▅▆▇█", 60
_FEW, _MOST_LISTED = 3, 10
_GAIN = "Gain on the price"


def show_answer(answer: ShortAnswer) -> None:
    _chosen(answer.chosen, answer.latest[:_FEW])
    _others(answer.others, _MOST_LISTED)
    if answer.chosen:
        say("`mesh record show --all` adds the scores and bets behind the answer.", "dim")
    _troubles(answer)
    for chain, performance in answer.collider.items():
        show_honest_score(chain, performance)


def show_in_full(answer: ShortAnswer, own: ForecasterRecord | None, overview: Overview) -> None:
    _chosen(answer.chosen, answer.latest)
    if own:
        _detail(own)
    _others(answer.others, len(answer.others))
    _whole_record(overview)
    _troubles(answer)
    for chain, performance in answer.collider.items():
        show_honest_score(chain, performance)
        if performance.honest_score is not None:
            show_layers(performance)


def _chosen(summary: ForecasterSummary | None, latest: Sequence[ForecastRow]) -> None:
    if summary is None:
        say("No forecast yet.", "bold")
        say("Debate a market with `run-duel LINK`, or score your own with `mesh forecast`.")
        return
    show_summary(summary)
    say("\nIts latest forecasts", "bold")
    for row in latest:
        price = "no price" if row.price is None else f"a price of {row.price:.1%}"
        say_indented(one_line(row.question))
        said = f"It gave {row.outcome} {row.final:.1%}, at {price}: {row.result_in_words}."
        say_indented(one_line(said), "dim", 4)
    say("")


def _others(others: Sequence[ForecasterSummary], most: int) -> None:
    if not others:
        return
    rows = [(each.name, each.word, each.accuracy.figure) for each in others[:most]]
    out.print(table(["Other forecasters", "Standing", "Against the price"], rows))
    for each in others[:most]:
        if each.caveat:
            say_indented(f"{each.name}: {each.caveat}", "yellow", 0)
    if len(others) > most:
        say(f"And {len(others) - most:,} more.")
    say("`mesh record show NAME` shows one; a part of its name will do.", "dim")
    say("`mesh league` says which to pay for.", "dim")


def _troubles(answer: ShortAnswer) -> None:
    if answer.stamp_warning:
        say(f"{answer.stamp_warning} `mesh doctor` says more.", "yellow")
    for market_id, trouble in list(answer.unread_markets.items())[:_MOST_LISTED]:
        say(f"{market_id}: {trouble}", "yellow")


def _detail(own: ForecasterRecord) -> None:
    if own.scores.trust:
        _standing(own.scores.trust)
    _scores("Scores", own.scores)
    _groups("Category", own.by_category)
    _groups("Prompt", own.by_prompt)
    rows = [
        (f"{b.low:.0%}-{b.high:.0%}", b.n, f"{b.forecast:.0%}", f"{b.happened:.0%}")
        for b in own.calibration.get("final", [])
    ]
    _table(["Forecast", "Markets", "On average", "It happened"], rows)
    if own.scores.n:
        say_indented(GAIN_MEANING, "dim", 0)
    show_later_prices(own.later_prices)
    show_books(own.books)
    say(f"\n{own.stamps.sentence}\n")


def _whole_record(overview: Overview) -> None:
    board = overview.duels
    _scores("What you gave with duels, at their verdicts' prices", board.overall, only=MINE)
    whose = board.self_reported.name or "your own forecasts"
    _scores(f"Self-reported results of {whose}, which earn no trust", board.self_reported)
    entries = counted(overview.entries, "entry", "entries")
    tally = ", ".join(f"{count:,} {fate}" for fate, count in overview.forecasts.items())
    say(f"\nThe whole record has {entries}. Outcomes forecast: {tally or 'none'}.", "dim")


def _table(headings: list[str], rows: Sequence[Iterable[object]]) -> None:
    if rows:
        out.print()
        out.print(table(headings, rows))


def _gain(panel: Panel, source: str) -> str | None:
    return panel.against_price[source].as_gain() if source in panel.against_price else None


def _scores(title: str, panel: Panel, only: str | None = None) -> None:
    rows = [
        (name.replace("_", " "), s.n, f"{s.brier:.4f}", f"{s.log:.4f}", _gain(panel, name))
        for name, s in panel.scores.items()
        if only in (None, name) and (name != "final" or s != panel.scores.get("judge"))
    ]
    if rows:
        say(f"\n{title}", "bold")
        out.print(table(["Forecast", "Markets", "Brier", "Log", _GAIN], rows))
    if not only and (control := panel.judge_against_openings):
        say(f"The judge's gain on the mean of the openings: {control.as_gain()}")


def _groups(kind: str, panels: Mapping[str, Panel]) -> None:
    """Print a table of parts, unless there is one part, which would only repeat the whole."""
    if len(panels) > 1:
        rows = [(name, panel.n, _gain(panel, "final")) for name, panel in panels.items()]
        _table([kind, "Markets", _GAIN], rows)


def _standing(standing: Standing) -> None:
    say("On the way to proven", "bold")
    say(f"$1 has become {in_dollars(standing.wealth)}; its peak is {in_dollars(standing.peak)}.")
    say(f"The goal is {standing.bar.goal}, over {standing.bar.markets} events or more.")
    if standing.counted > 1:
        say(_sparkline([wealth for _, wealth in standing.curve], standing.bar.wealth))
    say_indented(
        f"Events: {standing.counted:,} counted, {standing.waiting:,} decided before their end, "
        f"{standing.open:,} with no result yet. Markets in play money are not counted. "
        f"Its weight beside the price is {standing.weight:.0%}.",
        indent=0,
    )


def _sparkline(curve: list[float], bar: float) -> str:
    """Draw wealth in block characters, on a log scale that reaches at least to the bar."""
    width = min(len(curve), _CURVE_WIDTH)
    logs = [math.log(curve[at * (len(curve) - 1) // (width - 1)]) for at in range(width)]
    low, high = min(logs), max(*logs, math.log(bar))
    return "".join(_BLOCKS[int((each - low) / (high - low) * (len(_BLOCKS) - 1))] for each in logs)

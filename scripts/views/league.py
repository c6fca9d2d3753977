"""The league on a terminal."""

from itertools import groupby

from mesh.text import one_line
from scripts.views.later_prices import show_later_prices
from scripts.views.terminal import out, table
from shared.duel.forecaster import display_name
from shared.record.league.table import League, LeagueMember

_HEADINGS = ("Forecaster", "Forecasts", "A duel alone", "Paid", "Events", "Gain on the price")


def show_league(league: League) -> None:
    out.print(one_line(league.sentence), style="bold")
    if len(league.members) < 2:
        out.print(
            "To run two: `mesh autopilot on --forecaster MODEL --forecaster MODEL`", style="dim"
        )
    if league.members:
        out.print()
        out.print(table(_HEADINGS, map(_row, league.members)))
    for member in league.members:
        if member.caveat:
            out.print(f"{member.name}: {member.caveat}", style="yellow")
    _list("In pairs, on the markets that both forecast", [e.sentence for e in league.pairs])
    for name, steps in groupby(league.steps, lambda step: step.forecaster):
        _list(f"The steps of {display_name(name)}", [step.sentence for step in steps])
    if league.pairs or league.steps:
        out.print(
            "\nA gain is a fall in Brier score (mean squared error), so above zero is good. Its "
            "range holds at 95% however often you look. One under 0.005 is not worth paying for.",
            style="dim",
        )
    show_later_prices(league.later_prices)


def _row(member: LeagueMember) -> tuple[object, ...]:
    gain = member.against_price
    figure = gain and f"{gain.mean:+.3f}"
    if gain and gain.interval:
        figure = "{} ({:+.3f} to {:+.3f})".format(figure, *gain.interval)
    events = gain.events if gain else 0
    costs = (None, None) if member.is_outside else (member.cost_alone, member.paid)
    return member.name, member.forecasts, *costs, events, figure


def _list(title: str, sentences: list[str]) -> None:
    if sentences:
        out.print(f"\n{one_line(title)}", style="bold")
    for sentence in sentences:
        out.print(f"- {one_line(sentence)}")

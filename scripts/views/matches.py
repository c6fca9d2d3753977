"""A market's counterparts on other venues, and their prices, on the terminal."""

from collections.abc import Iterable

from scripts.views.terminal import say, say_indented
from shared.markets.other_prices import MatchSummary, OtherPrice

_STATES = {
    "game": "The same game",
    "proposed": "Perhaps the same",
    "confirmed": "Confirmed as the same",
    "rejected": "Rejected",
}


def other_price_lines(prices: Iterable[OtherPrice]) -> list[str]:
    return [
        line
        for each in prices
        for line in (
            each.sentence,
            f"There it is {each.outcome} on {each.market_id}.",
            *each.differences,
        )
    ]


def proposal_lines(proposed: Iterable[MatchSummary]) -> list[str]:
    return [
        f'Perhaps the same as "{each.question}" on {each.venue_title}. To compare them: '
        f"mesh markets match {each.market_id} {each.other_id}"
        for each in proposed
    ]


def show_matches(matches: list[MatchSummary]) -> None:
    if not matches:
        say("No match was found. If you know of one, give it as the second market.")
    for each in matches:
        say(f"{_STATES[each.state]} on {each.venue_title}: {each.question}", "bold")
        for line in (each.sides, *(price.sentence for price in each.prices[:1]), *each.differences):
            say_indented(line)
        if each.state == "proposed":
            say_indented("No price is shown until you confirm it:", "yellow")
            say(f"  `mesh markets match {each.market_id} {each.other_id} --confirm`", "yellow")
        else:
            say_indented(each.other_id, "dim")

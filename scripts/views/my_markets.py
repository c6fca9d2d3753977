"""The trader's markets on the terminal. What matters most comes last, beside the prompt."""

from scripts.views.holdings import show_holdings
from scripts.views.jobs import show_watches
from scripts.views.terminal import say, say_indented
from shared.services.my_markets.exposure import EventExposure
from shared.services.my_markets.report import HoldingsReport
from shared.services.my_markets.sentences import money, up_or_down

_MOST_RISKS, _MOST_NEWS = 3, 10


def show_my_markets(mine: HoldingsReport) -> None:
    if mine.sources or not mine.watches:
        show_holdings(mine)
    if mine.watches:
        say("\n" * bool(mine.sources) + "Watched", "bold underline")
        show_watches(mine.watches)
    if mine.exposure:
        say("\nLargest risks", "bold underline")
        for event in mine.exposure[:_MOST_RISKS]:
            _show_risk(event)
        _say_how_many_more(len(mine.exposure[_MOST_RISKS:]))
    if mine.news:
        say("\nNews", "bold underline")
        for item in mine.news[:_MOST_NEWS]:
            words = filter(None, [item.message, item.reason, item.trouble])
            say(f"{item.at:%Y-%m-%d %H:%M} UTC", "dim")
            say_indented(" ".join(words))
        _say_how_many_more(len(mine.news[_MOST_NEWS:]))
    if mine.day_change_usd:
        say(f"\nYour holdings are {up_or_down(mine.day_change_usd)} in the last day.")


def _show_risk(event: EventExposure) -> None:
    say_indented(event.title, "bold", indent=0)
    part = "all" if event.at_risk_usd == event.worth_usd else f"{money(event.at_risk_usd)} of"
    say_indented(f"You can lose {part} {money(event.worth_usd)}.")
    for question in event.questions:
        if event.questions[1:]:
            say_indented(question.question)
        for each in question.outcomes:
            pays = f"pays {money(each.pays_usd)}, {up_or_down(each.gain_usd)} from today"
            say_indented(f"{each.outcome}: {pays}", indent=4)


def _say_how_many_more(count: int) -> None:
    if count:
        say(f"And {count} more, which --json lists.", "dim")

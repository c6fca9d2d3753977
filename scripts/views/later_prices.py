"""The later price on the terminal."""

from collections.abc import Sequence

from scripts.views.terminal import say, say_indented
from shared.scoring.later_price import LaterPrice

_COLOURS = {"good": "green", "bad": "red", "unclear": ""}


def show_later_prices(figures: Sequence[LaterPrice]) -> None:
    if figures:
        say("\nDid the price follow? An early sign", "bold")
    for each in figures:
        say_indented(f"{each.name}: {each.sentence}", _COLOURS[each.sign])

"""Outcomes as sides of Yes-or-No contracts, which is how most venues trade them."""

from collections import Counter
from collections.abc import Mapping

from mesh.text import one_line
from shared.markets.costs import complement
from shared.markets.market import Outcome


def books_of(contract: str) -> tuple[str, str]:
    return f"{contract}/yes", f"{contract}/no"


def side_of(books: tuple[str, str], backs: bool = True) -> tuple[str, bool]:
    """Return the contract to buy, and whether to buy its Yes side."""
    contract, _, side = books[not backs].rpartition("/")
    return contract, side == "yes"


def yes_and_no(yes: Outcome) -> list[Outcome]:
    no = Outcome(
        name="No",
        price=complement(yes.price),
        cost_to_back=yes.cost_to_oppose,
        cost_to_oppose=yes.cost_to_back,
        spread=yes.spread,
        books=yes.books and (yes.books[1], yes.books[0]),
        payout=yes.payout and yes.payout.opposite,
        halt=yes.halt,
    )
    return [yes, no]


def distinct_names(labels: Mapping[str, str]) -> dict[str, str]:
    """Return each contract's label, cut to fit. A blank or shared one gets its id."""
    names = {id: one_line(label, 140) for id, label in labels.items()}
    uses = Counter(name.casefold() for name in names.values())
    return {
        id: f"{name} ({id})" if name and uses[name.casefold()] > 1 else name or id
        for id, name in names.items()
    }

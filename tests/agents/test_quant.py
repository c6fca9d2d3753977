from decimal import Decimal
from types import SimpleNamespace

import pytest

from agents.quant.agent import _depth
from shared.markets.order_books import OrderBook, at_quote

ASK = Decimal("0.4")


@pytest.mark.parametrize(
    ("book", "said"),
    [
        (OrderBook([(ASK, Decimal(50))]), "$20 fills at 40.0¢ with fees, by the order book"),
        (at_quote(ASK), "unknown, so a stake may cost more than the quote"),
    ],
)
async def test_no_stake_is_said_to_fill_where_no_book_was_read(book, said):
    async def depth(*_, **__):
        return book

    assert await _depth(SimpleNamespace(depth=depth), None, None) == {"Depth": said}

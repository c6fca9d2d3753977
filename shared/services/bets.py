"""The paper and shadow books, bet by bet."""

from pydantic import BaseModel

from shared.store import paper_bets
from shared.store.database import Transaction


class BetsReport(BaseModel):
    books: dict[str, paper_bets.BookTotals]
    """The totals of each book that has had a bet."""
    bets: list[paper_bets.Bet]
    """Newest first."""


async def totals_by_book(
    tx: Transaction, forecaster: str | None = None
) -> dict[str, paper_bets.BookTotals]:
    return {
        "paper": await paper_bets.totals(tx, "paper", forecaster),
        "shadow": await paper_bets.totals(tx, "shadow", forecaster),
        "self-reported": await paper_bets.totals(tx, "self-reported", forecaster),
    }


async def bets_report(
    tx: Transaction, most: int, book: paper_bets.Book | None, *, only_open: bool, with_skipped: bool
) -> BetsReport:
    totals = await totals_by_book(tx)
    return BetsReport(
        books={name: each for name, each in totals.items() if each.open or each.closed},
        bets=await paper_bets.newest_bets(
            tx, with_skipped=with_skipped, most=most, offset=0, book=book, only_open=only_open
        ),
    )

"""The paper and shadow books on the terminal."""

from collections.abc import Mapping

from scripts.views.terminal import out, say, table
from shared.markets.order_books import AT_QUOTE
from shared.markets.positions import side_name
from shared.money import in_cents
from shared.services.bets import BetsReport
from shared.store.paper_bets import Bet, BookTotals


def show_bets(report: BetsReport) -> None:
    if report.bets:
        headings = ["Duel", "Placed", "Book", "Stake", "Price", "Profit", "Status", "Bet"]
        out.print(table(headings, map(_row, report.bets)))
    elif report.books:
        say("No bet matches.")
    else:
        say("No bets yet. A duel opens one, on paper, when its forecast is far from the price.")
    show_books(report.books)


def show_books(books: Mapping[str, BookTotals]) -> None:
    rows = [
        (
            *(name, book.open, book.closed, book.won, f"${book.staked_usd:,.2f}"),
            *(f"{book.realised_usd:+,.2f}", f"{book.unrealised_usd:+,.2f}"),
        )
        for name, book in books.items()
        if book.open or book.closed
    ]
    if rows:
        headings = ["Book (no real money)", "Open", "Closed", "Won", "Staked"]
        out.print()
        out.print(table([*headings, "Realised", "Unrealised"], rows))
        say("paper: the stakes advised once proven. shadow: flat bets while unproven.", "dim")


def _row(bet: Bet) -> tuple[object, ...]:
    held, question, about = bet.position, bet.question or bet.market_id, bet.duel_id[:8]
    if held is None:
        return about, bet.timestamp[:10], *[None] * 4, bet.status, f"{question} ({bet.error})"
    return (
        *(about, bet.timestamp[:10], held.book, f"${held.cost:,.2f}"),
        in_cents(held.cost / held.payout) if held.payout else None,
        *(f"{held.worth - held.cost:+,.2f}", held.status),
        f"{side_name(held.outcome, held.backs)} · {question}"
        + " (if enough was on offer)" * (held.priced_by == AT_QUOTE),
    )

"""The part of a digest that is about the trader's own markets."""

from collections.abc import Iterator
from datetime import datetime, timedelta
from decimal import Decimal

from mesh.text import counted
from shared.clock import now
from shared.config.venues import VENUES
from shared.duel.advice import sentences
from shared.scoring.later_price import LaterPrice
from shared.services.digest.contents import DigestMoney
from shared.services.holdings.report import HoldingsList
from shared.services.my_markets.entries import MySide
from shared.services.my_markets.report import day_change_usd, followed_as_valued
from shared.services.my_markets.sentences import (
    closing_in_words,
    held_in_words,
    move_in_words,
    span_in_words,
    winnings_in_words,
)
from shared.store import holdings, later_prices, moves
from shared.store.database import Transaction
from shared.store.holdings import HoldingSource

_SOON = timedelta(days=2)


async def money_in(tx: Transaction, sides: list[MySide]) -> DigestMoney | None:
    real = [held for each in sides for held in each.held if not held.market.play_money]
    change = day_change_usd((await followed_as_valued(tx, sides)).values())
    if not (real or change):
        return None
    worth = sum((each.at_stake_usd for each in sides), Decimal(0))
    return DigestMoney(holdings=len(real), worth_usd=worth, day_change_usd=change)


async def moves_since(tx: Transaction, since: datetime) -> list[str]:
    found = sorted(await moves.since(tx, since), key=lambda each: -abs(each.gain_usd))
    return [sentences(move_in_words(each), each.reason) for each in found]


def ending_soon(sides: list[MySide]) -> Iterator[str]:
    """Yield a line for each event that closes soon, about its side with the most at stake."""
    soon: dict[str, tuple[datetime, MySide]] = {}
    for each in sides:
        end = each.market.end_of(each.outcome)
        if end and each.market.status == "open" and now() < end <= now() + _SOON:
            soon.setdefault(each.event_id, (end, each))
    for end, side in sorted(soon.values(), key=lambda pair: pair[0]):
        yield closing_in_words(side.market.question, end, held_in_words(side))


async def after_purchases(tx: Transaction) -> list[LaterPrice]:
    """Return where the price went after each source's purchases."""
    names = {name: _name_of(each) for name, each in (await holdings.sources(tx)).items()}
    figures = await later_prices.of_sources(tx)
    for each in figures:
        each.id = each.name = names.get(each.id, each.id)
    return figures


def unread(report: HoldingsList) -> Iterator[str]:
    """Yield a line for the accounts and prices that could not be read, as the sums rest on them."""
    for each in report.sources:
        if each.account and each.trouble:
            ago = span_in_words(now() - each.read_at)
            yield f"{_name_of(each)} was last read {ago} ago, so what it holds may have changed."
        elif each.account and each.skipped:
            yield f"{_name_of(each)} lists positions that cannot be used; My markets names them."
    if stale := [each for each in report.holdings if each.trouble or each.is_price_old]:
        ago = span_in_words(now() - min(each.priced_at for each in stale))
        yield (
            f"No new price has been read for {counted(len(stale), 'holding')}, so a move may go "
            f"untold. The oldest price is from {ago} ago."
        )


def _name_of(source: HoldingSource) -> str:
    """Return a source's name with no account's address, since a digest is sent out."""
    return f"Your {VENUES[source.account.venue].title} account" if source.account else source.name


async def to_redeem(tx: Transaction, sides: list[MySide]) -> list[str]:
    sources = await holdings.sources(tx)
    return [sentences(words) for each in sides if (words := winnings_in_words(each, sources))]

"""Telling the bookkeeper what is held: by hand, from a file, or by an account to follow."""

from contextlib import suppress

from pydantic import BaseModel, ConfigDict, Field

from mesh.errors import BAD_REQUEST, NOT_FOUND, MeshError
from mesh.message import Message
from mesh.text import one_line
from shared.markets.number_format import NumberFormat
from shared.markets.positions import contracts_of
from shared.markets.price_scale import PriceScale
from shared.markets.venues import Venues, account_in
from shared.names import BOOKKEEPER
from shared.protocol.holdings import (
    BY_HAND,
    FollowAccount,
    HoldingsChanged,
    RefreshHoldings,
    RemoveHoldings,
    SetHoldings,
    in_brief,
)
from shared.services.commands import Operator
from shared.services.holdings.files import MAX_FILE_BYTES, read_holdings
from shared.services.holdings.own_list import lot_from
from shared.store import holdings
from shared.store.database import Database

_READING_S = 1200.0
"""A venue may allow only three requests a second, and a holding can take five."""


class HoldingsChange(BaseModel):
    source: str | None
    stored: int
    removed: int
    """How many holdings were removed or replaced."""
    skipped: list[str]
    """Each row that could not be used, and why. The rest were kept."""
    notes: list[str]
    """The columns that were ignored, and each position that was left out, kept or removed."""


class _Order(BaseModel):
    model_config = ConfigDict(extra="forbid", coerce_numbers_to_str=True)


class HoldingOrder(_Order):
    """A holding entered by hand. It replaces what was given by hand for the same side."""

    market_id: str = Field(min_length=1, max_length=2000)
    outcome: str = Field(max_length=300, description="`Not` and an outcome is against it.")
    shares: str | float
    price: str | float | None = Field(None, description="The average paid: 0.42, 42% or 42c.")
    cost: str | float | None = Field(None, description="Or else what was paid in all.")

    def message(self) -> SetHoldings:
        given = self.model_dump(exclude_none=True) | {"market": self.market_id}
        cells = {name: str(value).strip() for name, value in given.items()}
        try:
            lot = lot_from(cells, NumberFormat(), PriceScale.of([self.price]))
        except ValueError as error:
            raise MeshError(f"That holding cannot be used: {error}.", BAD_REQUEST) from None
        return SetHoldings(source=BY_HAND, lots=[lot])


class ImportOrder(_Order):
    """A holdings file to import. It replaces the last import of the same name."""

    text: str = Field(max_length=MAX_FILE_BYTES, description="What the CSV file holds.")
    name: str | None = Field(
        None, pattern=r"^[\w .-]{1,60}$", description="To keep several files side by side."
    )


class AccountOrder(_Order):
    account: str = Field(
        max_length=2000, description="An account's address or name, or its profile's link."
    )

    def message(self) -> FollowAccount:
        """Check the account and return its message, so that no private key reaches the mailbox."""
        return FollowAccount(account=":".join(account_in(self.account)))


async def change_holdings(operator: Operator, message: Message) -> HoldingsChange:
    changed = await operator.request(BOOKKEEPER, message, HoldingsChanged, _READING_S)
    return HoldingsChange.model_validate(changed, from_attributes=True)


async def refresh_holdings(operator: Operator) -> HoldingsChange:
    return await change_holdings(operator, RefreshHoldings())


async def import_holdings(
    operator: Operator,
    database: Database,
    venues: Venues,
    order: ImportOrder,
    file_name: str = "The file",
) -> HoldingsChange:
    if (order.name or "").casefold() == BY_HAND:
        raise MeshError(f'A file cannot be named "{BY_HAND}".', BAD_REQUEST)
    found = await read_holdings(order.text, venues.history_formats(), file_name)
    statement, source, followed = found.statement, order.name or found.source, []
    for where, account in found.accounts.items():
        try:
            change = await change_holdings(operator, AccountOrder(account=account[:2000]).message())
            followed.append(f"Following {change.source}, which has {change.stored} now.")
        except MeshError as error:
            statement.skipped.append(f"{where}: {error}")
    skipped, notes = in_brief(statement.skipped), in_brief(statement.notes)
    if followed and not statement.lots:
        notes += followed
        return HoldingsChange(source=None, stored=0, removed=0, skipped=skipped, notes=notes)
    async with database.reading() as tx:
        earlier = [e for e in await holdings.every(tx) if e.source.casefold() == source.casefold()]
    in_doubt = [each.market_id for each in earlier if found.leaves_in_doubt(each)]
    rows = SetHoldings(
        source=source,
        lots=statement.lots,
        purchases=statement.purchases,
        in_doubt=in_doubt,
        skipped=skipped,
        notes=notes,
    )
    change = await change_holdings(operator, rows)
    change.notes += followed
    return change


async def removal(
    database: Database,
    venues: Venues,
    market: str | None = None,
    side: str | None = None,
    source: str | None = None,
) -> RemoveHoldings:
    """Return the request to remove holdings. A held market is found by id without its venue."""
    if not (market or source) or (side and not market):
        raise MeshError("Name a market, or a source to remove whole.", BAD_REQUEST)
    async with database.reading() as tx:
        names = [*await holdings.sources(tx)]
        is_held = market and await holdings.in_markets(tx, [market])
    ids = None
    if market:
        ids = [market] if is_held else contracts_of(await venues.named(market))
    return RemoveHoldings(source=source and _source_named(source, names), market_ids=ids, side=side)


def _source_named(typed: str, names: list[str]) -> str:
    spellings = [typed]
    with suppress(MeshError):
        spellings.append(":".join(account_in(typed)))
    by_folded = {name.casefold(): name for name in names}
    for spelling in spellings:
        if name := by_folded.get(spelling.casefold()):
            return name
    there_are = f"they are {', '.join(names)}" if names else "there are none"
    raise MeshError(f'No source is called "{one_line(typed, 80)}"; {there_are}.', NOT_FOUND)

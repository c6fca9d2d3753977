"""Each forecaster's trust, from the rows of the `calls` view."""

import asyncio
from collections.abc import Iterable, Sequence
from dataclasses import asdict
from datetime import datetime
from functools import partial
from itertools import groupby
from operator import itemgetter
from typing import Any, Self

from pydantic import BaseModel

from shared.clock import now
from shared.config.settings import Settings
from shared.duel.assessment import bar_of
from shared.duel.forecaster import Forecaster, is_outside
from shared.formulas.caveats import caveat_of
from shared.scoring.events import Call
from shared.scoring.trust import Bar, Status, Trust
from shared.store import outside_forecasts, record
from shared.store.database import Transaction

Row = Sequence[Any]
WHY_NAMES_COST = (
    "Each new person or bot has a higher goal, so that trying many names proves none by luck."
)


class Standing(BaseModel):
    """A forecaster's place in the wealth test."""

    status: Status
    proven: bool
    trails_price: bool
    """Whether it has done worse than the price by more than luck explains."""
    shortfall: str | None
    wealth: float
    """What $1 has become."""
    peak: float
    bar: Bar
    bar_note: str | None
    """Why an outside forecaster's bar is its own."""
    weight: float
    counted: int
    overdue: int
    waiting: int
    open: int
    curve: list[tuple[int, float]]
    """The wealth after so many events."""
    caveat: str | None
    """A warning, for a formula that scored worse than the price on past markets."""

    @classmethod
    def of(cls, trust: Trust, forecaster: str = "") -> Self:
        caveat = caveat_of(forecaster)
        return cls(
            **asdict(trust),
            proven=trust.is_proven,
            trails_price=trust.is_worse_than_the_price,
            shortfall=trust.shortfall,
            caveat=caveat,
            bar_note=WHY_NAMES_COST if is_outside(forecaster) else None,
        )


def call_of(row: Row) -> Call:
    """Build a `Call` from a row that begins with its fields."""
    return Call(row[0], row[1], tuple(row[2].split(",")), *row[3:12])


def trust_by_forecaster(
    rows: Iterable[Row], bar: Bar, outside_names: Sequence[str], at: datetime
) -> dict[str, Trust]:
    """Fit each forecaster's trust to rows of `record.CALLS`.

    `bar` and `outside_names` are the whole record's.
    """
    trusts = {}
    for name, own in groupby(rows, itemgetter(-1)):
        # Imported here because numpy would add a tenth of a second to a newcomer's first duel.
        from shared.scoring.trust_fit import fit_trust

        its_bar = bar.for_forecaster(name, outside_names)
        trusts[name] = fit_trust(map(call_of, own), its_bar, at.timestamp())
    return trusts


async def bar_on_record(tx: Transaction, settings: Settings) -> Bar:
    return bar_of(settings).among(await record.count_forecasters(tx))


async def trust_of(tx: Transaction, forecaster: str, bar: Bar) -> Trust | None:
    """Return the trust of the forecaster with this id, if it has a call. `bar` is the record's."""
    at = now()

    async def compute() -> Trust | None:
        rows = await record.calls_of(tx, forecaster)
        names = await outside_forecasts.names_that_bet(tx)
        return (await asyncio.to_thread(trust_by_forecaster, rows, bar, names, at)).get(forecaster)

    last = await record.last_forecast_of(tx, forecaster)
    revision = bar, last, await record.wealth_revision(tx, at)
    return await tx.cached(f"trust of {forecaster}", revision, compute)


async def current_trusts(tx: Transaction, bar: Bar) -> dict[str, Trust]:
    """Return the trust of each forecaster that can earn any, by id."""
    found = {id: await trust_of(tx, id, bar) for id in await record.forecasters_that_bet(tx)}
    return {id: trust for id, trust in found.items() if trust}


async def trust_for_advice(tx: Transaction, forecaster: Forecaster, settings: Settings) -> Trust:
    """Return one forecaster's trust. Its count of open events may lag, which no advice reads."""
    return await trust_against(tx, forecaster, bar_of(settings))


async def trust_against(tx: Transaction, forecaster: Forecaster, lone_bar: Bar) -> Trust:
    """Return one forecaster's trust, given the bar that it would face with no rivals."""
    bar = lone_bar.among(await record.count_forecasters(tx))
    revision = bar, await record.wealth_revision(tx, now())
    fit = partial(trust_of, tx, forecaster.id, bar)
    return await tx.cached(f"advice of {forecaster.id}", revision, fit) or Trust(bar=bar)

"""One forecaster's record: the summary first, and then the figures behind it."""

import asyncio

from pydantic import BaseModel

from mesh.errors import NOT_FOUND, MeshError
from mesh.text import one_line
from shared.config.settings import Settings
from shared.record.forecaster_trust import Standing, bar_on_record, current_trusts
from shared.record.scoreboard import Panel, RecordScores, score_record
from shared.record.summary import ForecasterSummary, Results, summaries
from shared.record.timeline import TimelinePoint
from shared.scoring.later_price import LaterPrice
from shared.scoring.metrics import Bin
from shared.services.bets import totals_by_book
from shared.store import duel_costs, later_prices, record, stamps
from shared.store.database import Transaction
from shared.store.forecast_rows import ForecastRow, latest_of
from shared.store.paper_bets import BookTotals


class ForecasterRecord(BaseModel):
    summary: ForecasterSummary
    latest: list[ForecastRow]
    """Its last ten outcomes forecast, newest first."""
    scores: Panel
    """With its standing, if it has one."""
    calibration: dict[str, list[Bin]]
    timeline: list[TimelinePoint]
    by_category: dict[str, Panel]
    by_prompt: dict[str, Panel]
    """By the start of the hash of the judge's prompt."""
    later_prices: list[LaterPrice]
    books: dict[str, BookTotals]
    stamps: stamps.Stamping


async def record_scores(tx: Transaction) -> RecordScores:
    async def compute() -> RecordScores:
        return await asyncio.to_thread(score_record, await record.scored(tx))

    # Only a result adds a forecast to those that are scored.
    return await tx.cached("scores", await record.last_result(tx), compute)


async def _standings(tx: Transaction, settings: Settings) -> dict[str, Standing]:
    trusts = await current_trusts(tx, await bar_on_record(tx, settings))
    return {id: Standing.of(trust, id) for id, trust in trusts.items()}


async def forecaster_summaries(tx: Transaction, settings: Settings) -> list[ForecasterSummary]:
    """Summarise each forecaster with a live forecast, the nearest to proven first."""
    scores, standings = await record_scores(tx), await _standings(tx, settings)
    spent = await duel_costs.by_forecaster(tx)

    def results(id: str, forecasts: int) -> Results:
        panel = scores.of(id).panel
        briers = [panel.scores[each].brier for each in ("final", "price") if panel.n] or [0, 0]
        paid = spent.get(id, duel_costs.Spent(0, 0))
        return Results(id, forecasts, standings.get(id), panel.n, briers[0], briers[1], paid)

    return summaries(results(*each) for each in (await record.forecasts_made(tx)).items())


def named(every: list[ForecasterSummary], typed: str) -> ForecasterSummary:
    """Return the forecaster with this id or name, or the only one whose name contains it."""
    words = typed.strip().casefold()
    ways = (
        (each for each in every if words in (each.forecaster.casefold(), each.name.casefold())),
        (each for each in every if each.name.casefold().startswith(f"{words} (")),
        (each for each in every if words in each.name.casefold()),
    )
    match next(filter(None, map(list, ways)), []):
        case [only]:
            return only
        case []:
            raise MeshError(
                f'No forecaster on the record is named "{one_line(typed, 80)}".', NOT_FOUND
            )
        case several:
            names = " or ".join(f'"{each.name}"' for each in several[:5])
            raise MeshError(f"That fits several forecasters; say {names}.", NOT_FOUND)


async def forecaster_record(
    tx: Transaction, settings: Settings, summary: ForecasterSummary
) -> ForecasterRecord:
    id, scores = summary.forecaster, await record_scores(tx)
    own, standing = scores.of(id), (await _standings(tx, settings)).get(id)
    prompts = ((key.rpartition(" "), panel) for key, panel in scores.by_prompt.items())
    return ForecasterRecord(
        summary=summary,
        latest=await latest_of(tx, id),
        scores=own.panel.model_copy(update={"trust": standing}),
        calibration=own.calibration,
        timeline=own.timeline,
        by_category=own.by_category,
        by_prompt={hash: panel for (owner, _, hash), panel in prompts if owner == id},
        later_prices=[each for each in await later_prices.of_forecasters(tx) if each.id == id],
        books=await totals_by_book(tx, id),
        stamps=await stamps.stamping(tx, is_on=bool(settings.mesh_timestamp_urls), forecaster=id),
    )

"""Asking for a backtest. Each duel's id is fixed by its content, so a rerun pays for none twice."""

import asyncio
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date
from pathlib import Path

from pydantic import Field

from mesh.envelope import derived_id
from mesh.errors import BAD_REQUEST, MeshError
from mesh.text import one_line
from shared.config.settings import Settings
from shared.duel.lineup import ROLES, Lineup
from shared.duel.options import DuelOptions, DuelSetup
from shared.duel.prompts import prompts_of
from shared.protocol.jobs import BacktestSpec
from shared.services.duels.costs import LikelyCost, likely_cost
from shared.services.jobs.backtests.rows import Dataset, Row, parse_dataset
from shared.services.jobs.control import JobPlan
from shared.store import duels
from shared.store.database import Database


@dataclass(frozen=True)
class Backtest:
    spec: BacktestSpec
    rows: dict[str, Row]
    """The rows, by duel id."""
    skipped: list[str]

    @property
    def plan(self) -> JobPlan:
        results = ((id, row.happened, row.resolved_at) for id, row in self.rows.items())
        return JobPlan(self.spec, self.spec.setup.models, self.rows, derived_id(*results))

    async def unjudged(self, database: Database) -> list[Row]:
        async with database.reading() as tx:
            judged = await duels.probabilities(tx, self.rows)
        return [row for duel_id, row in self.rows.items() if duel_id not in judged]


class BacktestOptions(DuelOptions):
    limit: int | None = Field(
        None, ge=1, description="The most rows; those after the cut-off first."
    )
    cutoff: date | None = Field(None, strict=False, description="When the model's training ended.")
    at_once: int = Field(32, ge=1, le=150)

    def of(self, source: str, dataset: Dataset, settings: Settings) -> Backtest:
        setup = self.settled(settings).pinned(settings)
        cutoff = self.cutoff or _known_cutoff(setup.lineup, settings)
        rows = sorted(dataset.rows, key=lambda row: row.may_be_remembered(cutoff))[: self.limit]
        prompts = [prompt.sha256 for role in ROLES for prompt in prompts_of(role)]
        recipe = (setup.model_dump_json(), *prompts)
        return Backtest(
            BacktestSpec(source=one_line(source), setup=setup, cutoff=cutoff, at_once=self.at_once),
            {f"bt-{derived_id(row.market.model_dump_json(), *recipe)}": row for row in rows},
            dataset.skipped,
        )


class BacktestOrder(BacktestOptions):
    """An order for a backtest, with the file's text. Only a command may name a file to read."""

    text: str = Field(description="A CSV, or JSON Lines.")
    name: str = Field("rows.csv", max_length=200, description="Its ending says which.")

    async def backtest(self, settings: Settings) -> Backtest:
        text = self.text.removeprefix("\N{BYTE ORDER MARK}")
        try:
            dataset = await asyncio.to_thread(parse_dataset, Path(self.name), text)
        except MeshError as error:
            raise MeshError(str(error), BAD_REQUEST) from None
        return self.of(self.name, dataset, settings)


def _known_cutoff(lineup: Lineup, settings: Settings) -> date | None:
    """Return the latest cut-off among the roles, since any could give the answer away."""
    cutoffs = [settings.mesh_cutoffs.get(model) for model in lineup.by_role.values()]
    return None if None in cutoffs else max(filter(None, cutoffs))


def estimate(rows: Sequence[Row], setup: DuelSetup, settings: Settings) -> LikelyCost:
    """Estimate the cost of all the rows, from the one of median length."""
    markets = sorted((row.market for row in rows), key=lambda each: len(each.question + each.rules))
    return likely_cost(setup, settings, markets[len(markets) // 2]).times(len(rows))

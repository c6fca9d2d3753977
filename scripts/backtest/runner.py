"""Running a backtest's duels. Each id is fixed by its content, so a rerun pays for none twice."""

import asyncio
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass

from mesh.envelope import derived_id
from mesh.errors import MeshError
from scripts.backtest.rows import Row
from shared.commands import Operator
from shared.config.settings import Settings
from shared.duel.lineup import models_in
from shared.llm.prices import cost_micro_usd
from shared.llm.prompt import Prompt
from shared.protocol.budget import Usage
from shared.protocol.duel import Lineup, StartDuel
from shared.store import duels
from shared.store.database import Database

_POLL_S = 0.05
_FAILURES_IN_A_ROW = 3
_CHARS_PER_TOKEN, _TOKENS_PER_TURN = 4, 300


@dataclass(frozen=True)
class Plan:
    lineup: Lineup
    turns: int
    rows: dict[str, Row]
    """By duel id."""

    @classmethod
    def of(cls, rows: Sequence[Row], lineup: Lineup, turns: int) -> "Plan":
        prompts = [Prompt.of(f"agents.{role}").sha256 for role in Lineup.model_fields]
        recipe = (lineup.model_dump_json(), turns, *prompts)
        ids = (f"bt-{derived_id(row.market.model_dump_json(), *recipe)}" for row in rows)
        return cls(lineup, turns, dict(zip(ids, rows, strict=True)))

    def estimate(self, duel_ids: Sequence[str], settings: Settings) -> tuple[int, int | None]:
        """Rough tokens and micro-dollars. The dollars are None if any model is unpriced."""
        markets = [self.rows[id].market for id in duel_ids]
        text = sum(len(market.question) + len(market.rules) for market in markets) // max(
            len(markets), 1
        )
        tokens, costs = 0, []
        for role, model in models_in(self.lineup).items():
            calls = {"bull": (self.turns + 1) // 2, "bear": self.turns // 2, "judge": 1}[role]
            heard = _TOKENS_PER_TURN * self.turns // (1 if role == "judge" else 3)
            read = (len(Prompt.of(f"agents.{role}").text) + text + 500) // _CHARS_PER_TOKEN + heard
            cost = cost_micro_usd(
                str(model),
                Usage(input_tokens=read, output_tokens=_TOKENS_PER_TURN),
                settings.mesh_prices,
            )
            tokens += calls * len(markets) * (read + _TOKENS_PER_TURN)
            costs.append(cost and calls * len(markets) * cost)
        return tokens, None if None in costs else sum(filter(None, costs))


@dataclass
class Runner:
    plan: Plan
    database: Database
    operator: Operator
    at_once: int
    patience_s: float

    async def run(self, waiting: list[str], advance: Callable[[int], None]) -> str | None:
        """Returns why it stopped early, if it did. The first duel runs alone, to try the set-up."""
        waiting, running = waiting[::-1], set[str]()
        done = in_a_row = 0
        reason, heard_at = None, time.monotonic()
        try:
            while running or (waiting and not reason):
                room = 0 if reason else (self.at_once if done else 1) - len(running)
                starting = [waiting.pop() for _ in range(min(room, len(waiting)))]
                running.update(starting)
                await self._start(starting)
                await asyncio.sleep(_POLL_S)
                for duel_id, error in (await self._ended(running)).items():
                    running.discard(duel_id)
                    done, in_a_row = (done, in_a_row + 1) if error else (done + 1, 0)
                    heard_at = time.monotonic()
                    if in_a_row >= _FAILURES_IN_A_ROW:
                        reason = reason or error
                advance(done)
                if time.monotonic() - heard_at > self.patience_s:
                    return "The mesh has stopped making progress; see `mesh status`."
        finally:
            # Left running on a mesh that stays up, they would go on spending.
            with suppress(MeshError):
                hasty = Operator(self.operator.node, timeout_s=3)
                await asyncio.gather(*map(hasty.cancel_duel, running), return_exceptions=True)
        return reason

    async def _start(self, duel_ids: list[str]) -> None:
        plan = self.plan
        async with self.database.reading() as tx:
            begun = await duels.statuses(tx, duel_ids)
        await asyncio.gather(
            *(
                self.operator.resume_duel(id, plan.lineup)
                if id in begun
                else self.operator.start_duel(
                    StartDuel(
                        duel_id=id,
                        market=plan.rows[id].market,
                        turns=plan.turns,
                        models=plan.lineup,
                    )
                )
                for id in duel_ids
            )
        )

    async def _ended(self, running: set[str]) -> dict[str, str | None]:
        async with self.database.reading() as tx:
            ended: dict[str, str | None] = {}
            for duel_id, status in (await duels.statuses(tx, running)).items():
                if status == "done":
                    ended[duel_id] = None
                elif status != "running" and (duel := await duels.get(tx, duel_id)):
                    ended[duel_id] = duel.error or "A duel was cancelled."
            return ended

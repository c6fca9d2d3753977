"""A backtest's duels. Each id is fixed by its content, so a rerun pays for none twice."""

from collections.abc import Sequence
from dataclasses import dataclass

from mesh.envelope import derived_id
from scripts.backtest.rows import Row
from shared.config.settings import Research, Settings
from shared.duel.lineup import Lineup, models_in
from shared.llm.prices import cost_micro_usd
from shared.llm.prompt import Prompt
from shared.llm.usage import Usage
from shared.protocol.duel import StartDuel

_CHARS_PER_TOKEN, _TOKENS_PER_TURN = 4, 300


@dataclass(frozen=True)
class Plan:
    lineup: Lineup
    turns: int
    research: Research
    rows: dict[str, Row]
    """By duel id."""

    @classmethod
    def of(cls, rows: Sequence[Row], lineup: Lineup, turns: int, research: Research) -> "Plan":
        prompts = [Prompt.of(f"agents.{role}").sha256 for role in Lineup.model_fields]
        recipe = (lineup.model_dump_json(), turns, research, *prompts)
        ids = (f"bt-{derived_id(row.market.model_dump_json(), *recipe)}" for row in rows)
        return cls(lineup, turns, research, dict(zip(ids, rows, strict=True)))

    def estimate(self, duel_ids: Sequence[str], settings: Settings) -> tuple[int, int | None]:
        """Rough tokens and micro-dollars. The dollars are None if any model is unpriced.

        Evidence in every prompt, and the fact-checker's call, are taken to double it.
        """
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
        if self.research == "on":
            tokens, costs = tokens * 2, [cost and cost * 2 for cost in costs]
        return tokens, None if None in costs else sum(filter(None, costs))

    async def request_for(self, duel_id: str) -> StartDuel:
        return StartDuel(
            duel_id=duel_id,
            market=self.rows[duel_id].market,
            turns=self.turns,
            models=self.lineup,
            research=self.research,
        )

"""What a duel is likely to cost, before it runs. docs/duels.md gives the method."""

import json
from collections import Counter
from decimal import Decimal
from itertools import groupby
from typing import Self, get_args

from pydantic import BaseModel

from mesh.runtime_folder import SupervisorState
from shared.config.settings import DuelDepth, Settings
from shared.duel.depths import judges_at
from shared.duel.lineup import JUDGE_ROLES, describe_lineup
from shared.duel.options import DuelOptions, DuelSetup
from shared.llm.prices import ASSUMED_PRICE, cost_at, cost_micro_usd
from shared.llm.prompt import Prompt
from shared.llm.providers import BASELINE, Endpoint, ModelRef, endpoints
from shared.llm.usage import Usage
from shared.markets.market import Market
from shared.money import Amount, from_micro_usd
from shared.services.duels.plan import Plan
from shared.specialists.declaration import built_in
from shared.specialists.research import BILLED_ENGINES, likely_calls

_CENT = Decimal("0.01")
_CHARS_PER_TOKEN = 3.5
_USUAL_MARKET_CHARS = 1500
_FRAME_TOKENS, _ANSWER_TOKENS = 400, 600


class LikelyCost(BaseModel):
    depth: DuelDepth
    steps: str
    model_calls: int
    web_searches: int
    tokens: int
    cost_usd: Amount | None
    """Null if a model of your own has no price."""
    is_price_assumed: bool
    """Whether a hosted model with no known price was counted at the budget's high guess."""

    def times(self, duels: int) -> Self:
        counts = {
            name: getattr(self, name)
            for name in ("model_calls", "web_searches", "tokens", "cost_usd")
        }
        return self.model_copy(update={name: one and one * duels for name, one in counts.items()})

    def in_words(self) -> str:
        if not self.model_calls:
            return "nothing"
        if self.cost_usd is None:
            return f"about {self.tokens:,} tokens, unpriced"
        caveat = ", at an assumed price" if self.is_price_assumed else ""
        return f"about ${max(self.cost_usd, _CENT):,.2f}{caveat}"


class DepthCosts(BaseModel):
    """Each depth's likely cost, for a market with rules of the usual length."""

    default: DuelDepth
    models: str
    depths: list[LikelyCost]
    suggested_models: list[str]
    """Those in use, and the default of each provider that is set up. Any other can be named."""


def effective_setup(
    setup: DuelSetup, settings: Settings, mesh: SupervisorState | None
) -> DuelSetup:
    """Fill in what a set-up leaves open with the running mesh's choices."""
    facts = mesh.facts if mesh else {}
    theirs = {"depth": facts.get("depth"), "models": json.loads(facts.get("lineup", "null"))}
    left_open = {name: value for name, value in theirs.items() if getattr(setup, name) is None}
    return DuelSetup.model_validate(dict(setup) | left_open).pinned(settings)


def depth_costs(
    options: DuelOptions, settings: Settings, mesh: SupervisorState | None = None
) -> DepthCosts:
    def at(depth: DuelDepth | None) -> DuelSetup:
        unused = {f"{role}_model": None for role in JUDGE_ROLES[judges_at(depth) if depth else 1 :]}
        asked = options.model_copy(update={"depth": depth, **unused})
        return effective_setup(asked.settled(settings), settings, mesh)

    lineup = at("deep").lineup
    set_up = (each.provider.id for each in endpoints(settings) if each.is_set_up)
    defaults = (str(ModelRef.parse(provider)) for provider in set_up)
    return DepthCosts(
        default=at(None).depth or settings.depth,
        models=describe_lineup(lineup),
        depths=[likely_cost(at(depth), settings) for depth in get_args(DuelDepth)],
        suggested_models=list(dict.fromkeys([*lineup.by_role.values(), *defaults, BASELINE])),
    )


def likely_cost(setup: DuelSetup, settings: Settings, market: Market | None = None) -> LikelyCost:
    """Estimate a duel's cost. The review is counted, though it may be skipped; retries are not."""
    depth = setup.depth or settings.depth
    specialists = {name: each.declaration for name, each in built_in().items()}
    plan = Plan.new(depth, setup.lineup, setup.turns, market.venue if market else None, specialists)
    calls = _calls(plan, settings, market) if plan.conditions.has_model else []
    first, *rest = (step.label for step in plan.steps)
    micro_usd, unpriced = 0, Counter[bool]()
    for model, usage in calls:
        cost = cost_micro_usd(model, usage, settings.mesh_prices)
        if cost is None:
            ref = ModelRef.parse(model)
            is_hosted = Endpoint.of(ref.provider, settings).is_hosted(ref)
            unpriced[is_hosted] += 1
            cost = cost_at(ASSUMED_PRICE, usage) if is_hosted else 0
        micro_usd += cost
    return LikelyCost(
        depth=depth,
        steps=", ".join([first, *(label[0].lower() + label[1:] for label in rest)]) + ".",
        model_calls=sum(model not in BILLED_ENGINES for model, _ in calls),
        web_searches=sum(usage.web_searches for _, usage in calls),
        tokens=sum(usage.input_tokens + usage.output_tokens for _, usage in calls),
        cost_usd=None if unpriced[False] and not micro_usd else from_micro_usd(micro_usd),
        is_price_assumed=bool(unpriced[True]),
    )


def _calls(plan: Plan, settings: Settings, market: Market | None) -> list[tuple[str, Usage]]:
    """Return the calls that a plan is likely to make. Each reads what earlier ones added."""
    chars = len(market.question + market.rules) if market else _USUAL_MARKET_CHARS
    calls: list[tuple[str, Usage]] = []
    known, has_evidence = _FRAME_TOKENS, False
    for stage in plan.stages:
        tasks = sorted((task for step in stage for task in plan.tasks(step)), key=lambda t: t.wave)
        for _, side_by_side in groupby(tasks, lambda task: task.wave):
            read = known
            for task in side_by_side:
                cost = task.step.cost
                if cost.needs_evidence and not has_evidence:
                    continue
                if cost.searches:
                    calls += likely_calls(settings, task.model, cost.searches)
                    has_evidence = True
                if cost.prompt:
                    prompt = Prompt.of(f"agents.{task.agent}", cost.prompt)
                    tokens = round((len(prompt.text) + chars) / _CHARS_PER_TOKEN)
                    tokens += read + cost.reads_tokens
                    calls.append(
                        (task.model, Usage(input_tokens=tokens, output_tokens=_ANSWER_TOKENS))
                    )
                known += cost.adds_tokens
    return calls

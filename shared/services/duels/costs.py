"""What a duel is likely to cost, before it runs.

A call's input is its real prompt and the market's text, plus an allowance for the evidence and
turns that earlier steps added. Its output is an allowance for the answer and for thinking. No
discount for caching is counted. `benchmarks/tokens.py` checks it against a scripted duel.
"""

import asyncio
import json
from collections import Counter
from decimal import Decimal
from itertools import groupby
from statistics import median
from typing import Self, get_args

from pydantic import BaseModel

from mesh.runtime_folder import SupervisorState
from shared.config.settings import DuelDepth, Settings
from shared.duel.depths import NoteStep, ReviewStep, VerdictStep, judges_at
from shared.duel.lineup import JUDGE_ROLES, describe_lineup
from shared.duel.options import DuelOptions, DuelSetup
from shared.duel.prompts import as_sent
from shared.llm.effort import effort_for, thinks
from shared.llm.prices import ASSUMED_PRICE, cost_at, cost_micro_usd
from shared.llm.prompt import Prompt
from shared.llm.providers import BASELINE, Endpoint, ModelRef, endpoints
from shared.llm.usage import Usage
from shared.markets.market import Market
from shared.money import Amount, from_micro_usd
from shared.services.duels.plan import Plan, Task
from shared.specialists.declaration import built_in
from shared.specialists.research import BILLED_ENGINES, likely_calls, worst_calls
from shared.store import model_calls
from shared.store.database import Database

_ALWAYS_A_PASS = (
    "A {} duel always answers Pass until its model is proven, by beating the price over time. "
    "Its forecast is still scored."
)
_CENT = Decimal("0.01")
_CHARS_PER_TOKEN = 3.5
_USUAL_MARKET_CHARS = 1500
_FRAME_TOKENS, _ANSWER_TOKENS = 400, 600
_THINKING_TOKENS = {"low": 300, "medium": 1000, "high": 2000, "xhigh": 4000, "max": 6000}
"""An allowance for each effort. No provider publishes a figure."""
_LONGEST = 4
"""How many times its usual length a step's turns or evidence can be."""
_FEWEST_OWN, _MOST_OWN = 5, 21


class LikelyCost(BaseModel):
    depth: DuelDepth
    steps: str
    caveat: str | None
    """What its answer cannot be, if it leaves out a step that advice needs."""
    model_calls: int
    web_searches: int
    tokens: int
    cost_usd: Amount | None
    """Null if a model of your own has no price."""
    is_price_assumed: bool
    """Whether a hosted model with no known price was counted at the budget's high guess."""
    worst_usd: Amount | None
    """If every search that is allowed is made and every answer fills its limit, with no retry."""
    own_median_usd: Amount | None = None
    """What this forecaster's latest duels did cost. Null until it has had five."""

    def times(self, duels: int) -> Self:
        counts = {
            name: getattr(self, name)
            for name in ("model_calls", "web_searches", "tokens", "cost_usd", "worst_usd")
        }
        return self.model_copy(update={name: one and one * duels for name, one in counts.items()})

    def in_words(self) -> str:
        if not self.model_calls:
            return "nothing"
        if self.own_median_usd is not None:
            return f"about ${max(self.own_median_usd, _CENT):,.2f}, your median"
        if self.cost_usd is None:
            return f"about {self.tokens:,} tokens, unpriced"
        caveat = ", at an assumed price" if self.is_price_assumed else ""
        return f"about ${max(self.cost_usd, _CENT):,.2f}{caveat}"

    def with_worst_case(self) -> str:
        worst = f" (at worst about ${max(self.worst_usd, _CENT):,.2f})" if self.worst_usd else ""
        return self.in_words() + worst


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
        return _setup_at(depth, options, settings, mesh)

    lineup = at("deep").lineup
    set_up = (each.provider.id for each in endpoints(settings) if each.is_set_up)
    defaults = (str(ModelRef.parse(provider)) for provider in set_up)
    return DepthCosts(
        default=at(None).depth or settings.depth,
        models=describe_lineup(lineup),
        depths=[likely_cost(at(depth), settings) for depth in get_args(DuelDepth)],
        suggested_models=list(dict.fromkeys([*lineup.by_role.values(), *defaults, BASELINE])),
    )


async def own_depth_costs(
    database: Database,
    options: DuelOptions,
    settings: Settings,
    mesh: SupervisorState | None = None,
) -> DepthCosts:
    """Return `depth_costs`, with the user's own median at each depth that has one."""
    costs = await asyncio.to_thread(depth_costs, options, settings, mesh)
    costs.depths = [
        await with_own_median(database, each, _setup_at(each.depth, options, settings, mesh))
        for each in costs.depths
    ]
    return costs


async def with_own_median(database: Database, cost: LikelyCost, setup: DuelSetup) -> LikelyCost:
    async with database.reading() as tx:
        lineup = setup.lineup.at(cost.depth)
        spent = await model_calls.spent_by_like_duels(
            tx, cost.depth, lineup, setup.turns, _MOST_OWN
        )
    paid = [each.cost_usd for each in spent if each.calls and each.cost_usd is not None]
    own = round(median(paid), 6) if len(paid) >= _FEWEST_OWN else None
    return cost.model_copy(update={"own_median_usd": own})


def likely_cost(setup: DuelSetup, settings: Settings, market: Market | None = None) -> LikelyCost:
    """Estimate a duel's cost. Thinking and the review are counted, and retries are not."""
    depth = setup.depth or settings.depth
    specialists = {name: each.declaration for name, each in built_in().items()}
    plan = Plan.new(depth, setup.lineup, setup.turns, market.venue if market else None, specialists)
    calls = planned_calls(plan, settings, market)
    first, *rest = (step.label for step in plan.steps)
    cost_usd, is_price_assumed = _priced(calls, settings)
    return LikelyCost(
        depth=depth,
        steps=", ".join([first, *(label[0].lower() + label[1:] for label in rest)]) + ".",
        caveat=_ALWAYS_A_PASS.format(depth)
        if plan.conditions.has_model and not plan.has_review
        else None,
        model_calls=sum(model not in BILLED_ENGINES for model, _ in calls),
        web_searches=sum(usage.web_searches for _, usage in calls),
        tokens=sum(usage.input_tokens + usage.output_tokens for _, usage in calls),
        cost_usd=cost_usd,
        is_price_assumed=is_price_assumed,
        worst_usd=_priced(planned_calls(plan, settings, market, at_worst=True), settings)[0],
    )


def planned_calls(
    plan: Plan, settings: Settings, market: Market | None, *, at_worst: bool = False
) -> list[tuple[str, Usage]]:
    """Return the model and usage of each call of a plan. Each reads what earlier ones added."""
    chars = len(market.question + market.rules) if market else _USUAL_MARKET_CHARS
    is_event = bool(market and len(market.outcomes) > 2)
    calls: list[tuple[str, Usage]] = []
    known, has_evidence = _FRAME_TOKENS, False
    for stage in plan.stages if plan.conditions.has_model else ():
        tasks = sorted((task for step in stage for task in plan.tasks(step)), key=lambda t: t.wave)
        for _, side_by_side in groupby(tasks, lambda task: task.wave):
            read = known
            for task in side_by_side:
                cost = task.step.cost
                if cost.needs_evidence and not has_evidence:
                    continue
                if cost.searches:
                    calls += _search_calls(task, settings, at_worst)
                    has_evidence = True
                if cost.prompt:
                    prompt = as_sent(
                        Prompt.of(f"agents.{task.agent}", cost.prompt), is_event=is_event
                    )
                    tokens = round((len(prompt.text) + chars) / _CHARS_PER_TOKEN)
                    tokens += read + cost.reads_tokens
                    most = settings.mesh_max_output_tokens
                    written = most if at_worst else min(_written(task, settings), most)
                    calls.append((task.model, Usage(input_tokens=tokens, output_tokens=written)))
                known += cost.adds_tokens * (_LONGEST if at_worst else 1)
    return calls


def _setup_at(
    depth: DuelDepth | None, options: DuelOptions, settings: Settings, mesh: SupervisorState | None
) -> DuelSetup:
    unused = {f"{role}_model": None for role in JUDGE_ROLES[judges_at(depth) if depth else 1 :]}
    asked = options.model_copy(update={"depth": depth, **unused})
    return effective_setup(asked.settled(settings), settings, mesh)


def _search_calls(task: Task, settings: Settings, at_worst: bool) -> list[tuple[str, Usage]]:
    step = task.step
    allowance = step.allowance if isinstance(step, NoteStep) else 0
    if at_worst:
        return worst_calls(settings, task.model, allowance)
    return likely_calls(settings, task.model, step.cost.searches, is_follow_up=bool(allowance))


def _written(task: Task, settings: Settings) -> int:
    """Return the tokens that a call is likely to write, with its thinking."""
    model, thinks_hard = ModelRef.parse(task.model), isinstance(task.step, VerdictStep | ReviewStep)
    effort = effort_for(model, settings, thinks_hard=thinks_hard)
    return _ANSWER_TOKENS + thinks(model, effort) * _THINKING_TOKENS[effort or "high"]


def _priced(calls: list[tuple[str, Usage]], settings: Settings) -> tuple[Decimal | None, bool]:
    """Return the calls' cost, or None if none has a price, and whether any price was assumed."""
    micro_usd, unpriced = 0, Counter[bool]()
    for model, usage in calls:
        cost = cost_micro_usd(model, usage, settings.mesh_prices)
        if cost is None:
            ref = ModelRef.parse(model)
            is_hosted = Endpoint.of(ref.provider, settings).is_hosted(ref)
            unpriced[is_hosted] += 1
            cost = cost_at(ASSUMED_PRICE, usage) if is_hosted else 0
        micro_usd += cost
    is_unpriced = unpriced[False] and not micro_usd
    return None if is_unpriced else from_micro_usd(micro_usd), bool(unpriced[True])

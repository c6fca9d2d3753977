"""Asking for the autopilot."""

from datetime import timedelta
from decimal import ROUND_FLOOR, Decimal
from typing import Annotated, Self, cast

from pydantic import Field

from mesh.errors import BAD_REQUEST, MeshError
from mesh.runtime_folder import SupervisorState
from mesh.text import one_line
from shared.config.settings import Settings
from shared.duel.forecaster import display_name
from shared.duel.lineup import BASELINE_LINEUP
from shared.duel.options import DuelOptions, DuelSetup
from shared.markets.venues import venue_named, venues_for_money
from shared.money import MICRO, dollars
from shared.protocol.jobs import (
    AUTOPILOT,
    AUTOPILOT_CHANGED,
    DAY_S,
    AutopilotSpec,
    DailyBudget,
    Entrant,
    ScanFilters,
)
from shared.services.commands import Operator
from shared.services.duels.costs import LikelyCost, effective_setup, likely_cost
from shared.services.jobs.autopilot.forecasters import MOST_FORECASTERS, league_setups
from shared.services.jobs.control import JobPlan, start_job
from shared.store import autopilot
from shared.store.database import Database


class AutopilotOrder(DuelOptions):
    """An order to switch the autopilot on. What is left out stays as it last was."""

    budget_usd: Decimal | None = Field(
        None, ge=0, le=10**8, strict=False, description="A day. Half the mesh's cap, if null."
    )
    budget_tokens: int | None = Field(
        None, ge=0, le=10**12, description="The same, for an unpriced model."
    )
    venues: list[str] = Field(
        [], max_length=20, description="Those that trade for money, if none is named."
    )
    category: str | None = Field(None, max_length=100, description="Part of a category or tag.")
    min_liquidity_usd: Decimal = Field(Decimal(1000), ge=0, le=10**8, strict=False)
    closes_within_s: float = Field(14 * DAY_S, gt=0, le=10**10)
    forecasters: list[DuelOptions] = Field(
        [],
        max_length=MOST_FORECASTERS,
        description="A league, run on the same markets. This order's models and depth fill in "
        "what each leaves out. A later order that names a model and no league ends it.",
    )
    formulas: bool = Field(
        False, description="Run the free formulas beside a model. With no model they always run."
    )
    keep_paying: list[Annotated[str, Field(max_length=1000)]] = Field(
        [],
        max_length=MOST_FORECASTERS,
        description="Forecasters to go on with, even if they are found worse than the price. "
        "They are added to those named before; an empty list takes them all back.",
    )
    reset: bool = Field(False, exclude=True, description="Forget the options given before.")

    async def plan(
        self, database: Database, settings: Settings, mesh: SupervisorState | None
    ) -> JobPlan:
        async with database.reading() as tx:
            earlier = await autopilot.spec(tx)
        spec = self.spec(settings, mesh, earlier)
        spec.replaces = earlier.order if earlier else {}
        first = next((each.setup.models for each in spec.forecasters), BASELINE_LINEUP)
        return JobPlan(spec, first, job_id=AUTOPILOT)

    async def start(
        self,
        plan: JobPlan,
        operator: Operator,
        database: Database,
        settings: Settings,
        mesh: SupervisorState | None,
    ) -> None:
        """Start this order's plan. If another order got in first, apply this one on top of it."""
        while True:
            try:
                await start_job(operator, database, plan)
                return
            except MeshError as error:
                if error.code != AUTOPILOT_CHANGED:
                    raise
            stale, plan = plan, await self.plan(database, settings, mesh)
            _require_no_raise(cast(AutopilotSpec, stale.spec), cast(AutopilotSpec, plan.spec))

    def spec(
        self, settings: Settings, mesh: SupervisorState | None, earlier: AutopilotSpec | None = None
    ) -> AutopilotSpec:
        """Return the autopilot's terms, with this order's options over the earlier ones."""
        spec = self._over(earlier)._settled(settings, mesh)
        kept = [_entrant_named(name, spec).id for name in self.keep_paying]
        if earlier and not self.reset and (kept or "keep_paying" not in self.model_fields_set):
            kept += [each.id for each in earlier.forecasters if each.keep_paying]
        for each in spec.forecasters:
            each.keep_paying = each.id in kept
        if "keep_paying" in spec.order:
            spec.order["keep_paying"] = [each.id for each in spec.forecasters if each.keep_paying]
        return spec

    def _settled(self, settings: Settings, mesh: SupervisorState | None) -> AutopilotSpec:
        budget = self._budget(daily_cap(settings, mesh))
        setups = league_setups(self.forecasters, self, settings, mesh) or [
            effective_setup(self.settled(settings), settings, mesh)
        ]
        paid = [each for each in setups if each.lineup != BASELINE_LINEUP]
        if not (paid or settings.mesh_formulas):
            raise MeshError(
                "With no model and no formula (MESH_FORMULAS), the autopilot has nothing to run.",
                BAD_REQUEST,
            )
        if self.formulas and not settings.mesh_formulas:
            raise MeshError(
                "MESH_FORMULAS allows no formula; name one there, or run without formulas.",
                BAD_REQUEST,
                hint="--no-formulas leaves them out.",
            )
        return AutopilotSpec(
            filters=ScanFilters(
                venues=sorted(set(map(venue_named, self.venues or venues_for_money(settings)))),
                category=self.category or None,
                min_liquidity_usd=self.min_liquidity_usd,
                closes_within=timedelta(seconds=self.closes_within_s),
            ),
            forecasters=_share_budget(budget, paid, settings),
            budget=budget,
            formulas=self.formulas,
            order=self.model_dump(mode="json", exclude_unset=True),
        )

    def _over(self, earlier: AutopilotSpec | None) -> Self:
        given = self.model_dump(mode="json", exclude_unset=True)
        kept = dict(earlier.order) if earlier and not self.reset else {}
        if self.named_models:
            kept.pop("forecasters", None)
        return self.model_validate(kept | given)

    def _budget(self, cap: DailyBudget) -> DailyBudget:
        usd = cap.usd / 2 if self.budget_usd is None else self.budget_usd
        tokens = cap.tokens // 2 if self.budget_tokens is None else self.budget_tokens
        if usd > cap.usd:
            asked, most, unit = dollars(usd), dollars(cap.usd), "USD"
        elif tokens > cap.tokens:
            asked, most, unit = f"{tokens:,} tokens", f"{cap.tokens:,}", "TOKENS"
        else:
            return DailyBudget(usd=usd, tokens=tokens)
        raise MeshError(
            f"A budget of {asked} a day is over the daily cap of {most}; lower it, or raise "
            f"MESH_DAILY_BUDGET_{unit} in .env.local and restart Oddsmesh.",
            BAD_REQUEST,
        )


def _require_no_raise(stale: AutopilotSpec, fresh: AutopilotSpec) -> None:
    """Refuse to raise a budget that another order set after this one was given."""
    seen, rival = (AutopilotOrder.model_validate(each.replaces) for each in (stale, fresh))
    for was, theirs, ours in (
        (seen.budget_usd, rival.budget_usd, fresh.budget.usd),
        (seen.budget_tokens, rival.budget_tokens, fresh.budget.tokens),
    ):
        if theirs is not None and theirs != was and theirs < ours:
            raise MeshError(
                "Another order set a lower budget at the same moment, and it stands. Give yours "
                "again if you mean to raise it.",
                AUTOPILOT_CHANGED,
            )


def _entrant_named(name: str, spec: AutopilotSpec) -> Entrant:
    for each in spec.forecasters:
        if name in (each.id, display_name(each.id)):
            return each
    known = ", ".join(f'"{display_name(each.id)}"' for each in spec.forecasters) or "none"
    raise MeshError(
        f'The autopilot has no forecaster "{one_line(name, 100)}" to keep paying; it has {known}.',
        BAD_REQUEST,
    )


def daily_cap(settings: Settings, mesh: SupervisorState | None) -> DailyBudget:
    """Return the daily cap of the running mesh, or else that of the settings."""
    usd, tokens = (
        mesh.facts[name] if mesh else getattr(settings, name)
        for name in ("mesh_daily_budget_usd", "mesh_daily_budget_tokens")
    )
    return DailyBudget.model_validate({"usd": usd, "tokens": tokens})


def likely_need(costs: list[LikelyCost]) -> tuple[Decimal, int]:
    """Return the total dollars, and the total tokens of unpriced models."""
    usd = sum((cost.cost_usd for cost in costs if cost.cost_usd), Decimal(0))
    return usd, sum(cost.tokens for cost in costs if cost.cost_usd is None)


def _share_budget(
    budget: DailyBudget, setups: list[DuelSetup], settings: Settings
) -> list[Entrant]:
    """Share a budget by likely cost, so that each forecaster affords about the same events."""
    costs = [likely_cost(setup, settings) for setup in setups]
    usd, tokens = likely_need(costs)
    if usd > budget.usd or tokens > budget.tokens:
        need = dollars(round(usd, 2)) if usd > budget.usd else f"{tokens:,} tokens"
        raise MeshError(
            f"One event takes about {need}, which is more than the day's budget; raise it, or "
            "choose a cheaper model or depth.",
            BAD_REQUEST,
        )
    return [
        Entrant(
            setup=setup,
            budget=DailyBudget(
                usd=(budget.usd * cost.cost_usd / usd).quantize(MICRO, ROUND_FLOOR)
                if cost.cost_usd
                else budget.usd,
                tokens=budget.tokens * cost.tokens // tokens
                if cost.cost_usd is None
                else budget.tokens,
            ),
        )
        for setup, cost in zip(setups, costs, strict=True)
    ]

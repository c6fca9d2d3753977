"""Which stakes the operator's limits allow. Every candidate, whatever its source, passes here."""

import math
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, replace
from decimal import Decimal
from typing import Self

from agents.planner.choosing.prices import Quote
from shared.collider.board import Wager
from shared.collider.doctrine import RiskMode
from shared.collider.eligibility import AssetPlan, Reason
from shared.collider.settings import PlannerSettings
from shared.collider.units import E8, USDC, from_e8

_LEAST_USDC_PRICE = 90
"""USD e8 for a base unit: $0.90 for a whole USDC of 6 decimals, whatever a node says it has."""


def usd_targets(
    least: Decimal | None,
    most: Decimal | None,
    cap: Decimal | None,
    game_min: Decimal,
    mode: RiskMode,
    room: Decimal | None = None,
) -> tuple[list[Decimal], list[Reason]]:
    """Return the sizes to try, from `least` to `most`.

    The range ends sooner at `cap`, the hard limit on one throw, or at the `room` that other limits
    leave. If not even the least fits, it is still offered, so that its refusal names the limit.
    """
    if least is None:
        return [], ["missing_price_basis"]
    if any(limit is not None and game_min > limit for limit in (most, cap)):
        return [], ["below_game_min_throw"]
    most = least if most is None else most
    low = max(min(least, most), game_min)
    ceilings = [limit for limit in (max(least, most), cap, room) if limit is not None]
    high = max(low, min(ceilings))
    middle = (low + high) / 2
    sizes = {
        "defensive": [low, middle],
        "balanced": [low, middle, high],
        "aggressive": [middle, high],
    }
    return list(dict.fromkeys(sizes[mode])), []


@dataclass(frozen=True)
class AllowedStakes:
    plans: list[AssetPlan]
    wagers: list[Wager]
    refusals: Counter[Reason]


@dataclass(frozen=True)
class StakeLimits:
    settings: PlannerSettings
    user: str
    balances: Mapping[str, int]
    """The wallet's balances, less any stake that may have been taken without showing yet."""
    quotes: Mapping[str, Quote]
    game_min_e8: int
    exposure_e8: int
    """The planner's own stake in this game."""
    at_risk_e8: Mapping[str, int]
    """By asset, how much of the stop-loss would be used if every open stake were lost."""

    @property
    def undervalues_usdc(self) -> bool:
        """Whether USDC is priced so low that dollar limits would let too much of it through."""
        return USDC in self.quotes and self.quotes[USDC].unit_price < _LEAST_USDC_PRICE

    def wager(self, asset: str, amount: int) -> Wager:
        quote = self.quotes.get(asset)
        return Wager(self.user, asset, amount, int(amount * quote.unit_price) if quote else 0)

    def objections(self, wager: Wager) -> list[Reason]:
        settings, usd = self.settings, from_e8(wager.value_e8)
        reasons = self._asset_objections(wager.asset)
        if self.balances.get(wager.asset, 0) - wager.amount < settings.reserve_of(wager.asset):
            reasons.append("no_balance_for_amounts")
        if wager.asset not in self.quotes:
            return reasons

        # A size may fall short of the least by rounding, where it cannot go over the most.
        one_unit = from_e8(math.ceil(self.quotes[wager.asset].unit_price))

        def exceeds(limit: Decimal | None, already_e8: int = 0) -> bool:
            return limit is not None and usd + from_e8(already_e8) > limit

        checks: dict[Reason, bool] = {
            "below_game_min_throw": wager.value_e8 < max(self.game_min_e8, 1),
            "below_min_throw_usd": usd + one_unit <= (settings.min_throw_usd or 0),
            "above_max_throw_usd": exceeds(settings.max_throw_usd),
            "above_max_single_throw_usd": exceeds(settings.max_single_throw_usd),
            "above_game_exposure": exceeds(settings.max_game_exposure_usd, self.exposure_e8),
            "stop_loss": exceeds(settings.stop_loss_usd, self.at_risk_e8.get(wager.asset, 0)),
        }
        return reasons + [reason for reason, applies in checks.items() if applies]

    def after(self, wager: Wager, times: int) -> Self:
        """Return the limits as they would stand once this stake had been made so many times."""
        left = self.balances.get(wager.asset, 0) - wager.amount * times
        staked_e8 = wager.value_e8 * times
        return replace(
            self,
            balances={**self.balances, wager.asset: max(left, 0)},
            exposure_e8=self.exposure_e8 + staked_e8,
            at_risk_e8={asset: e8 + staked_e8 for asset, e8 in self.at_risk_e8.items()},
        )

    def wallet_usd(self) -> Decimal:
        return from_e8(sum(self.wager(*holding).value_e8 for holding in self.balances.items()))

    def allowed_stakes(self) -> AllowedStakes:
        """Return the stakes that the limits allow.

        Assets to be rid of are staked first, and those to keep only if nothing else can be.
        """
        settings = self.settings
        refusals: Counter[Reason] = Counter()
        assets = dict.fromkeys(settings.assets_to_stake)
        plans = [self._plan(asset, refusals) for asset in assets]

        def tier(plan: AssetPlan) -> int:
            return plan.keep_priority - plan.dispose_priority

        first_tier = min((tier(plan) for plan in plans if plan.usable_amounts), default=0)
        wagers = [
            self.wager(plan.asset, amount)
            for plan in plans
            if tier(plan) == first_tier
            for amount in plan.usable_amounts
        ]
        return AllowedStakes(plans, wagers, refusals)

    def _asset_objections(self, asset: str) -> list[Reason]:
        settings = self.settings
        checks: dict[Reason, bool] = {
            "asset_not_allowed": asset not in settings.assets_to_stake,
            "asset_blocked": asset in settings.blocked_assets,
            "reserve_balance": self.balances.get(asset, 0) <= settings.reserve_of(asset),
            "missing_price_basis": asset not in self.quotes
            or (asset == USDC and self.undervalues_usdc),
        }
        return [reason for reason, applies in checks.items() if applies]

    def _plan(self, asset: str, refusals: Counter[Reason]) -> AssetPlan:
        settings, quote = self.settings, self.quotes.get(asset)
        reasons = self._asset_objections(asset)
        targets: list[Decimal] = []
        amounts, usable = [], []
        if quote and not reasons:
            targets, reasons = usd_targets(
                self._least_usd(),
                settings.max_throw_usd,
                settings.max_single_throw_usd,
                from_e8(self.game_min_e8),
                settings.profile.effective.risk_mode,
                self._room_usd(asset),
            )
            amounts = list(dict.fromkeys(_amount(usd, targets, quote) for usd in targets))
        for amount in amounts:
            objections = self.objections(self.wager(asset, amount))
            refusals.update(objections)
            reasons += objections
            usable += [] if objections else [amount]
        balance, reserve = self.balances.get(asset, 0), settings.reserve_of(asset)
        return AssetPlan(
            asset=asset,
            allowed="asset_not_allowed" not in reasons,
            blocked="asset_blocked" in reasons,
            reasons=list(dict.fromkeys(reasons)),
            balance_base=balance,
            reserve_base=reserve,
            usable_balance_base=max(balance - reserve, 0),
            price_basis_usd_per_base=float(quote.unit_price / E8) if quote else None,
            price_source=quote.source if quote else None,
            price_age_seconds=quote.age_s if quote else None,
            requested_usd_targets=[float(usd) for usd in targets],
            generated_amounts=amounts,
            usable_amounts=usable,
            keep_priority=asset in settings.keep_assets,
            dispose_priority=asset in settings.dispose_assets,
        )

    def _room_usd(self, asset: str) -> Decimal:
        """Return the most that the wallet, the limit on one game and the stop-loss all allow."""
        settings = self.settings
        spare = self.wager(asset, self.balances.get(asset, 0) - settings.reserve_of(asset))
        used = (
            (settings.max_game_exposure_usd, self.exposure_e8),
            (settings.stop_loss_usd, self.at_risk_e8.get(asset, 0)),
        )
        left = [limit - from_e8(used_e8) for limit, used_e8 in used if limit is not None]
        return min([from_e8(spare.value_e8), *left])

    def _least_usd(self) -> Decimal | None:
        settings = self.settings
        if settings.min_throw_usd is not None or settings.asset not in self.quotes:
            return settings.min_throw_usd
        return from_e8(self.wager(settings.asset, settings.amount).value_e8)


def _amount(usd: Decimal, targets: list[Decimal], quote: Quote) -> int:
    """Convert dollars to base units, rounding into the range so that no limit is broken."""
    value_e8 = int(usd * E8)
    amount = max(math.ceil(value_e8 / quote.unit_price), 1)
    overshoots = int(amount * quote.unit_price) > value_e8
    return max(amount - 1, 1) if overshoots and usd == max(targets) else amount

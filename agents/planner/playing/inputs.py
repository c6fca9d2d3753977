"""What a cycle has read, which every game that it examines shares."""

from collections import Counter
from dataclasses import dataclass, replace
from typing import Any

from agents.planner.choosing.prices import PriceBook
from agents.planner.choosing.stake_limits import StakeLimits
from agents.planner.context import PlannerContext
from agents.planner.playing.read_ahead import Funds, read_funds
from shared.clock import now
from shared.collider.board import Board, Wager
from shared.collider.eligibility import Reason
from shared.collider.rules import STANDARD_RULES, Rules
from shared.collider.settings import PlannerSettings
from shared.store.collider_throws import SessionTotals
from shared.store.planner_state import PlannerState


@dataclass(frozen=True)
class CycleInputs:
    planner: PlannerContext
    user: str
    settings: PlannerSettings
    state: PlannerState
    position: SessionTotals
    balances: dict[str, int]
    assets: list[dict[str, Any]]
    hole_rules: Rules
    prices: PriceBook

    async def board(self, game_id: str, read_ahead: Board | None = None) -> Board:
        await (await self.planner.connection.release()).require_engine(game_id)
        board = (read_ahead or await self.planner.chain.board(game_id)).with_assets(self.assets)
        self.prices.learn(board, now())
        of_map = {
            type: rule for type, rule in board.rules.items() if rule != STANDARD_RULES.get(type)
        }
        return replace(board, rules={**board.rules, **self.hole_rules, **of_map})

    def limits(self, game_id: str, board: Board) -> StakeLimits:
        balances = Counter(self.balances)
        exposure_e8 = sum(throw.value_usd_e8 for throw in board.throws if throw.user == self.user)
        for decision in self.position.unconfirmed:
            balances[decision.asset] = max(balances[decision.asset] - decision.amount, 0)
            exposure_e8 += decision.value_e8 * (decision.game_id == game_id)
        decimals = {id: asset.decimals for id, asset in board.assets.items()}
        quotes = self.prices.quotes(board, decimals, now())
        return StakeLimits(
            settings=self.settings,
            user=self.user,
            balances=balances,
            quotes={asset: quote for asset, quote in quotes.items() if asset in board.assets},
            game_min_e8=board.game.throw_min_value,
            exposure_e8=exposure_e8,
            at_risk_e8={asset: self.position.at_risk_e8(asset) for asset in board.assets},
        )

    def game_objection(self, game_id: str, board: Board) -> Reason | None:
        target, most = self.settings.target_balance_usd, self.settings.max_throws_per_game
        if target is not None and self.limits(game_id, board).wallet_usd() >= target:
            return "target_balance"
        # The board also shows throws that were made by hand, or from another home.
        own = sum(throw.user == self.user for throw in board.throws)
        return "per_game_cap" if most is not None and own >= most else None

    def objections(self, game_id: str, board: Board, wager: Wager) -> list[Reason]:
        of_game = self.game_objection(game_id, board)
        return ([of_game] if of_game else []) + self.limits(game_id, board).objections(wager)


async def read_inputs(
    planner: PlannerContext,
    user: str,
    hole_rules: Rules,
    prices: PriceBook,
    funds: Funds | None = None,
) -> CycleInputs:
    """Read what a cycle needs. `funds` that were read ahead are used if they still hold."""
    state, position = await planner.standing()
    if not (funds and funds.is_usable(position)):
        funds = await read_funds(planner, user, position)
    prices.oracle, settings = funds.oracle, planner.settings()
    return CycleInputs(
        planner, user, settings, state, position, funds.balances, funds.assets, hole_rules, prices
    )

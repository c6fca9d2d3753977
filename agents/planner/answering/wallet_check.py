"""What the wallet is worth, and whether each offered throw is allowed, on the live boards."""

from agents.planner.choosing.prices import PriceBook
from agents.planner.choosing.stake_limits import StakeLimits
from agents.planner.context import PlannerContext
from agents.planner.playing.inputs import read_inputs
from shared.collider.board import Board
from shared.collider.chain import LIVE
from shared.collider.overlays import CandidateSpec
from shared.collider.throws import CONTROL_KEYS
from shared.collider.units import E8, from_e8
from shared.collider.wallet_check import Appraisal, CandidateStanding

_BOARDS_READ = 3


async def check_wallet(planner: PlannerContext, user: str) -> Appraisal:
    inputs = await read_inputs(planner, user, await planner.chain.hole_rules(), PriceBook())
    games = sorted(await planner.chain.games(LIVE), key=lambda game: -game.stake)[:_BOARDS_READ]
    boards = {game.game_id: await inputs.board(game.game_id) for game in games}
    tables = [(board, inputs.limits(id, board)) for id, board in boards.items()]
    worth = {}
    for asset, amount in inputs.balances.items():
        limits = next((limits for _, limits in tables if asset in limits.quotes), None)
        worth[asset] = from_e8(limits.wager(asset, amount).value_e8) if limits else None
    known = [usd for usd in worth.values() if usd is not None]
    offered = inputs.state.candidate_set
    specs = offered.candidates if offered and tables else []
    return Appraisal(
        wallet_usd=sum(known) if known or not worth else None,
        worth_usd=worth,
        usd_per_unit={
            asset: float(quote.unit_price / E8)
            for _, limits in reversed(tables)
            for asset, quote in limits.quotes.items()
        },
        candidates=[
            min((_standing(spec, *table) for table in tables), key=_problem_counts)
            for spec in specs
        ],
    )


def _standing(spec: CandidateSpec, board: Board, limits: StakeLimits) -> CandidateStanding:
    controls = zip(CONTROL_KEYS, spec.controls, spec.controls.clamped(board.physics), strict=True)
    return CandidateStanding(
        id=spec.id,
        refusals=limits.objections(limits.wager(spec.asset, spec.amount)),
        moved_to={name: thrown for name, given, thrown in controls if thrown != given},
    )


def _problem_counts(standing: CandidateStanding) -> tuple[int, int]:
    return len(standing.refusals), len(standing.moved_to)

"""Planning on a board from a file, with no chain and no wallet behind it."""

from collections.abc import Callable
from fractions import Fraction

from agents.planner.choosing.choice import Shortlist, choose
from agents.planner.choosing.prices import PriceBook, Quote
from agents.planner.choosing.ranking import RISKS, Ranker
from agents.planner.choosing.stake_limits import StakeLimits
from agents.planner.search.simulator import Valuer
from agents.planner.search.study import probe_map
from agents.planner.search.throw_estimate import ThrowEstimate
from agents.planner.search.workers import WorkerPool
from mesh.errors import MeshError
from shared.clock import now
from shared.collider.board import Board
from shared.collider.engines import load_engine
from shared.collider.rivals import rival_id
from shared.collider.settings import PlannerSettings
from shared.collider.units import USDC

_USER = rival_id("a newcomer")


def plan_board(
    pool: WorkerPool,
    board: Board,
    settings: PlannerSettings,
    seed: int,
    on_progress: Callable[[int], None],
) -> Shortlist:
    quotes, profile = _quotes(board), settings.profile
    asset = next(iter(quotes))
    settings = settings.model_copy(update={"asset": asset, "allowed_assets": [asset]})
    allowed_stakes = StakeLimits(
        settings, _USER, {asset: 2**127}, quotes, board.game.throw_min_value, 0, {}
    ).allowed_stakes()
    if not allowed_stakes.wagers:
        reasons = ", ".join(allowed_stakes.plans[0].reasons)
        raise MeshError(f"No stake within the default limits fits this board ({reasons}).")
    prices = dict.fromkeys(board.assets, Fraction(0)) | {
        id: q.unit_price for id, q in quotes.items()
    }
    budget = RISKS[profile.effective.risk_mode].budget(
        settings.max_candidates, settings.max_ms / 1000
    )
    ranker, valuer = Ranker(board, profile, now()), Valuer(_USER, prices)
    known = probe_map(load_engine(pool.wasm), board)
    estimate = ThrowEstimate(known, "idle", now()) if known.is_rewritten else None
    return choose(
        pool,
        ranker,
        valuer,
        allowed_stakes.wagers,
        [],
        budget,
        seed,
        on_progress,
        estimate=estimate,
    )


def prices_on(board: Board) -> dict[str, Fraction]:
    return {asset: quote.unit_price for asset, quote in _quotes(board).items()}


def _quotes(board: Board) -> dict[str, Quote]:
    """Return the board's prices, with USDC first if the board has it."""
    decimals = {id: asset.decimals for id, asset in board.assets.items()}
    quotes = PriceBook().quotes(board, decimals, now())
    if not quotes:
        raise MeshError("No asset on this board has a price; it needs USDC, or one throw.")
    return dict(sorted(quotes.items(), key=lambda quote: quote[0] != USDC))

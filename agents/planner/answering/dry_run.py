"""What a change would do to the next throw: one board, one seed, searched with it and without."""

from dataclasses import replace

from agents.planner.choosing.overlay_scores import POINTS_PER_USD
from agents.planner.choosing.prices import PriceBook
from agents.planner.choosing.timing import Turn
from agents.planner.context import PlannerContext
from agents.planner.playing.game_evaluation import GameEvaluation
from agents.planner.playing.inputs import CycleInputs, read_inputs
from mesh.errors import MeshError
from shared.collider.board import Board
from shared.collider.chain import LIVE
from shared.collider.eligibility import Eligibility, label
from shared.collider.search_results import CandidateThrow
from shared.collider.settings import in_force
from shared.manager.planner_config import PlannerConfig
from shared.manager.proposal import DryRunChoice, DryRunResult
from shared.protocol.manager import Change

_MOST_MS = 4000


async def dry_run(planner: PlannerContext, user: str, change: Change) -> DryRunResult:
    inputs = await read_inputs(planner, user, await planner.chain.hole_rules(), PriceBook())
    games = await planner.chain.games(LIVE)
    if not games:
        raise MeshError("No game is live.")
    target = inputs.state.control.target_game_id
    game_id = max(games, key=lambda game: (game.game_id == target, game.stake)).game_id
    board = await inputs.board(game_id)
    config = inputs.state.planner_config(planner.stored_settings())
    changed = config.having(change.kind, config.difference(change)[1])
    before = await _choice(inputs, config, game_id, board)
    after = await _choice(inputs, changed, game_id, board)
    return DryRunResult(
        game_id=game_id,
        board=board.name,
        before=before,
        after=after,
        same_throw=before.candidate_hash == after.candidate_hash,
        expected_gain_change_usd=after.expected_gain_usd - before.expected_gain_usd,
    )


async def _choice(
    inputs: CycleInputs, config: PlannerConfig, game_id: str, board: Board
) -> DryRunChoice:
    settings = in_force(config.settings, inputs.planner.environment)
    steering = {"overlay": config.overlay, "candidate_set": config.candidate_set}
    supposed = replace(
        inputs,
        settings=settings.model_copy(update={"max_ms": min(settings.max_ms, _MOST_MS)}),
        state=inputs.state.model_copy(update=steering),
    )
    evaluation = GameEvaluation(
        supposed, game_id, board, Eligibility(), Turn("idle", _MOST_MS / 1000)
    )
    await evaluation.run(follow_board=False)
    chosen = evaluation.choice.chosen if evaluation.choice else None
    return DryRunChoice(
        eligibility_code=label(evaluation.snapshot),
        candidate_hash=chosen and chosen.candidate.hash,
        candidate=chosen and CandidateThrow(**chosen.candidate.as_json()),
        base_prediction=chosen and chosen.base_prediction,
        expected_gain_usd=chosen.base_score.weighted_total / POINTS_PER_USD if chosen else 0.0,
    )

"""Playing a game that goes to whoever throws last: wait, search for its close, or start it."""

import math
import time
from dataclasses import replace

from agents.planner.choosing.choice import Shortlist
from agents.planner.choosing.quiet_games import StartPlan, with_fillers
from agents.planner.choosing.ranking import RISKS
from agents.planner.choosing.timing import Turn
from agents.planner.playing.close_watcher import CloseWatcher
from agents.planner.playing.game_evaluation import GameEvaluation
from agents.planner.playing.map_studies import estimate_for
from shared.collider.units import E8

_MOST_SEARCHES = 3
_MOST_THROWS_TO_START = 50
"""A game that lacks more than this is too crowded to be worth simulating."""


async def play_for_close(
    evaluation: GameEvaluation, watcher: CloseWatcher, *, is_urgent: bool
) -> None:
    """Search when the close is near, and start again as soon as somebody throws meanwhile."""
    inputs, game_id, snapshot = evaluation.inputs, evaluation.game_id, evaluation.snapshot
    watcher.admit(game_id, evaluation.board, inputs.user)
    for _ in range(_MOST_SEARCHES):
        turn = await watcher.turn_for_board(game_id, evaluation.board)
        if is_urgent and (isinstance(turn, str) or turn.is_quiet):
            evaluation.turn = Turn("early", math.inf)
            await evaluation.run()
            return
        if isinstance(turn, str):
            watcher.note_waiting(snapshot, game_id, turn)
            break
        evaluation.turn, evaluation.closes_at_height = turn, watcher.deadline(game_id)
        with watcher.searching(game_id, evaluation.board) as is_outdated:
            evaluation.pool = inputs.planner.pool.until(is_outdated)
            await (_help_start if turn.is_quiet else _search)(evaluation, watcher, turn)
        if not is_outdated.is_set():
            return
        evaluation.drop_search()
        evaluation.board = await inputs.board(game_id, watcher.board_read_ahead(game_id))
    snapshot.add_reasons(["waiting_for_close"])


async def _search(evaluation: GameEvaluation, watcher: CloseWatcher, turn: Turn) -> None:
    began = time.monotonic()
    await evaluation.run(follow_board=False)
    if not (choice := evaluation.choice):
        return
    evaluation.ready_at_s = began + min(choice.searched.seconds, turn.seconds)
    if evaluation.estimate and evaluation.estimate.exact_chance:
        watcher.note_search(choice.searched, evaluation.inputs.settings.max_candidates)
    if not choice.chosen:
        watcher.note_done(evaluation.game_id, len(evaluation.board.throws))


async def _help_start(evaluation: GameEvaluation, watcher: CloseWatcher, turn: Turn) -> None:
    """Choose the next throw that would start a quiet game, if starting it pays, and say why."""
    choice, why = await _next_to_start(evaluation, turn)
    helps = "is helping" if evaluation.inputs.planner.mode.is_staking else "would help"
    verdict = helps if choice else "will not help"
    decision = f"Game {evaluation.game_id[:8]} is quiet. The planner {verdict} it start: {why}."
    watcher.note_quiet_decision(evaluation.game_id, len(evaluation.board.throws), decision)
    evaluation.quiet_decision = decision
    evaluation.snapshot.notes.append(decision)
    if choice:
        # The plan as a whole is worth making, whatever this one throw is expected to gain.
        ranked = [replace(choice.ranked[0], is_worthwhile=True), *choice.ranked[1:]]
        evaluation.choice, evaluation.snapshot.finding = replace(choice, ranked=ranked), "throw"
        evaluation.ready_at_s = time.monotonic()
    else:
        evaluation.snapshot.add_reasons(["waiting_for_close"])


async def _next_to_start(evaluation: GameEvaluation, turn: Turn) -> tuple[Shortlist | None, str]:
    inputs, board, settings = evaluation.inputs, evaluation.board, evaluation.inputs.settings
    throws = max(board.game.min_throws - len(board.throws), 1)
    own = sum(throw.user == inputs.user for throw in board.throws)
    limits = inputs.limits(evaluation.game_id, board)
    filler = min(limits.allowed_stakes().wagers, key=lambda each: each.value_e8, default=None)
    caps = [
        (settings.max_throws_per_game, own),
        (settings.max_throws_per_session, inputs.position.throws),
        (_MOST_THROWS_TO_START, 0),
    ]
    # Half a plan would only lock its stakes up, so all of it must fit before any is made.
    if (
        filler is None
        or inputs.game_objection(evaluation.game_id, board)
        or any(most is not None and made + throws > most for most, made in caps)
        or limits.after(filler, throws - 1).objections(filler)
    ):
        return None, f"the limits or the wallet leave no room for the {throws} more that it needs"

    evaluation.estimate = estimate = await estimate_for(inputs.planner, board, turn.stage)
    assert estimate is not None
    filled = with_fillers(board, filler, throws - 1, estimate.known, evaluation.seed)
    choice = await evaluation.search_imagined(filled, limits.after(filler, throws - 1), turn)
    if not choice.ranked:
        return None, "its last throw could not be simulated in time"
    last = choice.ranked[0]
    plan = StartPlan(
        throws=throws,
        fillers_e8=filler.value_e8 * (throws - 1),
        last_e8=last.candidate.wager.value_e8,
        locked_e8=limits.exposure_e8,
        # Nobody has joined this game, so nothing is counted on from those who might follow.
        profit_e8=min(last.base_prediction.pnl_usd * E8, last.contender.trials[0].pnl_e8),
    )
    if not plan.is_worthwhile(RISKS[settings.profile.effective.risk_mode].least_edge):
        return None, plan.describe()
    if throws > 1:
        evaluation.turn = turn._replace(stage="early")
        choice = await evaluation.choose_filler(filler)
    return choice if choice.ranked else None, plan.describe()

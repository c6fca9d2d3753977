"""One cycle: settle, pass the gates, then examine games until one is worth a throw."""

import asyncio
import logging
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from datetime import datetime
from typing import Any

from agents.planner.accounting import open_stakes
from agents.planner.choosing.prices import PriceBook
from agents.planner.context import PlannerContext
from agents.planner.playing import cycle_log, map_studies, onboarding, status_refresh
from agents.planner.playing.close_play import play_for_close
from agents.planner.playing.close_watcher import CloseWatcher
from agents.planner.playing.game_evaluation import GameEvaluation
from agents.planner.playing.inputs import CycleInputs, read_inputs
from agents.planner.playing.preconditions import PAUSES, next_chance, session_gate, survey
from agents.planner.playing.throw_sender import throw
from mesh.errors import MeshError, TryAgain
from mesh.log import topic
from shared.clock import now, stamp
from shared.collider.board import Board
from shared.collider.chain import AssetMeta
from shared.collider.eligibility import Eligibility, Reason
from shared.collider.engines import load_engine
from shared.collider.replay_guard import NOTHING_TO_REPLAY
from shared.collider.rules import Rules
from shared.collider.units import USDC
from shared.collider.unplayable import require_playable
from shared.json_service import SERVICE_FAILED
from shared.store import collider_games, planner_state

log = logging.getLogger(__name__)

_GAMES_PER_CYCLE = 3
_BOARDS_TO_READ = 5
_LEADERS_KEPT = 3


class Cycles:
    def __init__(self, planner: PlannerContext) -> None:
        self._planner = planner
        self.close_watcher = CloseWatcher(planner)
        self.studies = map_studies.MapStudies(planner)
        self._prices = PriceBook()
        self._examined_at: dict[str, datetime] = {}
        self._hole_rules: Rules | None = None
        self._is_engine_proven = planner.mode.rpc is None
        self._last_logged = ""

    async def run_one(self) -> datetime | None:
        """Run one cycle. Return when the cooldown ends, if only a cooldown held it up."""
        planner = self._planner
        inputs = await self._read_cycle_inputs()
        if not self._is_engine_proven:
            self._is_engine_proven = await onboarding.engine_fits_chain(planner)
        if planner.mode.is_staking and not self._is_engine_proven:
            raise MeshError(NOTHING_TO_REPLAY)

        self.close_watcher.most_search_s = inputs.settings.max_ms / 1000
        target = inputs.state.control.target_game_id
        games = self.close_watcher.games_read_ahead()
        # A target may be newer than the list.
        if games is None or target not in (None, *(game.game_id for game in games)):
            games = await self.close_watcher.poll()
        live = {game.game_id for game in games}
        self._examined_at = {id: at for id, at in self._examined_at.items() if id in live}
        at = now()
        await status_refresh.drop_if_closed(planner, target, live)
        # The target, and a game about to close, are searched however lately they were before.
        resting = {
            id: seen
            for id, seen in self._examined_at.items()
            if id != target and id not in self.close_watcher
        }
        per_game = survey(games, inputs.settings, inputs.position, resting, at)
        snapshot = Eligibility(per_game=per_game)
        self.close_watcher.mark_waiting(snapshot, target)
        is_staking = planner.mode.is_staking
        gate = session_gate(inputs.settings, inputs.position, at) if is_staking else None
        eligible = [game.game_id for game in snapshot.per_game if game.eligible]
        if gate:
            await self._block_play(gate, inputs, snapshot)
        elif not eligible:
            snapshot.add_reasons(why for game in snapshot.per_game for why in game.reasons)
            if "waiting_for_close" not in snapshot.global_reasons:
                snapshot.add_reasons(["no_game"])
        if gate or not eligible:
            await self._record(inputs, snapshot, None, None, ends_cycle=True)
            return next_chance(inputs.settings, inputs.position, resting, at)
        await self._try_games(inputs, snapshot, await self._in_order(inputs, eligible, snapshot))
        return None

    async def _read_cycle_inputs(self) -> CycleInputs:
        planner = self._planner
        require_playable(planner.settings())  # Bad settings stop everything, the faucet included.
        if self._hole_rules is None:
            await asyncio.to_thread(load_engine, planner.mode.wasm)
            await onboarding.prepare_to_play(planner)
            self._hole_rules = await planner.chain.hole_rules()
        # Near a close there is no time, and the loop that settles does this too.
        if self.close_watcher.games_read_ahead() is None:
            await open_stakes.reconcile(planner)
        await map_studies.review_throws(planner)
        user = await planner.connection.user()
        funds = self.close_watcher.ahead.funds
        inputs = await read_inputs(planner, user, self._hole_rules, self._prices, funds)
        await status_refresh.report_wallet(planner, inputs.assets, inputs.balances)
        if inputs.state.control.is_neutral:
            unsteered = inputs.state.model_copy(update={"overlay": None, "candidate_set": None})
            return replace(inputs, settings=inputs.settings.neutral(), state=unsteered)
        return inputs

    async def _block_play(self, gate: Reason, inputs: CycleInputs, snapshot: Eligibility) -> None:
        snapshot.add_reasons([gate])
        position = inputs.position
        if position.has_pending_intent or any(each.fate == "unknown" for each in position.open):
            snapshot.notes.append("It is not yet known whether the last throw was made.")
        if gate in PAUSES:
            action, why = PAUSES[gate]
            if gate == "stop_loss" and (asset := _asset_lost_most(inputs)):
                why += f" in {asset}"
            message = f"Paused, since {why}. Starting it again begins a new session."
            snapshot.notes.append(message)
            async with self._planner.database.writing() as tx:
                control = (await planner_state.get(tx, self._planner.mode.chain)).control
                await planner_state.save(
                    tx, self._planner.mode.chain, control=control.after(action, message)
                )

    async def _in_order(
        self, inputs: CycleInputs, eligible: list[str], snapshot: Eligibility
    ) -> list[str]:
        """Return the games to try, in order.

        Other boards give prices, and show whose pools pay in the assets to keep.
        """
        settings = inputs.settings
        in_play = {settings.asset, *settings.allowed_assets}
        needs_prices = in_play != {USDC} or settings.target_balance_usd is not None
        if settings.dispose_assets or (needs_prices and self._prices.oracle is None):
            boards: dict[str, Board] = {}

            async def glance(game_id: str) -> None:
                with _skip_on_error(game_id, snapshot):
                    boards[game_id] = await self._board(inputs, game_id)

            await asyncio.gather(*(glance(g.game_id) for g in snapshot.per_game[:_BOARDS_TO_READ]))

            def kept_value(game_id: str) -> int:
                board = boards.get(game_id)
                throws = board.throws if board and settings.dispose_assets else ()
                return sum(t.value_usd_e8 for t in throws if t.asset in settings.keep_assets)

            eligible = sorted(eligible, key=kept_value, reverse=True)
        target = inputs.state.control.target_game_id
        if target and target not in eligible:
            snapshot.notes.append(f"The target game {target[:8]} is not eligible.")
        return sorted(eligible, key=lambda id: (id != target, id not in self.close_watcher))[
            :_GAMES_PER_CYCLE
        ]

    async def _board(self, inputs: CycleInputs, game_id: str) -> Board:
        return await inputs.board(game_id, self.close_watcher.board_read_ahead(game_id))

    async def _try_games(self, inputs: CycleInputs, start: Eligibility, ids: list[str]) -> None:
        for game_id in ids:
            snapshot = start.model_copy(
                deep=True, update={"selected_game_id": game_id, "ts": now()}
            )
            topic.set(game_id)
            evaluation, decided = None, None
            self._examined_at[game_id] = now()
            with _skip_on_error(game_id, snapshot):
                board = await self._board(inputs, game_id)
                evaluation = GameEvaluation(inputs, game_id, board, snapshot)
                await self._examine(evaluation)
            # With nothing left open to win it back, the room under the stop-loss will not grow.
            is_stuck = inputs.position.worst_loss_e8 > 0 and not inputs.position.open
            if (
                is_stuck
                and "stop_loss" in snapshot.global_reasons
                and self._planner.mode.is_staking
            ):
                await self._block_play("stop_loss", inputs, snapshot)
            chosen = evaluation and evaluation.choice and evaluation.choice.chosen
            # A throw here would start a cooldown, which a new target might not outlast.
            target = (await self._planner.standing())[0].control.target_game_id
            is_overtaken = target not in (None, game_id, inputs.state.control.target_game_id)
            if chosen and is_overtaken:
                snapshot.finding = None
                snapshot.notes.append("The throw was called off for a new target game.")
            elif evaluation and chosen:
                decided = await throw(evaluation, chosen, for_real=self._planner.mode.is_staking)
                await self._remember(evaluation, decided)
            is_paused = (await self._planner.standing())[0].control.state == "paused"
            is_last = bool(chosen) or is_paused or is_overtaken or game_id == ids[-1]
            is_last |= "target_balance" in snapshot.global_reasons
            await self._record(inputs, snapshot, evaluation, decided, ends_cycle=is_last)
            topic.set(None)
            if is_last:
                return

    async def _examine(self, evaluation: GameEvaluation) -> None:
        if estimate := await map_studies.estimate_for(self._planner, evaluation.board, "idle"):
            self.studies.ask(evaluation.board, estimate.known)
            is_urgent = evaluation.game_id == evaluation.inputs.state.control.target_game_id
            await play_for_close(evaluation, self.close_watcher, is_urgent=is_urgent)
        else:
            await evaluation.run()

    async def _remember(self, evaluation: GameEvaluation, decided: dict[str, Any] | None) -> None:
        watcher, game_id = self.close_watcher, evaluation.game_id
        throws = len(evaluation.board.throws)
        if decided and evaluation.ready_at_s and (sent := evaluation.sending):
            missed, deadline = sent.height and sent.height - 1, evaluation.closes_at_height
            if not decided["submitted"] and deadline is not None:
                watcher.note_refusal(deadline, sent.answered_at_s)
                missed = None if game_id in watcher else deadline - watcher.closed_blocks
            watcher.note_throw(evaluation.ready_at_s, sent.answered_at_s, missed)
        if decided and decided["submitted"]:
            stage = evaluation.turn.stage if evaluation.turn else "early"
            await map_studies.note_throw(self._planner, evaluation.board, stage, decided)
            watcher.note_done(game_id, throws + 1)
            if evaluation.quiet_decision:
                watcher.note_helped(game_id, throws + 1, evaluation.quiet_decision)
        elif decided and decided["dryRun"]:
            watcher.note_done(game_id, throws)

    async def _record(
        self,
        inputs: CycleInputs,
        snapshot: Eligibility,
        evaluation: GameEvaluation | None,
        decided: dict[str, Any] | None,
        *,
        ends_cycle: bool,
    ) -> None:
        mode, choice = self._planner.mode, evaluation.choice if evaluation else None
        self.close_watcher.describe_closes(snapshot)
        entry = cycle_log.run_entry(inputs, snapshot, evaluation, decided, mode.is_staking)
        seen: dict[str, Any] = {"latest_eligibility": snapshot, "problem": None}
        if choice:
            state = inputs.state
            seen["latest_candidates"] = {
                "ts": stamp(snapshot.ts),
                "gameId": snapshot.selected_game_id,
                "stoppedBy": entry["stoppedBy"],
                "winnerCandidateHash": choice.chosen.candidate.hash if choice.chosen else None,
                "overlay": state.overlay and state.overlay.as_json(),
                "managerCandidateSet": state.candidate_set and state.candidate_set.as_json(),
                "candidates": cycle_log.listed(choice),
            }
        await self._planner.report(**seen)
        if evaluation:
            await status_refresh.report_holes(self._planner, evaluation.board)
        async with self._planner.database.writing() as tx:
            await planner_state.log_run(tx, mode.chain, entry, ends_cycle=ends_cycle)
            await collider_games.note_cycle(
                tx, mode.chain, snapshot, is_prunable=self._planner.drops_unstaked
            )
            await status_refresh.note_miss(tx, mode.chain, snapshot)
            if evaluation and choice:
                board, best = evaluation.board, cycle_log.listed(choice)[:_LEADERS_KEPT]
                leaders = {"boardThrows": len(board.throws), "candidates": best}
                await collider_games.note_search(
                    tx,
                    mode.chain,
                    evaluation.game_id,
                    board.name,
                    choice.searched.examined,
                    leaders,
                )
        message = cycle_log.narrate(mode.chain, snapshot, evaluation, mode.is_staking)
        if message != self._last_logged:
            log.info("%s", message)
        self._last_logged = message


def _asset_lost_most(inputs: CycleInputs) -> str | None:
    """Return the symbol of the asset that has lost more than the session as a whole, if any."""
    by_asset = inputs.position.realised_by_asset_e8
    worst = min(by_asset, key=by_asset.__getitem__, default=None)
    if worst is None or by_asset[worst] >= inputs.position.realised_e8:
        return None
    symbols = (AssetMeta(**each).symbol for each in inputs.assets if each["asset"] == worst)
    return next(symbols, None)


@contextmanager
def _skip_on_error(game_id: str, snapshot: Eligibility) -> Iterator[None]:
    """Note and skip a game that cannot be read or run, so that it blocks no other."""
    try:
        yield
    except MeshError as error:
        if isinstance(error, TryAgain) or error.code == SERVICE_FAILED:
            raise
        snapshot.notes.append(f"Game {game_id[:8]} was skipped: {error}")

"""Looking at one game: what may be staked in it, and which throw would be best."""

import asyncio
import math
import time
from collections import Counter
from fractions import Fraction
from functools import partial

from agents.planner.choosing import seed_throws
from agents.planner.choosing.choice import Shortlist, choose
from agents.planner.choosing.ranking import RISKS, Ranker
from agents.planner.choosing.stake_limits import AllowedStakes, StakeLimits
from agents.planner.choosing.timing import Turn
from agents.planner.playing.close_watcher import CloseWatcher, note_waiting
from agents.planner.playing.inputs import CycleInputs
from agents.planner.playing.map_studies import estimate_for
from agents.planner.search.candidate import Candidate
from agents.planner.search.simulator import Valuer
from agents.planner.search.throw_estimate import ThrowEstimate
from shared.clock import now
from shared.collider.board import Board, Wager
from shared.collider.eligibility import Eligibility, FilterSummary, Reason
from shared.collider.engines import load_engine
from shared.store import collider_throws
from shared.store.collider_throws import Decision

_FIRST_SEARCH_SHARE = 0.8
_MOST_SEARCHES = 3
_RECENT_THROWS, _PAST_RESULTS = 20, 300
_ABOUT_AN_ASSET: tuple[Reason, ...] = (
    "asset_not_allowed",
    "asset_blocked",
    "reserve_balance",
    "no_balance_for_amounts",
    "missing_price_basis",
    "below_game_min_throw",
    "stop_loss",
)


class GameEvaluation:
    """The evaluation of one game, which fills in `snapshot` as it goes."""

    def __init__(
        self,
        inputs: CycleInputs,
        game_id: str,
        board: Board,
        snapshot: Eligibility,
        turn: Turn | None = None,
    ) -> None:
        """Prepare to search. `turn` is given on a map where a later throw rewrites the game."""
        self.inputs = inputs
        self.game_id = game_id
        self.board = board
        self.snapshot = snapshot
        self.turn = turn
        self.estimate: ThrowEstimate | None = None
        self.choice: Shortlist | None = None

    async def run(self, *, follow_board: bool = True) -> None:
        inputs, settings, snapshot = self.inputs, self.inputs.settings, self.snapshot
        limits = inputs.limits(self.game_id, self.board)
        if objection := inputs.game_objection(self.game_id, self.board):
            snapshot.add_reasons([objection])
            for game in snapshot.per_game:
                if game.game_id == self.game_id and objection == "per_game_cap":
                    game.eligible, game.reasons = False, [objection]
            return
        allowed_stakes = limits.allowed_stakes()
        offered = seed_throws.manager_candidates(
            inputs.state.candidate_set, self.board, limits, now()
        )
        allowed = [each for each in offered if not limits.objections(each.wager)]
        self._note_filtering(allowed_stakes, offered, limits)
        if inputs.state.control.is_neutral:
            del allowed_stakes.wagers[1:]
        if not allowed_stakes.wagers and not allowed:
            counted = snapshot.candidate_filter_summary.reason_counts
            met = {*counted, *(reason for plan in allowed_stakes.plans for reason in plan.reasons)}
            snapshot.add_reasons(
                [*filter(met.__contains__, _ABOUT_AN_ASSET), "no_candidates_after_filter"]
            )
            return

        async with inputs.planner.database.reading() as tx:
            past = await collider_throws.recent(tx, inputs.planner.mode.chain, _PAST_RESULTS)
        learned = seed_throws.at_each_stake(await self._lines(past), allowed_stakes.wagers)
        seconds = _FIRST_SEARCH_SHARE * settings.max_ms / 1000
        if self.turn:
            self.estimate = await estimate_for(inputs.planner, self.board, self.turn.stage)
            seconds = min(self.turn.seconds, seconds)
        deadline = time.monotonic() + settings.max_ms / 1000
        choice = await self._search(
            limits,
            allowed_stakes.wagers,
            allowed + learned,
            past,
            settings.max_candidates,
            seconds,
        )
        if follow_board and choice.chosen and await self._board_has_changed():
            choice = await self._search_again(choice, allowed_stakes.wagers, past, deadline)
        self.choice = choice
        self._note_findings(self.choice)

    async def run_for_close(self, close_watcher: CloseWatcher, *, is_urgent: bool) -> None:
        """Search when the close is near, and start again if somebody throws meanwhile."""
        snapshot, notes = self.snapshot, list(self.snapshot.notes)
        close_watcher.admit(self.game_id, self.board, self.inputs.user)
        for _ in range(_MOST_SEARCHES):
            turn = await close_watcher.turn_for_board(self.game_id, self.board)
            if isinstance(turn, str) and not is_urgent:
                note_waiting(snapshot, self.game_id, turn)
                snapshot.add_reasons(["waiting_for_close"])
                return
            self.turn = Turn("early", math.inf) if isinstance(turn, str) else turn
            await self.run(follow_board=self.turn.stage == "early")
            if self.turn.stage == "early" or not self.choice:
                return
            if self.estimate and self.estimate.exact_chance:
                close_watcher.note_search(self.choice.searched, self.inputs.settings.max_candidates)
            if not self.choice.chosen:
                close_watcher.note_done(self.game_id, len(self.board.throws))
            if not self.choice.chosen or not await self._board_has_changed():
                return
            self.choice = snapshot.finding = None
            snapshot.notes = [*notes, "Somebody threw during the search, which was dropped."]
        snapshot.add_reasons(["waiting_for_close"])

    async def _lines(self, past: list[Decision]) -> list[seed_throws.Line]:
        settings, board = self.inputs.settings, self.board
        lines = seed_throws.manual_lines(board, self.inputs.user, settings.human_learning)
        if settings.profile.effective.copy_slammer_when_same_hole_type:
            result = await asyncio.to_thread(load_engine(self.inputs.planner.mode.wasm).run, board)
            lines += seed_throws.copied_lines(board, result.outcome(board), past)
        return lines

    async def _board_has_changed(self) -> bool:
        seen, self.board = self.board, await self.inputs.board(self.game_id)
        return self.board.throws != seen.throws

    async def _search_again(
        self, first: Shortlist, wagers: list[Wager], past: list[Decision], deadline: float
    ) -> Shortlist:
        """Search again from the best candidates, after somebody threw during the search."""
        self.snapshot.notes.append("The board changed during the search, which was run again.")
        limits = self.inputs.limits(self.game_id, self.board)
        leaders = [
            each.candidate for each in first.ranked if not limits.objections(each.candidate.wager)
        ]
        wagers = [wager for wager in wagers if not limits.objections(wager)]
        candidates = max(self.inputs.settings.max_candidates // 4, len(leaders))
        return await self._search(
            limits, wagers, leaders, past, candidates, deadline - time.monotonic()
        )

    async def _search(
        self,
        limits: StakeLimits,
        wagers: list[Wager],
        first: list[Candidate],
        past: list[Decision],
        candidates: int,
        seconds: float,
    ) -> Shortlist:
        inputs, board, profile = self.inputs, self.board, self.inputs.settings.profile
        recent = [each.controls for each in past if each.map_name == board.name][:_RECENT_THROWS]
        # An asset that the chain values at nothing adds nothing to a win.
        prices = dict.fromkeys(board.assets, Fraction(0))
        prices |= {asset: quote.unit_price for asset, quote in limits.quotes.items()}
        stop_on_winner = inputs.planner.environment.collider_stop_on_winner
        return await asyncio.to_thread(
            partial(choose, at_random=inputs.state.control.is_neutral, estimate=self.estimate),
            inputs.planner.pool,
            Ranker(board, profile, now(), inputs.state.overlay, recent),
            Valuer(inputs.user, prices, inputs.settings.keep_assets),
            wagers,
            first,
            RISKS[profile.effective.risk_mode].budget(candidates, seconds, stop_on_winner),
            self.seed,
        )

    @property
    def seed(self) -> str:
        """The search's random seed. The same board and settings give the same search."""
        return f"{self.inputs.user}:{self.game_id}:{len(self.board.throws)}"

    def _note_filtering(
        self, allowed_stakes: AllowedStakes, offered: list[Candidate], limits: StakeLimits
    ) -> None:
        refusals = [limits.objections(each.wager) for each in offered]
        counts = allowed_stakes.refusals + Counter(reason for each in refusals for reason in each)
        turned_away = sum(
            len(p.generated_amounts) - len(p.usable_amounts) for p in allowed_stakes.plans
        )
        self.snapshot.asset_planning = allowed_stakes.plans
        self.snapshot.candidate_filter_summary = FilterSummary(
            reason_counts=counts, total_raw_candidates=turned_away + sum(map(bool, refusals))
        )
        if limits.undervalues_usdc:
            self.snapshot.notes.append("The chain values USDC below $0.90, so none is staked.")
        for candidate, reasons in zip(offered, refusals, strict=True):
            if reasons:
                self.snapshot.notes.append(
                    f"{candidate.tags[1]} was refused: {', '.join(reasons)}."
                )

    def _note_findings(self, choice: Shortlist) -> None:
        searched, snapshot = choice.searched, self.snapshot
        summary = snapshot.candidate_filter_summary
        summary.total_raw_candidates += searched.examined
        summary.total_eligible_candidates = summary.limited_candidates = searched.examined
        summary.planned_candidates = len(choice.ranked)
        # Near a close, a search is meant to use all the time that there is.
        if searched.stopped_by == "search_budget_stop" and not (self.estimate and choice.ranked):
            snapshot.add_reasons(["search_budget_stop"])
        if searched.faults:
            snapshot.notes.append(f"The engine could not run {searched.faults} simulations.")
        if self.estimate:
            snapshot.notes.append(self.estimate.describe())
        if choice.ranked:
            snapshot.finding = "throw" if choice.chosen else "pass"

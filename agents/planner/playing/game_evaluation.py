"""Looking at one game: what may be staked in it, and which throw would be best."""

import asyncio
import time
from collections import Counter
from fractions import Fraction
from functools import partial
from typing import NamedTuple

from agents.planner.choosing import seed_throws
from agents.planner.choosing.choice import Shortlist, choose
from agents.planner.choosing.ranking import RISKS, Ranker
from agents.planner.choosing.stake_limits import AllowedStakes, StakeLimits
from agents.planner.choosing.timing import Turn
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


class Sending(NamedTuple):
    answered_at_s: float
    height: int | None
    """The block that took the throw, if the board has shown it."""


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
        self.pool = inputs.planner.pool
        self.ready_at_s: float | None = None
        """When a search for the close ended, or was meant to. Its board is checked on sending."""
        self.closes_at_height: int | None = None
        self.quiet_decision: str | None = None
        self.sending: Sending | None = None
        self._notes = list(snapshot.notes)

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
        if follow_board and choice.chosen and await self.board_has_changed():
            choice = await self._search_again(choice, allowed_stakes.wagers, past, deadline)
        self.choice = choice
        self._note_findings(self.choice)

    async def search_imagined(self, board: Board, limits: StakeLimits, turn: Turn) -> Shortlist:
        """Search a board that is not the game's own, for a throw within these limits."""
        imagined = GameEvaluation(self.inputs, self.game_id, board, self.snapshot)
        imagined.pool, settings = self.pool, self.inputs.settings
        imagined.estimate = await estimate_for(self.inputs.planner, board, turn.stage)
        wagers = limits.allowed_stakes().wagers
        seconds = min(turn.seconds, _FIRST_SEARCH_SHARE * settings.max_ms / 1000)
        return await imagined._search(limits, wagers, [], [], settings.max_candidates, seconds)

    async def choose_filler(self, filler: Wager) -> Shortlist:
        """Return the launches with the best odds for a throw that others will follow."""
        self.estimate = await estimate_for(self.inputs.planner, self.board, "early")
        limits, settings = self.inputs.limits(self.game_id, self.board), self.inputs.settings
        return await self._search(
            limits, [filler], [], [], settings.max_candidates, settings.max_ms / 1000
        )

    def drop_search(self) -> None:
        """Forget a search whose board somebody has changed."""
        self.choice = self.snapshot.finding = self.ready_at_s = self.quiet_decision = None
        self.pool, self.snapshot.global_reasons = self.inputs.planner.pool, []
        self.snapshot.notes = [*self._notes, "Somebody threw during the search, which was dropped."]

    async def _lines(self, past: list[Decision]) -> list[seed_throws.Line]:
        settings, board = self.inputs.settings, self.board
        lines = seed_throws.manual_lines(board, self.inputs.user, settings.human_learning)
        if settings.profile.effective.copy_slammer_when_same_hole_type:
            result = await asyncio.to_thread(load_engine(self.inputs.planner.mode.wasm).run, board)
            lines += seed_throws.copied_lines(board, result.outcome(board), past)
        return lines

    async def board_has_changed(self) -> bool:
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
            self.pool,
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
                name = candidate.tags[1].partition(":")[2]
                why = ", ".join(reasons).replace("_", " ")
                self.snapshot.notes.append(f"The offered throw {name} was refused: {why}.")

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

"""Throws to simulate first: manual ones, past winners and a manager's candidates."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from datetime import datetime

from agents.planner.choosing.stake_limits import StakeLimits
from agents.planner.search.candidate import Candidate, SampledThrow, Scenario
from shared.collider.board import Board, Wager
from shared.collider.bonuses import is_slam
from shared.collider.engines import Landings
from shared.collider.overlays import CandidateSet, FutureScenario, Source
from shared.collider.rules import WIN
from shared.collider.settings import HumanLearning
from shared.collider.throws import Controls
from shared.store.collider_throws import Decision

_MOST_COPIES = 12

Line = tuple[Controls, Source, tuple[str, ...]]


def manual_lines(board: Board, user: str, learning: HumanLearning) -> list[Line]:
    """Return the watched players' manual throws, which are those with no commit."""
    watched = dict.fromkeys(learning.addresses, "manual-tracked-address")
    if learning.learn_own_manual_throws:
        watched[user] = "manual-own-address"
    lines: list[Line] = [
        (
            Controls.of(throw.launch, board.physics),
            "manual",
            ("manual-example-seed", watched[throw.user]),
        )
        for throw in reversed(board.throws)
        if throw.user in watched and throw.data_commit is None
    ]
    return lines[: learning.max_seeds_per_cycle] if learning.enabled else []


def copied_lines(board: Board, as_it_stands: Landings, past: Sequence[Decision]) -> list[Line]:
    """Return the planner's own past winners on this map, and the slammers now on the board."""
    own: list[Line] = [
        (decision.controls, "history", ("own-winner",))
        for decision in past
        if decision.hole_type == WIN and decision.map_name == board.name
    ]
    slammers: list[Line] = [
        (Controls.of(throw.launch, board.physics), "history", ("board-slammer",))
        for throw, hole, end_frame in zip(board.throws, *as_it_stands, strict=True)
        if is_slam(throw, hole, end_frame, board.physics.slammer_frames)
    ]
    return own[:_MOST_COPIES] + slammers[::-1][:_MOST_COPIES]


def at_each_stake(lines: Sequence[Line], wagers: Sequence[Wager]) -> list[Candidate]:
    return [
        Candidate(controls, wager, source, tags)
        for wager in wagers
        for controls, source, tags in lines
    ]


def manager_candidates(
    offered: CandidateSet | None, board: Board, limits: StakeLimits, at: datetime
) -> list[Candidate]:
    if offered is None or not offered.is_active(at):
        return []
    return [
        Candidate(
            spec.controls,
            limits.wager(spec.asset, spec.amount),
            "manager",
            ("manager-proposed", f"manager-candidate:{spec.id}", *spec.tags),
            tuple(_futures(spec.future_scenarios, board, limits)),
        )
        for spec in offered.candidates
        if spec.enabled
    ]


def _futures(
    scenarios: list[FutureScenario], board: Board, limits: StakeLimits
) -> Iterator[Scenario]:
    """Yield a manager's scenarios, except those that throw an asset with no price."""
    for scenario in scenarios:
        throws = [throw for throw in scenario.future_throws if throw.enabled]
        if not throws or any(throw.asset not in limits.quotes for throw in throws):
            continue
        after = (
            SampledThrow(
                replace(limits.wager(throw.asset, throw.amount), user=throw.user or limits.user),
                throw.controls.launch(board.physics),
                throw.enter_frame_offset,
            )
            for throw in throws
        )
        yield Scenario(f"manager:{scenario.id}", scenario.weight, after=tuple(after))

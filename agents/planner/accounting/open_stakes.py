"""Tracks each stake until it settles, even while the planner is paused or cannot play.

A throw is known by its `data_commit`. Finding that on the board is the only proof that it was
made. The final report lacking it proves that it was not, as does a signed intent's expiry.
"""

import asyncio
import json
import logging
import time
from collections import Counter, defaultdict
from collections.abc import Sequence
from contextlib import suppress
from datetime import timedelta
from typing import Any

from agents.planner.accounting.intents import confirm_from_board, follow_intents
from agents.planner.accounting.results import actual_outcome, profit_by_asset, result_entry
from agents.planner.context import PlannerContext
from mesh.errors import MeshError, TryAgain
from mesh.log import topic
from shared.clock import now
from shared.collider.canonical import Artifact
from shared.collider.chain import RPC_ERROR, GameReport, GameStatus, GameSummary
from shared.collider.reveal import REVEAL_SCHEMA, CommittedThrow, build_reveal, honest_score
from shared.collider.throws import Throw
from shared.collider.units import E8, to_e8
from shared.json_service import SERVICE_FAILED
from shared.store import collider_scores, collider_throws, planner_state
from shared.store.collider_throws import Decision

log = logging.getLogger(__name__)

_GIVE_UP_AFTER = 3
"""After this many unreadable games in one round, the chain itself is taken to be down."""
_LOST_AFTER = timedelta(hours=24)
_WATCH_S, _POLL_EVERY_S = 10.0, 0.1


async def await_acceptance(planner: PlannerContext, decision: Decision, *, is_signed: bool) -> None:
    """Watch a throw that was just sent, until it lands or is refused. `reconcile` takes over."""
    deadline = time.monotonic() + _WATCH_S
    with suppress(MeshError):
        while time.monotonic() < deadline:
            await (follow_intents(planner) if is_signed else confirm_from_board(planner, decision))
            async with planner.database.reading() as tx:
                fate, *_ = await collider_throws.outcome(tx, decision.decision_id)
            if fate != "accepted":
                return
            await asyncio.sleep(_POLL_EVERY_S)


async def reconcile(planner: PlannerContext) -> list[str]:
    """Update every open stake, and return the problems met.

    One game that cannot be read holds up no other.
    """
    troubles = []
    try:
        await follow_intents(planner)
    except TryAgain:
        raise
    except MeshError as error:
        troubles.append(f"a signed throw stays pending: {error}")
    async with planner.database.reading() as tx:
        watched = await collider_throws.watched(tx, planner.mode.chain)
    by_game: dict[str, list[Decision]] = defaultdict(list)
    for decision in watched:
        by_game[decision.game_id].append(decision)
    for game_id, decisions in by_game.items():
        token = topic.set(game_id)
        try:
            await _follow(planner, game_id, decisions)
        except TryAgain:
            raise
        except MeshError as error:
            troubles.append(f"game {game_id[:8]} stays open: {error}")
            if error.code == SERVICE_FAILED and len(troubles) >= _GIVE_UP_AFTER:
                break
        finally:
            topic.reset(token)
    return troubles


async def _follow(planner: PlannerContext, game_id: str, decisions: list[Decision]) -> None:
    is_overdue = now() - max(each.ts for each in decisions) > _LOST_AFTER
    game = await _game_if_known(planner, game_id)
    # Old games vanish, and a game and its report need not go at the same moment.
    found = None if game and game.is_live else await planner.chain.report(game_id)
    if not found and (game is None or game.status >= GameStatus.SETTLED):
        # The arena forgets a game only if its file was deleted. A real node may just be behind.
        if is_overdue or (game is None and planner.mode.rpc is None):
            await _write_off(planner, decisions)
            return
        if game is None:
            raise MeshError("The chain no longer knows it.", RPC_ERROR)
    if doubtful := [decision for decision in decisions if decision.fate != "placed"]:
        throws = found[0].throws_raw if found else (await planner.chain.board(game_id)).throws
        async with planner.database.writing() as tx:
            for decision in doubtful:
                if throw := decision.find_in(throws):
                    await collider_throws.confirm(tx, decision, throw)
                elif found:
                    _require_no_lookalike(decision, throws)
                    await collider_throws.make_void(tx, decision.decision_id)
                    log.info("the game settled without throw %s", decision.decision_id)
        decisions = [each for each in decisions if each.fate == "placed" or each.find_in(throws)]
    if decisions and found:
        await _book(planner, decisions, *found)


async def _game_if_known(planner: PlannerContext, game_id: str) -> GameSummary | None:
    try:
        return await planner.chain.game(game_id)
    except MeshError as error:
        if error.code != RPC_ERROR:
            raise
        return None


def _require_no_lookalike(decision: Decision, throws: Sequence[Throw]) -> None:
    """Raise if a throw matches ours but has no commit.

    A node that dropped commits would otherwise void every stake, and no limit would bite.
    """
    bare = (decision.user, decision.asset, decision.amount, None)
    if any((each.user, each.asset, each.amount, each.data_commit) == bare for each in throws):
        raise MeshError(
            "It has a throw like ours with no data_commit, so ours cannot be ruled out."
        )


async def _write_off(planner: PlannerContext, decisions: list[Decision]) -> None:
    by_asset = Counter[str]()
    for decision in decisions:
        by_asset[decision.asset] -= decision.value_e8
    lost_e8 = -by_asset.total()
    async with planner.database.writing() as tx:
        session_id = (await planner_state.get(tx, planner.mode.chain)).control.session_id
        await collider_throws.book_game(tx, decisions[0], session_id, -lost_e8, by_asset, None)
        for decision in decisions:
            await collider_throws.close(tx, decision.decision_id, None, None)
    log.warning("the chain has no report of this game; $%.2f is booked as lost", lost_e8 / E8)


async def _book(
    planner: PlannerContext, decisions: list[Decision], report: GameReport, raw: Any
) -> None:
    profits = dict(zip(report.user_order, report.pnl_usd, strict=True))
    throws = [throw for decision in decisions if (throw := decision.find_in(report.throws_raw))]
    if len(throws) < len(decisions) or any(each.user not in profits for each in decisions):
        raise MeshError("Its report leaves out a throw that is on its board.", RPC_ERROR)
    async with planner.database.reading() as tx:
        history = [
            CommittedThrow(
                json.loads(await collider_scores.artifact(tx, decision.data_commit)), throw.id
            )
            for decision, throw in zip(decisions, throws, strict=True)
        ]
        decided = [
            await collider_throws.entry_of(tx, decision.decision_id) for decision in decisions
        ]

    def score() -> list[tuple[Decision, dict[str, Any], Artifact, dict[str, Any]]]:
        """Build each result and reveal. This takes seconds in a crowded game."""
        actual, scored = actual_outcome(report), []
        for decision, entry, throw, made in zip(decisions, decided, throws, history, strict=True):
            result = result_entry(decision, entry, throw, report)
            reveal = build_reveal(made, history, actual, result["ts"])
            artifact = Artifact.of(reveal)
            result["honestScore"] = honest_score(reveal)
            result["predictionReveal"] = artifact.reference(REVEAL_SCHEMA)
            scored.append((decision, result, artifact, reveal))
        return scored

    scored = await asyncio.to_thread(score)
    async with planner.database.writing() as tx:
        if not await collider_throws.is_open(tx, decisions[0].decision_id):
            return
        session_id = (await planner_state.get(tx, planner.mode.chain)).control.session_id
        for decision, result, artifact, reveal in scored:
            await collider_throws.close(
                tx, decision.decision_id, result["actual"]["throwMatch"]["hole_type"], result
            )
            await collider_scores.add(tx, decision, artifact, reveal)
            profit, by_asset = profits[decision.user], profit_by_asset(report, decision.user)
            if await collider_throws.book_game(
                tx, decision, session_id, to_e8(profit), by_asset, raw
            ):
                log.info(
                    "[%s] settled: %+.2f USD on %s", planner.mode.chain, profit, decision.map_name
                )

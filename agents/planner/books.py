"""Following each stake to its end. It goes on while the planner is paused or cannot play.

A throw is known by its `data_commit`. Finding that on the board is the only proof that it was
made, and its game closing without it is the only proof that it was not.
"""

import logging
from collections import defaultdict
from collections.abc import Sequence
from typing import Any

from agents.planner.desk import Desk
from agents.planner.results import result_entry
from mesh.errors import MeshError, TryAgain
from mesh.log import topic
from shared.collider.chain import RPC_ERROR, Report
from shared.collider.throws import Throw
from shared.collider.units import to_e8
from shared.store import planner_state, stakes
from shared.store.stakes import Decision

log = logging.getLogger(__name__)


async def reconcile(desk: Desk) -> list[str]:
    """Returns what went wrong. One game that cannot be read holds up no other."""
    async with desk.database.reading() as tx:
        watched = await stakes.watched(tx, desk.seat.chain)
    by_game: dict[str, list[Decision]] = defaultdict(list)
    for decision in watched:
        by_game[decision.game_id].append(decision)
    troubles = []
    for game_id, decisions in by_game.items():
        token = topic.set(game_id)
        try:
            await _follow(desk, game_id, decisions)
        except TryAgain:
            raise
        except MeshError as error:
            troubles.append(f"game {game_id[:8]} stays open: {error}")
            if error.code != RPC_ERROR:
                break
        finally:
            topic.reset(token)
    return troubles


async def _follow(desk: Desk, game_id: str, decisions: list[Decision]) -> None:
    # The status is read first: a game seen closed cannot gain a throw before its board is read.
    is_live = (await desk.chain.game(game_id)).is_live
    if doubtful := [decision for decision in decisions if decision.fate != "placed"]:
        throws = (await desk.chain.board(game_id)).throws
        async with desk.database.writing() as tx:
            for decision in doubtful:
                if throw := _find(decision, throws):
                    await stakes.confirm(tx, decision.decision_id, throw.id, throw.value_usd_e8)
                elif not is_live:
                    await stakes.make_void(tx, decision.decision_id)
                    log.info("the game closed without throw %s", decision.decision_id)
        decisions = [decision for decision in decisions if _find(decision, throws)]
    if decisions and not is_live and (found := await desk.chain.report(game_id)):
        await _book(desk, decisions, *found)


async def _book(desk: Desk, decisions: list[Decision], report: Report, raw: Any) -> None:
    profits = dict(zip(report.user_order, report.pnl_usd, strict=True))
    async with desk.database.writing() as tx:
        session_id = (await planner_state.get(tx, desk.seat.chain)).control.session_id
        for decision in decisions:
            throw = _find(decision, report.throws_raw)
            if throw is None or decision.user not in profits:
                raise MeshError("Its report leaves out a throw that is on its board.", RPC_ERROR)
            decided = await stakes.entry_of(tx, decision.decision_id)
            result = result_entry(decision, decided, throw, report)
            hole_type = result["actual"]["throwMatch"]["hole_type"]
            await stakes.close(tx, decision.decision_id, hole_type, result)
            profit = profits[decision.user]
            if await stakes.book_game(tx, decision, session_id, to_e8(profit), raw):
                where = f"{decision.map_name} ({desk.seat.chain})"
                log.info(
                    "settled: %+.2f USD on %s, with %d of our throws", profit, where, len(decisions)
                )


def _find(decision: Decision, throws: Sequence[Throw]) -> Throw | None:
    wanted = (decision.data_commit, decision.user)
    return next((throw for throw in throws if (throw.data_commit, throw.user) == wanted), None)

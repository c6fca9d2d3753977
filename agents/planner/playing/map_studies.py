"""What the planner learns of each map: by simulation while it is idle, and from its own throws."""

import asyncio
import logging
import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from agents.planner.context import PlannerContext
from agents.planner.search.study import probe_map, study_map
from agents.planner.search.throw_estimate import ThrowEstimate
from mesh.errors import MeshError
from shared.clock import now
from shared.collider.board import Board
from shared.collider.engines import load_engine
from shared.collider.game_close import Stage
from shared.collider.map_knowledge import MapKnowledge, map_key
from shared.store import collider_maps

log = logging.getLogger(__name__)

_CORE_SHARE = 0.25
_MOST_WAITING = 20


async def estimate_for(planner: PlannerContext, board: Board, stage: Stage) -> ThrowEstimate | None:
    """Return the estimate for a throw, or None if later throws do not rewrite this map."""
    if not board.assets:
        return None
    key = _key(planner, board)
    async with planner.database.reading() as tx:
        known = await collider_maps.knowledge(tx, key)
        attempts = await collider_maps.attempts(tx, planner.mode.chain, key)
    if known is None:
        known = await asyncio.to_thread(probe_map, load_engine(planner.mode.wasm), board)
        await _keep(planner, key, known)
        if known.is_rewritten:
            log.info("any later throw rewrites a game on %s; playing for the close", board.name)
    return ThrowEstimate(known, stage, now(), attempts) if known.is_rewritten else None


async def note_throw(
    planner: PlannerContext, board: Board, stage: Stage, decided: dict[str, Any]
) -> None:
    """Store a throw as an attempt on the board that was searched."""
    async with planner.database.writing() as tx:
        await collider_maps.add_attempt(
            *(tx, planner.mode.chain, _key(planner, board), decided["decisionId"], stage),
            *(len(board.throws), decided["basePrediction"]["massUsd"]),
        )


async def review_throws(planner: PlannerContext) -> None:
    async with planner.database.writing() as tx:
        wrong = await collider_maps.check_accepted_masses(tx, planner.mode.chain)
        await collider_maps.review_settled(tx, planner.mode.chain)
    for predicted, given in wrong:
        log.warning("the chain gave a throw a mass of %r, where %r was predicted", given, predicted)


class MapStudies:
    """Learns one map at a time, on a share of one core, and never during a cycle."""

    def __init__(self, planner: PlannerContext) -> None:
        self._planner = planner
        self._asked: set[str] = set()
        self._waiting = asyncio.Queue[tuple[str, Board, MapKnowledge]](_MOST_WAITING)
        self._is_idle = asyncio.Event()

    def ask(self, board: Board, known: MapKnowledge) -> None:
        key = _key(self._planner, board)
        if not (known.is_complete or key in self._asked or self._waiting.full()):
            self._asked.add(key)
            self._waiting.put_nowait((key, board, known))

    @contextmanager
    def held(self) -> Iterator[None]:
        self._is_idle.clear()
        try:
            yield
        finally:
            self._is_idle.set()

    async def run(self) -> None:
        while True:
            key, board, known = await self._waiting.get()
            try:
                known = await self._study(board, known)
                await _keep(self._planner, key, known)
                log.info("%s: %s", board.name, known.describe())
            except MeshError as error:
                log.warning("%s could not be learnt: %s", board.name, error)

    async def _study(self, board: Board, known: MapKnowledge) -> MapKnowledge:
        steps = study_map(load_engine(self._planner.mode.wasm), board, known)
        while not known.is_complete:
            await self._is_idle.wait()
            began = time.monotonic()
            known = await asyncio.to_thread(steps.__next__)
            await asyncio.sleep((time.monotonic() - began) * (1 / _CORE_SHARE - 1))
        return known


def _key(planner: PlannerContext, board: Board) -> str:
    return map_key(board, load_engine(planner.mode.wasm).sha256)


async def _keep(planner: PlannerContext, key: str, known: MapKnowledge) -> None:
    async with planner.database.writing() as tx:
        await collider_maps.keep(tx, key, known)

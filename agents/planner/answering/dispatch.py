"""Routes each request that the planner answers to its handler."""

import asyncio
import logging
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

from pydantic import ValidationError

from agents.planner.answering import changes
from agents.planner.answering.dry_run import dry_run
from agents.planner.answering.replay import trace
from agents.planner.answering.replay_svg import storyboard
from agents.planner.answering.wallet_check import check_wallet
from agents.planner.context import PlannerContext
from agents.planner.playing import onboarding
from mesh.agent import Handlers
from mesh.errors import BAD_REQUEST, MeshError, explain
from mesh.message import Done
from mesh.node import Delivery
from mesh.roster import Roster
from shared.collider.board import Board
from shared.collider.camel_models import Camel
from shared.collider.chain import AssetMeta
from shared.collider.engines import Engine, load_engine
from shared.collider.patch import SettingsPatch, patched
from shared.collider.settings import write_settings
from shared.manager.approval import approved
from shared.protocol.collider import (
    AskChain,
    ControlPlanner,
    DrawReplay,
    PatchSettings,
    RequestTokens,
    SetCandidateSet,
    SetOverlay,
    TraceGame,
)
from shared.protocol.manager import Answer, CarryOut, DryRun
from shared.store import collider_games, collider_throws, planner_state

log = logging.getLogger(__name__)

_WINDOWS = {"calibrate": 100, "full_clean": 1000}
_MESSAGES = {
    "start": "Playing.",
    "stop": "Paused by the operator.",
    "target_game": "The target game will be tried first.",
    "clear_target_game": "There is no target game.",
    "end_window": "The window has ended, and the score counts every throw.",
}


@dataclass(frozen=True)
class Requests:
    planner: PlannerContext
    roster: Roster
    wake: Callable[[], None]
    _engine_turn: asyncio.Lock = field(default_factory=asyncio.Lock)
    """Lets one replay or dry run use the engine at a time, so that play goes on."""

    def handlers(self) -> Handlers:
        return {
            ControlPlanner: self.control,
            SetOverlay: self.set_overlay,
            SetCandidateSet: self.set_candidates,
            PatchSettings: self.patch_settings,
            CarryOut: self.carry_out,
            DryRun: self.dry_run,
            AskChain: self.ask_chain,
            RequestTokens: self.request_tokens,
            DrawReplay: self.draw_replay,
            TraceGame: self.trace_game,
        }

    async def control(self, delivery: Delivery[ControlPlanner]) -> Done:
        order, chain = delivery.message, self.planner.mode.chain
        async with self.planner.database.writing() as tx:
            control = (await planner_state.get(tx, chain)).control
            match order.action:
                case "calibrate" | "full_clean" | "baseline_reset" as action:
                    throws = order.throws_target or self._usual_window(action)
                    last_seq = await collider_throws.last_seq(tx)
                    changed = control.opening(action, throws, last_seq, order.exclusive)
                case _:
                    changed = control.after(order.action, _MESSAGES[order.action], order.game_id)
            await planner_state.save(tx, chain, control=changed)
        log.info("%s", changed.last_message)
        self.wake()
        return Done()

    def _usual_window(self, action: str) -> int:
        return _WINDOWS.get(action) or self.planner.settings().baseline_reset_throws

    async def set_overlay(self, delivery: Delivery[SetOverlay]) -> Done:
        overlay, chain = delivery.message.overlay, self.planner.mode.chain
        async with self.planner.database.writing() as tx:
            if overlay:
                state = await planner_state.get(tx, chain)
                overlay.require_holes_among(state.sighting.hole_names)
            await planner_state.save(tx, chain, overlay=overlay)
        return Done()

    async def set_candidates(self, delivery: Delivery[SetCandidateSet]) -> Done:
        offered = delivery.message.candidate_set
        async with self.planner.database.writing() as tx:
            await planner_state.save(tx, self.planner.mode.chain, candidate_set=offered)
        return Done()

    async def patch_settings(self, delivery: Delivery[PatchSettings]) -> Done:
        # The store's lock keeps this from falling between an approved change and its snapshot.
        async with self.planner.database.writing():
            try:
                patch = SettingsPatch.model_validate(delivery.message.patch)
                values = patched(self.planner.stored_settings(), patch)
            except ValidationError as error:
                raise MeshError(f"The patch is invalid ({explain(error)}).", BAD_REQUEST) from None
            write_settings(self.planner.mode.settings_file, values)
        log.info("the operator set %s", ", ".join(values) or "nothing")
        self.wake()
        return Done()

    async def carry_out(self, delivery: Delivery[CarryOut]) -> Answer:
        outcome = await changes.carry_out(self.planner, approved(delivery.message, self.roster))
        self.wake()
        return Answer(content=outcome)

    async def dry_run(self, delivery: Delivery[DryRun]) -> Answer:
        async with self._engine_turn:
            tried = await dry_run(self.planner, await self._user(), delivery.message.change)
        return Answer(content=tried.as_json())

    async def ask_chain(self, delivery: Delivery[AskChain]) -> Answer:
        chain, game_id = self.planner.chain, delivery.message.game_id or ""
        content: dict[str, Any]
        match delivery.message.about:
            case "assets":
                listed = await chain.assets()
                content = {each["asset"]: AssetMeta(**each).model_dump() for each in listed}
            case "balances":
                balances = await chain.balances(await self._user())
                content = {id: str(held) for id, held in balances.items()}
            case "appraisal":
                content = (await check_wallet(self.planner, await self._user())).as_json()
            case "game":
                content = (await chain.game(game_id)).model_dump(mode="json")
            case "sim_input":
                content = (await chain.board(game_id)).document
        return Answer(content=content)

    async def request_tokens(self, delivery: Delivery[RequestTokens]) -> Done:
        receipt = await onboarding.ask_faucet(
            self.planner, await self._user(), delivery.envelope.id
        )
        if receipt.answer != "accepted":
            raise MeshError(f"The request for test tokens failed. {receipt.detail}", BAD_REQUEST)
        self.wake()
        return Done()

    async def draw_replay(self, delivery: Delivery[DrawReplay]) -> Answer:
        order = delivery.message
        board = await self._board_to_run(order.game_id)
        return await self._with_engine(
            lambda engine: storyboard(engine, order.game_id, board, order.frames, exact=order.exact)
        )

    async def trace_game(self, delivery: Delivery[TraceGame]) -> Answer:
        planner, game_id = self.planner, delivery.message.game_id
        board = (await self._board_to_run(game_id)).with_assets(await planner.chain.assets())
        user = await self._user()
        async with planner.database.reading() as tx:
            leaders = await collider_games.leaders(tx, planner.mode.chain, game_id)
        return await self._with_engine(lambda engine: trace(engine, game_id, board, user, leaders))

    async def _user(self) -> str:
        return await self.planner.connection.user()

    async def _board_to_run(self, game_id: str) -> Board:
        await (await self.planner.connection.release()).require_engine(game_id)
        return await self.planner.chain.board(game_id)

    async def _with_engine(self, work: Callable[[Engine], Camel]) -> Answer:
        async with self._engine_turn:
            made = await asyncio.to_thread(lambda: work(load_engine(self.planner.mode.wasm)))
        return Answer(content=made.as_json())

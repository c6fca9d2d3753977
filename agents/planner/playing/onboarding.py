"""Getting ready to play: an address, test tokens, and proof that the engine fits the chain."""

import asyncio
import logging
import secrets

from agents.planner.context import PlannerContext
from mesh.envelope import new_id
from mesh.errors import MeshError
from shared.clock import now
from shared.collider.chain import GameStatus, Receipt
from shared.collider.engines import load_engine
from shared.collider.play_mode import PlayMode
from shared.collider.settings import in_force, read_settings, write_settings
from shared.collider.units import USDC
from shared.config.settings import Settings
from shared.store import planner_state

log = logging.getLogger(__name__)

TEST_DOLLARS = 1000
_GAMES_TO_TRY = 5


def ensure_address(mode: PlayMode, environment: Settings) -> str:
    """Creates the settings file if there is none."""
    stored = read_settings(mode.settings_file)
    if user := in_force(stored, environment).user:
        if not mode.settings_file.exists():
            write_settings(mode.settings_file, {})
        return user
    user = secrets.token_hex(32)
    began = stored.onboarding.model_copy(
        update={"auto_generated_user": True, "bootstrapped_at": now()}
    )
    write_settings(mode.settings_file, {"user": user, "onboarding": began.as_json()})
    log.info("made the address %s", user)
    return user


async def request_test_tokens(planner: PlannerContext, user: str) -> None:
    """Once for each chain. A failure is recorded, and tried again at the next start."""
    stored = read_settings(planner.mode.settings_file)
    is_ours_to_fund = planner.mode.rpc is None or (
        stored.onboarding.auto_generated_user and stored.user == user
    )
    if not is_ours_to_fund:
        return
    balances = await planner.chain.balances(user)
    # A practice wallet that the arena has never heard of means that the arena is a new one.
    if (await planner.standing())[0].faucet_user == user and (planner.mode.rpc or balances):
        return
    if balances.get(USDC):  # An earlier request went through, and its answer was lost.
        await _note_faucet(planner, user, Receipt("accepted"))
    else:
        await ask_faucet(planner, user, new_id())


async def ask_faucet(planner: PlannerContext, user: str, request_id: str) -> Receipt:
    decimals = {asset["asset"]: int(asset["decimals"]) for asset in await planner.chain.assets()}
    receipt = Receipt("refused", "The chain lists no USDC.")
    if USDC in decimals:
        amount = TEST_DOLLARS * 10 ** decimals[USDC]
        receipt = await planner.chain.request_tokens(USDC, user, amount, request_id)
    await _note_faucet(planner, user, receipt)
    return receipt


async def _note_faucet(planner: PlannerContext, user: str, receipt: Receipt) -> None:
    is_paid = receipt.answer == "accepted"
    outcome = {
        "requested_test_tokens_at": now() if is_paid else None,
        "request_test_tokens_failed_at": None if is_paid else now(),
        "request_test_tokens_failure": None if is_paid else receipt.detail,
    }
    onboarding = read_settings(planner.mode.settings_file).onboarding.model_copy(update=outcome)
    write_settings(planner.mode.settings_file, {"onboarding": onboarding.as_json()})
    if is_paid:
        async with planner.database.writing() as tx:
            await planner_state.save(tx, planner.mode.chain, faucet_user=user)
        log.info("the faucet accepted a request for %d test USDC", TEST_DOLLARS)
    else:
        log.error("the request for test tokens failed: %s", receipt.detail)


async def engine_fits_chain(planner: PlannerContext) -> bool:
    """Replay a settled game. False if there is none yet; raises if the outcomes differ."""
    settled = await planner.chain.games(GameStatus.SETTLED.mask)
    settled.sort(key=lambda game: game.last_throw_height or 0, reverse=True)
    for game in [game for game in settled if game.throws][:_GAMES_TO_TRY]:
        found = await planner.chain.report(game.game_id)
        if found is None:
            continue
        board = await planner.chain.board(game.game_id)
        result = await asyncio.to_thread(load_engine(planner.mode.wasm).run, board)
        # The frame of a ball still in flight at the end says only where each runner stopped.
        ours = {
            id: (hole, min(frame, board.last_frame - 1)) for id, hole, frame, _ in result.per_throw
        }
        theirs = {
            id: (each.hole_type, min(each.end_frame or 0, board.last_frame - 1))
            for id, each in found[0].landings.items()
        }
        if ours != theirs:
            wrong = sum(ours.get(id) != theirs.get(id) for id in ours.keys() | theirs.keys())
            raise MeshError(
                f"This engine does not reproduce the chain: {wrong} of {len(board.throws)} throws "
                f"ended differently in game {game.game_id[:8]}. Get the chain's own sim_core.wasm."
            )
        log.info("the engine reproduced all %d throws of game %s", len(ours), game.game_id[:8])
        return True
    return False

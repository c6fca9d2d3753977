"""Getting ready to play: an address, test tokens, and proof that the engine fits the chain."""

import logging
import secrets
from typing import Any

from pydantic.alias_generators import to_camel

from agents.planner.context import PlannerContext
from mesh.envelope import new_id
from mesh.errors import MeshError
from shared.clock import now
from shared.collider.chain import Receipt
from shared.collider.first_settings import RC1_SIZES, RC1_STOP_LOSS, stored_or_first
from shared.collider.play_mode import PlayMode
from shared.collider.replay_guard import replay_settled_game
from shared.collider.settings import (
    PlannerSettings,
    in_force,
    read_settings,
    write_settings,
)
from shared.collider.signed_release import Rc1
from shared.collider.units import USDC, read_id
from shared.config.settings import Settings
from shared.store import collider_networks, planner_state

log = logging.getLogger(__name__)

TEST_DOLLARS = 1000


def ensure_address(mode: PlayMode, environment: Settings) -> str:
    """Return the planner's address, creating it and the settings file if need be."""
    stored = stored_or_first(mode.settings_file, environment)
    if not mode.settings_file.exists():
        write_settings(mode.settings_file, stored.as_json())
    if user := in_force(stored, environment).user:
        return user
    user = secrets.token_hex(32)
    began = stored.onboarding.model_copy(
        update={"auto_generated_user": True, "bootstrapped_at": now()}
    )
    write_settings(mode.settings_file, {"user": user, "onboarding": began.as_json()})
    log.info("made the address %s", user)
    return user


async def prepare_to_play(planner: PlannerContext) -> None:
    release = await planner.connection.release()
    if planner.mode.rpc:
        await _join_network(planner, is_signed=isinstance(release, Rc1))
    if planner.mode.is_staking:
        await release.require_ready()
    named = planner.environment.collider_bot_user
    if named and read_id(named) != release.user:
        raise MeshError("On RC1 the planner plays as its wallet, so name no other user for it.")
    seat = planner.mode.describe() + (", by signed throws" if isinstance(release, Rc1) else "")
    await planner.report(seat=seat, user=release.user)
    if not await _is_on_rc1(planner):
        await request_test_tokens(planner, release.user)
        return
    if planner.mode.is_staking:
        _lower_sizes_for_rc1(planner)
    if advice := planner.settings().advice_if_none_allowed(
        await planner.chain.balances(release.user)
    ):
        log.warning("%s", advice)


async def _join_network(planner: PlannerContext, *, is_signed: bool) -> None:
    """Take over the session and stakes that this network has under any other address."""
    chain, domain = planner.mode.chain, planner.mode.network.domain if is_signed else None
    async with planner.database.writing() as tx:
        for other in await collider_networks.other_names(tx, chain, domain):
            await collider_networks.merge_into(tx, chain, other)
            log.info("%s is the same network, so its session and its stakes go on here", other)


async def _is_on_rc1(planner: PlannerContext) -> bool:
    """Return whether this is an outside RC1 chain.

    The arena keeps its own faucet and prices, whichever protocol it speaks.
    """
    return planner.mode.rpc is not None and isinstance(await planner.connection.release(), Rc1)


def _lower_sizes_for_rc1(planner: PlannerContext) -> None:
    """Lower the default stake sizes for RC1, once.

    The usual sizes suit $1,000, and RC1's faucet gives about $100. The new sizes are written to
    the file, where the operator sees them. Any that were chosen there are kept.
    """
    stored, usual = planner.stored_settings(), PlannerSettings()
    if stored.onboarding.suited_to_rc1_at:
        return
    changes: dict[str, Any] = {}
    for group in (RC1_SIZES, RC1_STOP_LOSS):
        if all(getattr(stored, name) == getattr(usual, name) for name in group):
            changes |= group
        else:
            log.warning("your own %s will hold on RC1", ", ".join(map(to_camel, group)))
    written = stored.model_copy(update=changes).model_dump(mode="json", include=set(changes))
    done = stored.onboarding.model_copy(update={"suited_to_rc1_at": now()})
    write_settings(planner.mode.settings_file, written | {"onboarding": done.as_json()})
    if written:
        lowered = ", ".join(f"{name} to {value}" for name, value in written.items())
        log.info("to suit RC1, set %s in %s", lowered, planner.mode.settings_file)


async def request_test_tokens(planner: PlannerContext, user: str) -> None:
    """Ask the faucet for test tokens, once for each chain.

    A failure is recorded, and tried again at the next start.
    """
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
    if await _is_on_rc1(planner):
        return Receipt("unsent", "On RC1, fund the wallet from the command line; see docs/rc1.md.")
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
    """Return whether the engine reproduced a settled game.

    It is False if no game has settled yet. Raises if one ends differently on this engine.
    """
    release = await planner.connection.release()
    replayed = await replay_settled_game(planner.chain, release, planner.mode.wasm)
    if replayed:
        log.info("%s", replayed)
    return bool(replayed)

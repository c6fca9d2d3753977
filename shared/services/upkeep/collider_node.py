"""Checking an outside Collider node as far as can be done without signing or staking."""

import asyncio
import math
from collections.abc import AsyncIterator, Awaitable, Callable
from dataclasses import dataclass
from fractions import Fraction
from functools import partial

from mesh.errors import MeshError
from shared.collider.chain import LIVE, RPC_ERROR, AssetMeta, Chain, GameReport, GameStatus
from shared.collider.connection import Connection
from shared.collider.engines import load_engine
from shared.collider.first_settings import stored_or_first
from shared.collider.play_mode import PlayMode
from shared.collider.rc1.ethereum import address_of
from shared.collider.rc1.network import WRONG_NETWORK
from shared.collider.rc1.wallet import NO_WALLET, Keystore, read_passphrase
from shared.collider.release import OTHER_ENGINE, WALLET_BUSY, Release
from shared.collider.replay_guard import NOTHING_TO_REPLAY, replay_settled_game
from shared.collider.settings import PlannerSettings, in_force
from shared.collider.signed_release import Rc1
from shared.collider.throws import Controls, Order
from shared.collider.units import E8
from shared.collider.unplayable import require_playable
from shared.config.home import Home
from shared.config.json_toml import read_document
from shared.config.settings import Settings
from shared.http import http_client
from shared.services.upkeep.doctor import Finding, Level

_Findings = AsyncIterator[tuple[Level, str]]
_GAMES_TO_ASK_ABOUT = 10
_NOBODY = "00" * 32


@dataclass(frozen=True)
class _Node:
    chain: Chain
    release: Release
    mode: PlayMode
    settings: PlannerSettings


async def examine_node(home: Home, environment: Settings) -> list[Finding]:
    """Check Collider's files and, unless the planner plays in the arena, its node."""
    try:
        Keystore.find(home.wallet)
    except MeshError as error:
        return [Finding("wallet", "fail", str(error))]
    try:
        if home.provider_keys.exists():
            read_document(home.provider_keys)
    except MeshError as error:
        return [Finding("co-manager", "fail", f"{error} Delete it, and connect the model again.")]
    try:
        mode = PlayMode.of(home, environment)
        settings = in_force(stored_or_first(mode.settings_file, environment), environment)
        require_playable(settings)
    except MeshError as error:
        return [Finding("planner", "fail", environment.redactor()(str(error)))]
    if mode.rpc is None:
        return []
    async with http_client(timeout=20) as client:
        chain = Chain(client, lambda: mode.rpc, mode.redact)
        try:
            release = await Connection(chain, mode, settings.user or _NOBODY).release()
        except MeshError as error:
            check = "network" if error.code == WRONG_NETWORK else "protocol"
            return [Finding(check, "fail", mode.redact(str(error)))]
        node = _Node(chain, release, mode, settings)
        checks = [_protocol, _methods, _engine, _replay]
        if isinstance(release, Rc1):
            checks = [_protocol, _network, _methods, _engine, _wallet, _intent, _replay]
        return [finding for check in checks for finding in await _run(check, node)]


async def _run(check: Callable[[_Node], _Findings], node: _Node) -> list[Finding]:
    name, found = check.__name__.lstrip("_"), []
    try:
        async for level, detail in check(node):
            found.append(Finding(name, level, node.mode.redact(detail)))
    except MeshError as error:
        found.append(Finding(name, "fail", node.mode.redact(str(error))))
    return found


async def _protocol(node: _Node) -> _Findings:
    live = await node.chain.games(LIVE)
    yield "ok", f"The node speaks {node.release.name}, and has {len(live)} live games."


async def _network(node: _Node) -> _Findings:
    pinned, height = node.mode.network, await node.release.height()
    yield "ok", f"It is the pinned one, on EVM chain {pinned.evm_chain_id}, at height {height}."


async def _methods(node: _Node) -> _Findings:
    """Make each read that play needs. One about a game fails if it does so for every game tried."""
    chain, refusals = node.chain, list[str]()

    async def ask(read: Callable[..., Awaitable[object]], *tries: tuple[str, ...]) -> None:
        errors = []
        for arguments in tries:
            try:
                await read(*arguments)
                return
            except MeshError as error:
                errors.append(str(error))
        refusals.extend(errors[:1])

    async def newest(mask: int) -> list[tuple[str]]:
        games = [game for game in await chain.games(mask) if mask == LIVE or game.throws]
        games.sort(key=lambda game: game.last_throw_height or 0, reverse=True)
        return [(game.game_id,) for game in games[:_GAMES_TO_ASK_ABOUT]]

    live, settled = await newest(LIVE), await newest(GameStatus.SETTLED.mask)
    await ask(chain.assets, ())
    await ask(chain.balances, (node.settings.user or _NOBODY,))
    await ask(node.release.prices, ())
    await ask(chain.read, ("getHoleRules",))
    await ask(chain.game, *live)
    await ask(chain.board, *live)
    if settled:
        await ask(partial(chain.read_as, GameReport, "getGameReport"), *settled)
    else:
        await ask(chain.report, (_NOBODY,))
    for refusal in refusals:
        yield "fail", refusal
    if not refusals:
        yield "ok", "It answers each read that play needs."


async def _engine(node: _Node) -> _Findings:
    engine = await asyncio.to_thread(load_engine, node.mode.wasm)
    yield "ok", f"Yours has SHA-256 {engine.sha256}."
    if not isinstance(node.release, Rc1):
        return
    games, mismatches = (await node.chain.games(LIVE))[:_GAMES_TO_ASK_ABOUT], []
    for game in games:
        try:
            await node.release.require_engine(game.game_id)
        except MeshError as error:
            if error.code != OTHER_ENGINE:
                raise
            mismatches.append(str(error))
    fitting = len(games) - len(mismatches)
    level: Level = "ok" if not mismatches else "note" if fitting else "fail"
    yield level, " ".join([f"{fitting} of {len(games)} live games name it.", *mismatches[:1]])


async def _wallet(node: _Node) -> _Findings:
    if not (keystore := Keystore.find(node.mode.wallet_file)):
        raise MeshError(NO_WALLET)
    held, prices = await node.chain.balances(keystore.user), await node.release.prices() or {}
    assets = [AssetMeta(**each) for each in await node.chain.assets() if held.get(each["asset"])]
    tokens = {each: Fraction(held[each.asset], 10**each.decimals) for each in assets}
    usd = sum(count * prices.get(each.asset, 0) for each, count in tokens.items()) / E8
    listed = ", ".join(f"{float(count):,.2f} {each.symbol}" for each, count in tokens.items())
    address = address_of(keystore.user)
    if not assets:
        yield "note", f"{address} is empty; run `mesh wallet fund`."
    else:
        yield "ok", f"{address} holds {listed}, worth ${float(usd):,.2f}."
    for each in assets:
        if each.asset not in prices:
            yield "note", f"The oracle has no usable price for {each.symbol}, so none is thrown."
    if advice := node.settings.advice_if_none_allowed(held):
        yield "note", advice
    if node.mode.passphrase_file:
        read_passphrase(node.mode.passphrase_file)


async def _intent(node: _Node) -> _Findings:
    """Have the node prepare a throw, then check it and discard it."""
    release, games = node.release, await node.chain.games(LIVE)
    if not (games and isinstance(release, Rc1) and node.mode.wallet_file.exists()):
        yield "note", "With no wallet or no live game, no throw can be prepared to check."
        return
    held, prices = await node.chain.balances(release.user), await release.prices()
    board = (await node.chain.board(games[0].game_id)).with_assets(await node.chain.assets())
    priced = [asset for asset in board.assets.values() if asset.asset in prices]
    if not priced:
        raise MeshError("The oracle has no usable price for any asset.")
    asset = max(priced, key=lambda each: bool(held.get(each.asset)))
    least = Fraction(board.game.throw_min_value * 10**asset.decimals, prices[asset.asset])
    order = Order(
        game_id=games[0].game_id,
        user=release.user,
        asset=asset.asset,
        amount=max(math.ceil(least), 1),
        data_commit="01" * 32,
        **Controls(0, 0, 90, 10, 0).launch(board.physics).wire(),
    )
    try:
        await release.prepared(order, asset.decimals)
    except MeshError as error:
        if error.code == RPC_ERROR and held.get(asset.asset, 0) < order.amount:
            raise MeshError(f"{error} If that is for want of funds, fund the wallet.") from None
        if error.code != WALLET_BUSY:
            raise
        yield "note", str(error)
    else:
        yield "ok", "A throw that the node prepared passes every check. It was not signed."


async def _replay(node: _Node) -> _Findings:
    if replayed := await replay_settled_game(node.chain, node.release, node.mode.wasm):
        yield "ok", str(replayed)
    else:
        yield "note", f"{NOTHING_TO_REPLAY} Nothing is staked until it has."

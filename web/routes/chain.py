"""The bank, the chain's boards and replays. The planner makes each call; no browser does."""

import math

from pydantic import Field, JsonValue, StrictBool
from starlette.exceptions import HTTPException

from mesh.errors import BAD_REQUEST, MeshError
from shared.collider.camel_models import Camel, Number, Verbatim
from shared.collider.chain import AssetMeta, GameSummary
from shared.collider.replays import Replay, Storyboard
from shared.collider.units import Id
from shared.collider.wallet_check import Appraisal
from shared.names import PLANNER
from shared.protocol.collider import (
    MOST_REPLAY_FRAMES,
    AskChain,
    DrawReplay,
    RequestTokens,
    TraceGame,
)
from shared.services import collider_history
from shared.services.collider_history import Flows
from web.api import Routes
from web.request_parsing import Query
from web.services import Services

routes = Routes()


class OneGame(Query):
    game_id: Id = Field(alias="gameId")


class FrameChoice(Camel):
    game_id: Id
    frames: list[Number] = Field(max_length=10_000)
    exact: StrictBool = False


class Assets(Camel):
    assets: dict[str, AssetMeta]


class ChainGame(Camel):
    game: GameSummary


class SimInput(Verbatim):
    """A board as the chain sent it, which is what an engine takes."""

    game: dict[str, JsonValue]
    map: dict[str, JsonValue]
    throws: list[dict[str, JsonValue]]
    assets: list[dict[str, JsonValue]]


class Balances(Camel):
    balances: dict[str, str]
    """Each asset's balance, in base units."""


class DrawnReplay(Camel):
    replay: Storyboard


@routes.get("/api/assets-meta")
async def assets(services: Services) -> Assets:
    """The chain's assets."""
    return Assets(assets=await services.ask(PLANNER, AskChain(about="assets")))


@routes.get("/api/chain/game")
async def game(services: Services, query: OneGame) -> ChainGame:
    """A game, from the chain."""
    question = AskChain(about="game", game_id=query.game_id)
    return ChainGame(game=await services.ask(PLANNER, question))


@routes.get("/api/chain/sim-input")
async def sim_input(services: Services, query: OneGame) -> SimInput:
    """A game's board."""
    question = AskChain(about="sim_input", game_id=query.game_id)
    return SimInput(**await services.ask(PLANNER, question))


@routes.get("/api/bank/balances")
async def balances(services: Services) -> Balances:
    """The wallet's balances."""
    return Balances(balances=await services.ask(PLANNER, AskChain(about="balances")))


@routes.get("/api/manager/appraisal")
async def appraisal(services: Services) -> Appraisal:
    """The wallet in dollars, and why a suggested throw is refused or moved."""
    return Appraisal(**await services.ask(PLANNER, AskChain(about="appraisal")))


@routes.get("/api/bank/flows", polled=True)
async def flows(services: Services) -> Flows:
    """Stakes and returns by asset.

    They are those of this session's settled games, and of all open ones.
    """
    async with services.database.reading() as tx:
        return await collider_history.flows(tx)


@routes.post("/api/bank/request-tokens")
async def request_tokens(services: Services) -> Balances:
    """Ask the faucet for 1,000 test USDC."""
    await services.tell(PLANNER, RequestTokens())
    return await balances(services)


@routes.post("/api/manager/replay-svg", changes_nothing=True)
async def replay_svg(services: Services, body: FrameChoice) -> DrawnReplay:
    """Draw up to 24 frames.

    With `exact`, the reply also has each ball's coordinates.
    """
    frames = sorted({min(math.floor(frame), 2**31) for frame in body.frames if frame >= 0})
    if not frames:
        raise MeshError("frames needs a frame number that is 0 or more.", BAD_REQUEST)
    mesh = services.home.runtime.supervisor()
    is_left_out = mesh and all(child.name != PLANNER for child in mesh.children)
    if is_left_out and not services.home.runtime.is_running(PLANNER):
        raise HTTPException(501, "This mesh runs no planner, and so no engine.")
    order = DrawReplay(game_id=body.game_id, frames=frames[:MOST_REPLAY_FRAMES], exact=body.exact)
    return DrawnReplay(replay=await services.ask(PLANNER, order))


@routes.get("/api/manager/replay")
async def replay(services: Services, query: OneGame) -> Replay:
    """Every ball's path.

    It also has those of the best candidates at the last search.
    """
    return Replay(**await services.ask(PLANNER, TraceGame(game_id=query.game_id)))

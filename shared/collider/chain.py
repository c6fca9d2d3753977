"""The JSON-RPC that every release shares. The arena is reached through this same client."""

import asyncio
import hashlib
from collections.abc import Callable, Hashable
from dataclasses import dataclass
from decimal import Decimal
from enum import IntEnum
from functools import cache
from typing import Annotated, Any, Literal, TypeVar, cast

import httpx2
from pydantic import (
    BeforeValidator,
    Field,
    TypeAdapter,
    ValidationError,
    ValidatorFunctionWrapHandler,
    WrapValidator,
)

from mesh.errors import MeshError, explain
from mesh.text import Redactor, one_line
from shared.collider.board import Board
from shared.collider.rules import HoleRule, read_rule
from shared.collider.throws import Throw, Wire
from shared.collider.units import Id, Units, read_id
from shared.json_service import JsonService
from shared.rate_limit import RateLimiter

GAME_CLOSED = "the game is not taking throws"
"""Why the arena refuses a throw that reaches a closed or full game."""
RPC_ERROR = "rpc_error"
"""The `code` of a `MeshError` that the node itself answered with."""
_NOT_SERVED, _BROKE = "not_served", "node_broke"
REFUSALS = (RPC_ERROR, _NOT_SERVED, _BROKE)
"""The codes of every error that a node can answer with."""
_WRITE_S = 20.0

T = TypeVar("T")
_Dollars = Annotated[Decimal, Field(ge=-(10**10), le=10**10)]


def _or_nothing(written: object, read: ValidatorFunctionWrapHandler) -> object:
    try:
        return read(written)
    except ValidationError:
        return []


_Optional = WrapValidator(_or_nothing)
"""Reads an invalid list as empty, so that a stake is booked whatever its extras hold."""


class GameStatus(IntEnum):
    OPEN = 0
    ARMED = 1
    CLOSED = 2
    FINALIZED = 3
    SETTLED = 4

    @property
    def mask(self) -> int:
        return 1 << self


LIVE = GameStatus.OPEN.mask | GameStatus.ARMED.mask


class GameSummary(Wire):
    game_id: Id
    status: int
    name: Annotated[str, BeforeValidator(lambda name: one_line(str(name or ""), 60))] = ""
    throws: Annotated[int, BeforeValidator(lambda n: len(n) if isinstance(n, list) else n)] = 0
    stake: Units = 0
    min_throws: Annotated[int, BeforeValidator(lambda least: least or 0)] = 0
    throw_min_value: Units = 0
    created_height: int | None = None
    last_throw_height: int | None = None
    close_deadline_height: int | None = None

    @property
    def is_live(self) -> bool:
        return self.status <= GameStatus.ARMED


class AssetMeta(Wire):
    asset: Id
    symbol: Annotated[str, BeforeValidator(lambda name: one_line(str(name or ""), 20))] = ""
    decimals: int = Field(ge=0, le=38)


class Landing(Wire):
    throw_id: Id
    hole_type: int | None = None
    hole_i: int | None = None
    end_frame: int | None = Field(None, alias="endFrame")


class Paid(Wire):
    user: Id
    asset: Id
    amount: Units
    kind: str
    throw_id: Id | None = None


class Bonus(Wire):
    user: Id
    kind: str | dict[str, Any]
    points: float
    throw_id: Id | None = None


class GameReport(Wire):
    user_order: list[Id] = []
    stake_usd: list[_Dollars] = []
    returned_usd: list[_Dollars] = []
    pnl_usd: list[_Dollars] = []
    throws_raw: list[Throw] = []
    outcomes_raw: list[Landing] = []
    payouts_raw: list[Paid] = []
    bonus_awards: Annotated[list[Bonus], _Optional] = []
    assets: Annotated[list[AssetMeta], _Optional] = []
    settled_height: int | None = None

    @property
    def is_final(self) -> bool:
        figures = (self.stake_usd, self.returned_usd, self.pnl_usd)
        is_whole = all(len(each) == len(self.user_order) for each in figures)
        return is_whole and self.settled_height is not None and bool(self.landings)

    @property
    def landings(self) -> dict[str, Landing]:
        return {
            each.throw_id: each
            for each in self.outcomes_raw
            if each.hole_type is not None and each.end_frame is not None
        }


@dataclass(frozen=True)
class Receipt:
    """The answer to a write.

    Only `unsent` is certain. Otherwise the board alone says whether a throw was made.
    """

    answer: Literal["accepted", "refused", "unknown", "unsent"]
    detail: str = ""


class Chain:
    def __init__(
        self, client: httpx2.AsyncClient, locate: Callable[[], str | None], redact: Redactor
    ) -> None:
        self._client = client
        self._locate = locate
        self._redact = redact
        self._pace = RateLimiter()

    async def games(self, mask: int) -> list[GameSummary]:
        listed = parse(list[GameSummary], await self.read("listGames", mask) or [], "listGames")
        return [game for game in listed if 0 <= game.status < 8 and mask & 1 << game.status]

    async def game(self, game_id: str) -> GameSummary:
        game = await self.read("getGame", game_id)
        game = game.get("game", game) if isinstance(game, dict) else game
        if not isinstance(game, dict):
            raise MeshError("The chain does not know this game.", RPC_ERROR)
        return parse(GameSummary, {"game_id": game_id} | game, "getGame")

    async def board(self, game_id: str) -> Board:
        return Board.read(await self.read("getSimInput", game_id))

    async def report(self, game_id: str) -> tuple[GameReport, Any] | None:
        """Return the game's report, parsed and raw, or None until it has settled."""
        try:
            raw = await self.read("getGameReport", game_id)
        except MeshError as error:
            if error.code == RPC_ERROR:
                return None
            raise
        report = parse(GameReport, raw or {}, "getGameReport")
        return (report, raw) if report.is_final else None

    async def balances(self, user: str) -> dict[str, int]:
        return parse(dict[Id, Units], await self.read("getBalances", user) or {}, "getBalances")

    async def assets(self) -> list[dict[str, Any]]:
        """Return the assets with all their fields, since the engine needs them."""
        listed = await self.read("getAssetsMeta")
        if isinstance(listed, dict):
            listed = listed.get("assets", listed.get("items", listed))
        if isinstance(listed, dict):
            by_id = parse(dict[str, dict[str, Any]], listed, "getAssetsMeta")
            listed = [{"asset": id} | asset for id, asset in by_id.items()]
        parse(list[AssetMeta], listed, "getAssetsMeta")
        return [asset | {"asset": read_id(asset["asset"])} for asset in listed]

    async def hole_rules(self) -> dict[int, HoleRule]:
        listed = await self.read_if_served("getHoleRules") or {}
        try:
            return {int(type): read_rule(rule) for type, rule in listed.items()}
        except (AttributeError, TypeError, ValueError, ArithmeticError):
            raise MeshError("The chain's hole rules cannot be read.") from None

    async def request_tokens(self, asset: str, user: str, amount: int, request_id: str) -> Receipt:
        """Ask the faucet for tokens.

        The chain pays once for each notice, so a repeated request pays nothing more.
        """
        notice = hashlib.sha256(request_id.encode()).hexdigest()
        return await self.write(
            "mirrorDeposit", f"0x{asset}", f"0x{user}", str(amount), f"0x{notice}"
        )

    async def read(self, method: str, *params: object) -> Any:
        return self._result(method, await self._service().post(_request(method, params)))

    async def read_as(self, shape: type[T], method: str, *params: object) -> T:
        return parse(shape, await self.read(method, *params), method)

    async def read_if_served(self, method: str, *params: object) -> Any:
        try:
            return await self.read(method, *params)
        except MeshError as error:
            if error.code != _NOT_SERVED:
                raise
            return None

    async def write(self, method: str, *params: object) -> Receipt:
        """Send a request once, with no retry.

        It skips the rate limiter's queue, since a throw is chosen for the board as it is now.
        """
        try:
            service = self._service()
        except MeshError as error:
            return Receipt("unsent", str(error))
        if self._pace.paused_s:
            return Receipt("unsent", f"{self._pace.paused_by}, and asked for a pause.")
        try:
            async with asyncio.timeout(_WRITE_S):
                response = await self._client.post(service.base_url, json=_request(method, params))
            if not response.is_success:
                service.heed_retry_after(response)
                return Receipt("unknown", f"The chain answered HTTP {response.status_code}.")
            result = self._result(method, response.json())
        except (httpx2.ConnectError, httpx2.ConnectTimeout):
            return Receipt("unsent", "The chain cannot be reached.")
        except MeshError as error:
            return Receipt(
                "refused" if error.code in (RPC_ERROR, _NOT_SERVED) else "unknown", str(error)
            )
        except (httpx2.RequestError, TimeoutError, ValueError, RecursionError) as error:
            return Receipt("unknown", f"The chain's answer was lost ({type(error).__name__}).")
        if isinstance(result, dict) and result.get("accepted") is False:
            return Receipt("refused", f"The chain did not accept {method}.")
        return Receipt("accepted")

    def _service(self) -> JsonService:
        if url := self._locate():
            return JsonService("The chain", self._client, url, pace=self._pace)
        raise MeshError("The arena is not running.")

    def _result(self, method: str, answer: Any) -> Any:
        if isinstance(answer, dict) and (error := answer.get("error")):
            message = error.get("message", error) if isinstance(error, dict) else error
            told = one_line(self._redact(str(message)), 300).rstrip(".")
            number = error.get("code") if isinstance(error, dict) else None
            is_missing = number == -32601 or "method not found" in told.lower()
            code = _NOT_SERVED if is_missing else _BROKE if number == -32603 else RPC_ERROR
            raise MeshError(f"The chain refused {method}: {told}.", code)
        if not isinstance(answer, dict) or "result" not in answer:
            raise MeshError("That address does not answer as a Collider node; check its chain id.")
        return answer["result"]


def _request(method: str, params: tuple[object, ...]) -> dict[str, Any]:
    return {"jsonrpc": "2.0", "id": 1, "method": f"colliderV2.{method}", "params": list(params)}


@cache
def _adapter(shape: Any) -> TypeAdapter[Any]:
    return TypeAdapter(shape)


def parse(shape: type[T], raw: Any, method: str) -> T:
    try:
        return cast(T, _adapter(cast(Hashable, shape)).validate_python(raw))
    except ValidationError as error:
        raise MeshError(f"The chain's {method} cannot be read ({explain(error)}).") from None

"""The `colliderV2.*` methods."""

import json
from typing import Annotated, Any

from pydantic import Field, ValidationError, validate_call

from agents.arena.chain import Arena
from agents.arena.games import map_id
from agents.arena.intents import Intents
from mesh.errors import MeshError, explain
from shared.collider.maps import TOKENS
from shared.collider.rc1.ethereum import user_of
from shared.collider.rules import STANDARD_RULES, write_rule
from shared.collider.throws import Order
from shared.collider.units import Id, Units

_UNPARSED, _INVALID, _NO_METHOD, _BAD_PARAMS, _REFUSED = -32700, -32600, -32601, -32602, -32000


class Rpc:
    def __init__(self, arena: Arena, intents: Intents | None = None) -> None:
        """Register the methods. With `intents` it speaks RC1, and takes no bare throw."""
        self._arena = arena
        self._intents = intents
        methods: dict[str, Any] = {
            "listGames": self._list_games,
            "getGame": self._game,
            "getSimInput": self._sim_input,
            "getGameReport": self._report,
            "getBalances": self._balances,
            "getAssetsMeta": self._assets,
            "getHoleRules": self._hole_rules,
            "getMap": self._map,
            "mirrorDeposit": self._deposit,
        }
        if self._intents:
            methods |= {
                "getAuthContext": self._intents.context,
                "prepareSignedIntent": self._intents.prepare,
                "submitSignedIntent": self._intents.submit,
                "getBlockEventsAt": self._intents.events,
                "getGameSimulator": self._intents.simulator,
                "listOracleFeeds": self._feeds,
                "userIdFromEvmAddress": self._user_id,
            }
        else:
            methods["placeThrow"] = self._place_throw
        self._methods: dict[str, Any] = {
            f"colliderV2.{name}": validate_call(method) for name, method in methods.items()
        }

    def add_block(self) -> None:
        if self._intents:
            self._intents.include()
        self._arena.add_block()

    def answer(self, body: bytes) -> dict[str, Any]:
        try:
            request = json.loads(body)
        except (ValueError, RecursionError):
            return _error(None, _UNPARSED, "the body is not JSON")
        if not isinstance(request, dict) or not isinstance(request.get("params", []), list):
            return _error(None, _INVALID, "a request is one object, with positional params")
        id = request.get("id") if isinstance(request.get("id"), int | str) else None
        method = self._methods.get(str(request.get("method")))
        if method is None:
            return _error(id, _NO_METHOD, "method not found")
        try:
            return {"jsonrpc": "2.0", "id": id, "result": method(*request.get("params", []))}
        except ValidationError as error:
            return _error(id, _BAD_PARAMS, explain(error))
        except MeshError as error:
            return _error(id, _REFUSED, str(error))

    def _list_games(self, mask: int = 31) -> Any:
        return self._arena.ledger.summaries(mask)

    def _game(self, game_id: Id) -> Any:
        game = self._arena.ledger.game(game_id)
        return game.summary() | {"params": game.params}

    def _sim_input(self, game_id: Id) -> Any:
        return self._arena.ledger.game(game_id).sim_input()

    def _report(self, game_id: Id) -> Any:
        game = self._arena.ledger.game(game_id)
        if game.report is None:
            raise MeshError("the game has not been played out")
        return game.report | {"settled_height": game.settled_height}

    def _balances(self, user: Id) -> Any:
        return {asset: str(amount) for asset, amount in self._arena.ledger.balances(user).items()}

    def _assets(self) -> Any:
        return [token.wire() for token in TOKENS.values()]

    def _hole_rules(self) -> Any:
        return {str(type): write_rule(rule) for type, rule in STANDARD_RULES.items()}

    def _map(self, id: Id) -> Any:
        for name, setup in self._arena.setups.items():
            if map_id(name) == id:
                return setup["map"]
        raise MeshError("unknown map")

    def _feeds(self) -> Any:
        return [
            {"asset": f"0x{id}", "usable": True, "current": {"price_e8": str(token.price_e8)}}
            for id, token in TOKENS.items()
        ]

    def _user_id(self, address: Annotated[str, Field(pattern=r"^0x[0-9a-fA-F]{40}$")]) -> Any:
        return f"0x{user_of(address)}"

    def _place_throw(self, order: Order) -> Any:
        return {"throw_id": self._arena.place_throw(order)}

    def _deposit(self, asset: Id, user: Id, amount: Units, notice_id: Id) -> Any:
        self._arena.deposit(asset, user, amount, notice_id)
        return {"accepted": True}


def _error(id: object, code: int, message: str) -> dict[str, Any]:
    return {"jsonrpc": "2.0", "id": id, "error": {"code": code, "message": message}}

"""The arena's rules: taking throws, and what happens with each block."""

import hashlib
import struct
from random import Random

from agents.arena.games import ArenaGame
from agents.arena.ledger import Ledger
from agents.arena.report import play_out
from mesh.errors import MeshError
from shared.collider.board import Board, Wager
from shared.collider.chain import GAME_CLOSED, GameStatus
from shared.collider.engines import Engine
from shared.collider.maps import MAP_NAMES, TOKENS, empty_board, practice_board
from shared.collider.rivals import (
    OPENING_THROWS,
    THROW_CHANCE,
    random_wager,
    rival_id,
    rival_launch,
)
from shared.collider.throws import Launch, Order
from shared.collider.units import E8, read_id

MOST_THROWS = 80
MOST_FAUCET_USD = 1_000_000
_RIVALS, _SEARCHING_RIVALS = 8, 3
_SLACK = 1e-3


class Arena:
    def __init__(
        self, ledger: Ledger, engine: Engine, only: Board | None = None, block_s: float = 1.0
    ) -> None:
        """Set up the maps. With `only`, every new game is on that board's map, under its rules."""
        self.ledger = ledger
        self._engine = engine
        self._block_s = block_s
        self.setups = {name: empty_board(name) for name in MAP_NAMES}
        if only:
            if only.game.min_throws > MOST_THROWS:
                raise MeshError(f"An arena game holds {MOST_THROWS} throws; lower min_throws.")
            self.setups = {only.name: practice_board(only)}
            engine.run(Board.read(self.setups[only.name]))

    def add_block(self) -> None:
        with self.ledger.db:
            height = self.ledger.next_block()
            games = self.ledger.unsettled()
            for game in games:
                self._advance(game, height)
            for name, setup in self.setups.items():
                if not any(game.name == name and game.is_live for game in games):
                    game = ArenaGame.open(name, setup, self.ledger.seed, height)
                    for _ in range(OPENING_THROWS):
                        self._rival_throws(game, height)
                    self.ledger.save(game)

    def place_throw(self, order: Order) -> str:
        with self.ledger.db:
            game = self.ledger.game(order.game_id)
            token = TOKENS.get(order.asset)
            if token is None:
                raise MeshError("unknown asset")
            wager = Wager(
                order.user, order.asset, order.amount, int(order.amount * token.unit_price)
            )
            self._accept(game, wager, order.launch, order.data_commit, self.ledger.height + 1)
            self.ledger.save(game)
            return game.throws[-1].id

    def deposit(self, asset: str, user: str, amount: int, notice_id: str) -> None:
        if asset not in TOKENS:
            raise MeshError("unknown asset")
        if amount * TOKENS[asset].unit_price > MOST_FAUCET_USD * E8:
            raise MeshError(f"the faucet gives at most ${MOST_FAUCET_USD:,} at a time")
        with self.ledger.db:
            if self.ledger.is_new_notice(notice_id):
                self.ledger.mint(user, asset, amount)

    def _advance(self, game: ArenaGame, height: int) -> None:
        deadline = game.close_deadline_height
        if game.status is GameStatus.FINALIZED and game.report:
            for payout in game.report["payouts_raw"]:
                user, asset = read_id(payout["user"]), read_id(payout["asset"])
                self.ledger.credit(user, asset, int(payout["amount"]))
            game.status, game.settled_height = GameStatus.SETTLED, height
        elif game.status is GameStatus.CLOSED:
            game.report = play_out(self._engine, game.board())
            game.status, game.finalised_height = GameStatus.FINALIZED, height
        elif deadline is not None and height >= deadline:
            game.status = GameStatus.CLOSED
        elif len(game.throws) < MOST_THROWS and (
            Random(f"{game.game_id} {height}").random() < THROW_CHANCE
        ):
            self._rival_throws(game, height)
        else:
            return
        self.ledger.save(game)

    def _rival_throws(self, game: ArenaGame, height: int) -> None:
        rng = Random(f"{game.game_id} throw {len(game.throws)}")
        rival = rng.randrange(_RIVALS)
        prices = {token.id: token.unit_price for token in TOKENS.values()}
        wager = random_wager(rng, rival_id(rival), prices)
        if self.ledger.balances(wager.user).get(wager.asset, 0) < wager.amount:
            self.ledger.mint(wager.user, wager.asset, 100 * wager.amount)
        engine = self._engine if rival < _SEARCHING_RIVALS else None
        self._accept(game, wager, rival_launch(rng, game.board(), wager, engine), None, height)

    def _accept(
        self, game: ArenaGame, wager: Wager, launch: Launch, data_commit: str | None, height: int
    ) -> None:
        board = game.board()
        left, top, right, bottom = board.physics.input_bounds
        speeds = zip(launch[3:], board.physics.vel_bounds, strict=True)
        problems = {
            GAME_CLOSED: not game.is_live or len(game.throws) >= MOST_THROWS,
            "the throw is worth less than the game's minimum": wager.value_e8
            < board.game.throw_min_value,
            "the throw starts outside input_bounds": not (
                left - _SLACK <= launch.x <= right + _SLACK
                and top - _SLACK <= launch.y <= bottom + _SLACK
            ),
            "the throw is faster than vel_bounds": any(
                abs(v) > most + _SLACK for v, most in speeds
            ),
        }
        if problem := next((problem for problem, applies in problems.items() if applies), None):
            raise MeshError(problem)
        self.ledger.credit(wager.user, wager.asset, -wager.amount)
        # As on the real chain, a launch is stored in 32-bit floats.
        stored = Launch(*struct.unpack("6f", struct.pack("6f", *launch)))
        stamp = {
            "id": hashlib.sha256(f"{game.game_id} {len(game.throws)}".encode()).hexdigest(),
            "price_epoch": 1,
            "accepted_at_height": height,
            "data_commit": data_commit,
        }
        game.accept(board.plus(wager, stored).throws[-1].model_copy(update=stamp), self._block_s)

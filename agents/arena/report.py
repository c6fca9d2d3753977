"""Playing out a closed game, and the report that a chain gives of it."""

from collections import Counter
from typing import Any

from shared.collider.board import Board
from shared.collider.bonuses import award_bonuses
from shared.collider.engines import Engine
from shared.collider.maps import TOKENS
from shared.collider.settlement import TO_PLAYERS, settle
from shared.collider.units import E8, id_bytes

HOUSE = "00" * 32
"""The house's account. Fees and prize money go here, so that the arena's balances always add up."""


def play_out(engine: Engine, board: Board) -> dict[str, Any]:
    throws, result = board.throws, engine.run(board)
    outcome = result.outcome(board)
    payouts = settle(throws, outcome.holes, board.rules, board.game.no_winner_policy)
    awards = award_bonuses(throws, *outcome, board.physics.slammer_frames)
    users = list(dict.fromkeys(throw.user for throw in throws))
    assets = list(dict.fromkeys(throw.asset for throw in throws))
    staked: Counter[tuple[str, str]] = Counter()
    returned: Counter[tuple[str, str]] = Counter()
    for throw in throws:
        staked[throw.user, throw.asset] += throw.amount
    for payout in payouts:
        returned[throws[payout.throw].user, payout.asset] += payout.amount * (
            payout.kind in TO_PLAYERS
        )

    def worth_e8(flows: Counter[tuple[str, str]], user: str) -> int:
        return sum(int(flows[user, asset] * TOKENS[asset].unit_price) for asset in assets)

    return {
        "user_order": users,
        "asset_order": assets,
        "throws": [[str(staked[user, asset]) for asset in assets] for user in users],
        "returned": [[str(returned[user, asset]) for asset in assets] for user in users],
        "stake_usd": [worth_e8(staked, user) / E8 for user in users],
        "returned_usd": [worth_e8(returned, user) / E8 for user in users],
        "pnl_usd": [(worth_e8(returned, user) - worth_e8(staked, user)) / E8 for user in users],
        "throws_raw": board.wire_throws,
        "outcomes_raw": [
            {"throw_id": id_bytes(id), "hole_type": type, "hole_i": index, "endFrame": frame}
            for id, type, frame, index in result.per_throw
        ],
        "payouts_raw": [
            {
                "user": id_bytes(throws[index].user if kind in TO_PLAYERS else HOUSE),
                "asset": id_bytes(asset),
                "amount": str(amount),
                "kind": kind,
                "throw_id": id_bytes(throws[index].id),
            }
            for index, asset, amount, kind in payouts
        ],
        "bonus_awards": [
            {
                "user": id_bytes(throws[index].user),
                "kind": {kind: {"streak": streak}} if streak else kind,
                "points": points,
                "throw_id": id_bytes(throws[index].id),
            }
            for index, kind, points, streak in awards
        ],
        "prices_at_close": {asset: {"1": str(TOKENS[asset].price_e8)} for asset in assets},
        "assets": [TOKENS[asset].wire() for asset in assets],
    }

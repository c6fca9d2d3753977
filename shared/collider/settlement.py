"""Who is paid what. The planner, the arena and every report use this one routine.

It is all integers, and for each asset it pays out exactly what was staked.
"""

from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from fractions import Fraction
from typing import Literal, NamedTuple

from mesh.errors import MeshError
from shared.collider.rules import PPM, WIN, HoleRule, Policy, Rules
from shared.collider.throws import Stake
from shared.collider.units import E8

Kind = Literal["Return", "WinnerShare", "Tournament", "ColliderFee", "CreatorFee"]
TO_PLAYERS = ("Return", "WinnerShare")
NEVER_ENTERED = -1
"""Stands for the hole of a throw that was queued past the last frame. It is handed back."""
_HANDED_BACK = HoleRule("", PPM, 0, 0, 0, 0)

Prices = Mapping[str, Fraction]
"""USD e8 for one base unit of each asset."""


class ThrowPayout(NamedTuple):
    throw: int
    """The index of the throw that it is credited to or, for a fee, taken from."""
    asset: str
    amount: int
    kind: Kind


def settle(
    stakes: Sequence[Stake], holes: Sequence[int], rules: Rules, policy: Policy
) -> list[ThrowPayout]:
    applied = [_rule_for(hole, rules) for hole in holes]
    winners = [index for index, hole in enumerate(holes) if hole == WIN]
    if not winners and policy == "Refund":
        return [
            ThrowPayout(i, stake.asset, stake.amount, "Return") for i, stake in enumerate(stakes)
        ]

    payouts = []
    pools: dict[str, int] = defaultdict(int)
    for index, (stake, rule) in enumerate(zip(stakes, applied, strict=True)):
        returned, lost, prize, fee, creator_fee = _split(stake.amount, rule)
        pools[stake.asset] += lost
        payouts += [
            ThrowPayout(index, stake.asset, returned, "Return"),
            ThrowPayout(index, stake.asset, prize, "Tournament"),
            ThrowPayout(index, stake.asset, fee, "ColliderFee"),
            ThrowPayout(index, stake.asset, creator_fee, "CreatorFee"),
        ]
    if any(pools.values()):
        heirs = winners or _policy_heirs(stakes, applied, policy)
        payouts += _share_out(pools, stakes, heirs, "WinnerShare" if winners else "Return")
    return [payout for payout in payouts if payout.amount]


def returned_usd(
    stakes: Sequence[Stake], payouts: Iterable[ThrowPayout], price: Callable[[str, int], Fraction]
) -> list[float]:
    """Return each throw's payout in USD, at the prices of its own epoch, for reports."""
    returned = [Fraction(0)] * len(stakes)
    for throw, asset, amount, kind in payouts:
        if kind in TO_PLAYERS:
            returned[throw] += amount * price(asset, stakes[throw].price_epoch)
    return [float(value_e8 / E8) for value_e8 in returned]


def price_by_epoch(stakes: Sequence[Stake]) -> Callable[[str, int], Fraction]:
    """Return a price lookup by asset and epoch.

    An asset that nobody threw in an epoch takes its latest price.
    """
    latest = implied_prices(stakes)
    exact = {
        (stake.asset, stake.price_epoch): implied_prices([stake])[stake.asset] for stake in stakes
    }
    return lambda asset, epoch: exact.get((asset, epoch), latest[asset])


def implied_prices(stakes: Iterable[Stake]) -> dict[str, Fraction]:
    """Return each asset's price by its throw with the highest epoch; the later one on a tie."""
    return {
        stake.asset: Fraction(stake.value_usd_e8, stake.amount or 1)
        for stake in sorted(stakes, key=lambda stake: stake.price_epoch)
    }


def _rule_for(hole: int, rules: Rules) -> HoleRule:
    if hole == NEVER_ENTERED:
        return _HANDED_BACK
    if hole not in rules:
        raise MeshError(f"This map has no payout rule for hole type {hole}.")
    return rules[hole]


def _split(amount: int, rule: HoleRule) -> list[int]:
    """Floor each part. What is left joins the largest of returned, losers and prize."""
    parts = [amount * share // PPM for share in rule[1:]]
    shares = rule[1:4]
    parts[shares.index(max(shares))] += amount - sum(parts)
    return parts


def _policy_heirs(stakes: Sequence[Stake], applied: list[HoleRule], policy: Policy) -> list[int]:
    """Return the throws of the one user who takes the pools when nobody wins."""
    combine: Callable[[int, int], int] = max if policy == "BiggestBalls" else int.__add__
    claims: dict[str, int] = defaultdict(int)
    for stake, rule in zip(stakes, applied, strict=True):
        share = PPM - rule.returned if policy == "BiggestLoser" else 1
        claims[stake.user] = combine(claims[stake.user], stake.value_usd_e8 * share)
    heir = min(claims, key=lambda user: (-claims[user], user))
    return [index for index, stake in enumerate(stakes) if stake.user == heir]


def _share_out(
    pools: Mapping[str, int], stakes: Sequence[Stake], heirs: list[int], kind: Kind
) -> list[ThrowPayout]:
    """Share each pool among the heirs' owners by value, and then over each one's throws."""
    # Throws that are all worth nothing still have to share the pool somehow.
    is_worthless = not any(stakes[index].value_usd_e8 for index in heirs)
    owned: dict[str, dict[int, int]] = defaultdict(dict)
    for index in heirs:
        owned[stakes[index].user][index] = stakes[index].value_usd_e8 + is_worthless
    weights = {user: sum(values.values()) for user, values in owned.items()}
    payouts = []
    for asset, pool in pools.items():
        for user, share in _by_largest_remainder(pool, weights).items():
            *earlier, last = owned[user]
            parts = {i: share * owned[user][i] // (weights[user] or 1) for i in earlier}
            parts[last] = share - sum(parts.values())
            payouts += [ThrowPayout(index, asset, part, kind) for index, part in parts.items()]
    return payouts


def _by_largest_remainder(pool: int, weights: Mapping[str, int]) -> dict[str, int]:
    total = sum(weights.values())
    shares = {user: pool * weight // total for user, weight in weights.items()}
    by_remainder = sorted(weights, key=lambda user: (-(pool * weights[user] % total), user))
    for user in by_remainder[: pool - sum(shares.values())]:
        shares[user] += 1
    return shares

from collections import Counter
from typing import get_args

import pytest
from hypothesis import given
from hypothesis import strategies as st

from mesh.errors import MeshError
from shared.collider.bonuses import award_bonuses
from shared.collider.rules import STANDARD_RULES, WIN, HoleRule, Policy, map_rules
from shared.collider.settlement import NEVER_ENTERED, TO_PLAYERS, settle
from shared.collider.throws import Stake
from shared.collider.units import E8

RULES = {**STANDARD_RULES, 10: HoleRule("odd", 333_333, 333_333, 111_111, 111_111, 111_112)}


def stake(user, amount, value=None, asset=1, enter_frame=0):
    ids = {"id": "00" * 32, "user": f"{user:02x}" * 32, "asset": f"{asset:02x}" * 32}
    value = amount if value is None else value
    return Stake(
        **ids, amount=amount, value_usd_e8=value, price_epoch=1, mass_usd=1, enter_frame=enter_frame
    )


def paid(stakes, holes, policy="Refund"):
    totals = Counter()
    for payout in settle(stakes, holes, RULES, policy):
        who = int(stakes[payout.throw].user[:2], 16)
        totals[who if payout.kind in TO_PLAYERS else payout.kind] += payout.amount
    return totals


SIZES = st.integers(0, 9) | st.integers(0, 2**128 - 1)
THROWS = st.lists(
    st.tuples(
        st.builds(stake, st.integers(1, 4), SIZES, SIZES, st.integers(1, 3)),
        st.sampled_from([NEVER_ENTERED, *RULES]),
    ),
    min_size=1,
    max_size=12,
)


@given(THROWS, st.sampled_from(get_args(Policy)))
def test_for_each_asset_what_is_paid_is_what_was_staked(throws, policy):
    stakes, holes = zip(*throws, strict=True)
    payouts = settle(stakes, holes, RULES, policy)
    for asset in {each.asset for each in stakes}:
        assert sum(p.amount for p in payouts if p.asset == asset) == sum(
            each.amount for each in stakes if each.asset == asset
        )
    assert all(payout.amount >= 0 for payout in payouts)
    assert all(holes[p.throw] == WIN for p in payouts if p.kind == "WinnerShare")


@pytest.mark.parametrize(
    ("hole", "expected"),
    [
        (1, {2: 1000}),
        (2, {1: 990, "ColliderFee": 10}),
        (4, {2: 500, 1: 495, "ColliderFee": 5}),
        (5, {2: 990, "ColliderFee": 5, "CreatorFee": 5}),
        (6, {2: 990, "Tournament": 10}),
        (7, {2: 980, "Tournament": 20}),
        (8, {2: 950, "Tournament": 50}),
        (9, {2: 900, "Tournament": 100}),
    ],
)
def test_each_hole_beside_a_winner(hole, expected):
    assert paid([stake(1, 1), stake(2, 1000)], [WIN, hole]) == Counter(expected) + Counter({1: 1})


def test_odd_units_go_by_largest_remainder_then_lower_id():
    stakes = [stake(3, 1), stake(2, 1), stake(1, 1), stake(9, 5)]
    assert paid(stakes, [WIN, WIN, WIN, 2]) == {1: 3, 2: 3, 3: 2}


@pytest.mark.parametrize(
    ("policy", "heir"), [("BiggestLoser", 1), ("BiggestBalls", 2), ("MostPlayed", 3)]
)
def test_each_policy_has_its_own_heir(policy, heir):
    stakes = [stake(1, 100), stake(2, 500), stake(3, 300), stake(3, 300)]
    assert paid(stakes, [2, 1, 1, 1], policy) == Counter(
        {2: 500, 3: 600, "ColliderFee": 1}
    ) + Counter({heir: 99})


def test_a_map_overrides_rules_in_either_form():
    fractions = {"return_pct": 0.699999988079071, "losers_pct": 0.30000001192092896, "name": "x"}
    entries = [
        {"id": 2, "rule": {"CompositeFull": fractions}},
        {"id": 11, "CompositeFull": {"return_ppm": 1, "collider_fee_ppm": 999_999}},
    ]
    rules = map_rules({"payout_rules": entries})
    assert (rules[2], rules[11].fee) == (("x", 700_000, 300_000, 0, 0, 0), 999_999)
    assert rules[9] == STANDARD_RULES[9]
    with pytest.raises(ValueError, match="do not add up"):
        map_rules({"payout_rules": [{"id": 1, "rule": {"return_pct": 0.5}}]})
    with pytest.raises(MeshError, match="no payout rule for hole type 12"):
        settle([stake(1, 1)], [12], rules, "Refund")


def test_bonuses():
    stakes = [stake(user, 1, usd * E8) for user, usd in ((1, 3), (1, 250), (2, 1), (1, 19))]
    awards = award_bonuses(stakes, [WIN, WIN, 2, WIN], [10, 20, 900, 900], slammer_frames=50)
    assert sorted((award.kind, award.throw, award.points) for award in awards) == [
        ("BiggestBalls", 1, 554),
        ("DieHard", 2, 137),
        ("DieHard", 3, 155),
        ("FirstEntry", 0, 10),
        ("SecondEntry", 1, 375),
        ("Slammer", 0, 6),
        ("Slammer", 1, 750),
        ("ThirdEntry", 2, 2),
        ("ValueTier", 1, 300),
        ("ValueTier", 3, 10),
    ]

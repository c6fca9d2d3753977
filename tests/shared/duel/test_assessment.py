from decimal import Decimal

import pytest
from hypothesis import given
from hypothesis import strategies as st

from mesh.errors import MeshError
from shared.config.settings import Settings
from shared.duel.assessment import Margins, assess
from shared.duel.model_answers import HeadToHeadRuling, Ruling
from shared.duel.terms import Choice, frame
from shared.markets.market import Market, Outcome
from shared.scoring.trust import Trust

MARGINS = Margins.of(Settings(), Decimal(1000))
UNPROVEN = Trust()
PROVEN = Trust("proven", weight=0.5)
WORDS = {"reasoning": "Because.", "winner": "bear", "confidence": 0.7}


def market_of(toll="0.01", **prices):
    def outcome(name, price):
        if price is None:
            return Outcome(name=name)
        price, extra = Decimal(str(price)), Decimal(toll)
        return Outcome(
            name=name, price=price, cost_to_back=price + extra, cost_to_oppose=1 - price + extra
        )

    outcomes = [outcome(name, price) for name, price in prices.items()]
    return Market(venue="file", id="m", question="Q?", outcomes=outcomes)


def binary(judge, price, toll="0.01", trust=UNPROVEN, **options):
    market = market_of(toll, Yes=price, No=None if price is None else 1 - Decimal(str(price)))
    ruling = Ruling(**WORDS, probability=judge)
    return assess(ruling, frame(market, Choice()), market, MARGINS, trust, **options)


@pytest.mark.parametrize(
    ("judge", "price", "lean", "position"),
    [
        (0.50, 0.335, "lean YES", "moderate YES"),  # Though the bear won the debate.
        (0.45, 0.40, "too close to call", "neutral"),
        (0.451, 0.40, "lean YES", "neutral"),
        (0.509, 0.40, "lean YES", "neutral"),
        (0.51, 0.40, "lean YES", "moderate YES"),
        (0.29, 0.40, "lean NO", "moderate NO"),
        (0.70, 0.85, "lean NO", "moderate NO"),
        (0.60, 0.09, "lean YES", "neutral"),
        (0.40, 0.95, "lean NO", "neutral"),
        (0.99, None, "lean YES", "neutral"),
        (0.44, None, "lean NO", "neutral"),
        (0.55, None, "too close to call", "neutral"),
    ],
)
def test_lean_and_position(judge, price, lean, position):
    assessment = binary(judge, price)
    assert (assessment.suggested_lean, assessment.recommended_position) == (lean, position)


def test_a_wide_spread_or_a_reason_to_hold_back_leaves_no_position():
    assert binary(0.6, 0.4, toll="0.15").recommended_position == "neutral"
    held = binary(0.9, 0.4, held_back="it closed")
    assert (held.recommended_position, held.position_reason) == ("neutral", "it closed")


@given(st.integers(0, 1000), st.integers(0, 1000), st.sampled_from(["0", "0.01", "0.2"]))
def test_advice_never_contradicts_the_numbers(judge, price, toll):
    assessment = binary(judge / 1000, Decimal(price) / 1000, toll)
    mirrored = binary((1000 - judge) / 1000, Decimal(1000 - price) / 1000, toll)
    position = assessment.recommended_position
    assert mirrored.recommended_position == position.replace("YES", "_").replace(
        "NO", "YES"
    ).replace("_", "NO")
    assert (assessment.stake_usd, assessment.proven) == (0, False)
    assert assessment.yes.fair_probability == assessment.yes.price
    if position != "neutral":
        strength, word = position.split()
        side = assessment.yes if word == "YES" else assessment.no
        assert (strength, assessment.suggested_lean) == ("moderate", f"lean {word}")
        assert side.probability - side.payable_price >= Decimal("0.1") <= side.price


@pytest.mark.parametrize(
    ("bull", "bear", "position"),
    [(0.55, 0.2, "moderate YES"), (0.4, 0.35, "moderate NO"), (0.1, 0.05, "neutral")],
)
def test_a_head_to_head_backs_an_outcome_only_on_its_own_price(bull, bear, position):
    market = market_of(A=0.4, B=0.4, C=0.2)
    ruling = HeadToHeadRuling(**WORDS, probability=bull, bear_probability=bear)
    framing = frame(market, Choice(bull="b", bear=" C "))
    assert assess(ruling, framing, market, MARGINS, UNPROVEN).recommended_position == position


@pytest.mark.parametrize(
    ("judge", "fair", "position", "stake"),
    [
        (0.57, "0.535173", "neutral", "0"),
        (0.60, "0.550510", "moderate YES", "20.00"),
        (0.59, "0.545371", "moderate YES", "18.04"),
        (0.30, "0.395644", "strong NO", "20.00"),
        (1.00, "0.908675", "strong YES", "20.00"),
    ],
)
def test_a_proven_judge_is_blended_with_the_price_and_staked_by_quarter_kelly(
    judge, fair, position, stake
):
    advice = binary(judge, 0.5, trust=PROVEN)
    assert (advice.yes.fair_probability, advice.recommended_position) == (Decimal(fair), position)
    assert advice.stake_usd == Decimal(stake)


@pytest.mark.parametrize(
    ("trust", "reason"),
    [
        (Trust(weight=0.2, wealth=50, counted=37), "37 of 100 events counted"),
        (Trust(weight=0.2, wealth=19.999, counted=150), "$1 has become $19.99, and needs $20"),
        (
            Trust(weight=0.2, wealth=2.4e9, counted=50),
            "$1 has become over $1 billion; 50 of 100 events",
        ),
        (Trust("suspended", 0.2, wealth=30, peak=900), "under a twentieth of its peak of $900.00"),
    ],
)
def test_an_unproven_judge_stakes_nothing_and_is_told_why(trust, reason):
    advice = binary(0.9, 0.5, trust=trust)
    assert (advice.recommended_position, advice.stake_usd) == ("moderate YES", 0)
    assert (reason in advice.stake_reason, advice.buy_up_to) == (True, None)


def test_the_shadow_book_measures_a_long_shot_but_no_price_that_was_held_back():
    long_shot = binary(0.3, 0.05)
    assert (long_shot.recommended_position, long_shot.shadow_side) == ("neutral", "YES")
    assert [binary(judge, 0.5).shadow_side for judge in (0.39, 0.4, 0.61)] == ["NO", None, "YES"]
    assert not binary(0.9, 0.5, held_back="it is stale").has_a_bet
    assert binary(0.9, 0.5, trust=PROVEN).shadow_side is None


def test_the_worked_example_of_a_stake_in_the_docs():
    advice = binary(0.7, 0.5, toll="0.02", trust=PROVEN)
    assert (advice.recommended_position, advice.stake_usd) == ("strong YES", 20)
    figures = (advice.yes.fair_probability, advice.buy_up_to)
    assert [round(float(each), 3) for each in figures] == [0.604, 0.574]


@given(st.integers(0, 1000), st.integers(0, 1000), st.floats(0, 1))
def test_no_stake_passes_two_percent_or_buys_a_long_shot(judge, price, weight):
    advice = binary(judge / 1000, Decimal(price) / 1000, trust=Trust("proven", weight))
    side = advice.yes if advice.recommended_position.endswith("YES") else advice.no
    assert 0 <= advice.stake_usd <= 20
    if advice.stake_usd:
        assert (
            Decimal("0.1")
            <= side.price
            < side.payable_price
            <= advice.buy_up_to
            < side.fair_probability
        )


def test_each_side_is_weighed_on_its_own_price():
    market = market_of("0", Yes=0.55, No=0.56)
    no = assess(
        Ruling(**WORDS, probability=0.43), frame(market, Choice()), market, MARGINS, UNPROVEN
    )
    assert (no.no.payable_price, no.recommended_position) == (Decimal("0.56"), "neutral")

    market = market_of(A=0.7, B=None, C=0.1)
    ruling = HeadToHeadRuling(**WORDS, probability=0.43, bear_probability=0.1)
    framing = frame(market, Choice(bull="A", bear="B"))
    assert assess(ruling, framing, market, MARGINS, UNPROVEN).suggested_lean == "too close to call"


def test_no_to_a_champion_means_the_whole_field():
    market = market_of(A=0.2, B=0.5, C=0.3)
    no = assess(
        Ruling(**WORDS, probability=0.2),
        frame(market, Choice(champion="B")),
        market,
        MARGINS,
        UNPROVEN,
    ).no
    assert (no.outcome, no.price, no.probability) == ("any other outcome", 0.5, Decimal("0.8"))


@pytest.mark.parametrize(
    ("choice", "complaint"),
    [
        ({"bull": "Lakres", "bear": "Celtics"}, 'did you mean "Lakers"'),
        ({"champion": "zzz"}, "it has Lakers, Celtics, Spurs"),
        ({"bull": "Lakers"}, "needs both"),
        ({"bull": "Lakers", "bear": "lakers"}, "different outcomes"),
        ({"bull": "Lakers", "bear": "Spurs", "champion": "Spurs"}, "not both"),
    ],
)
def test_outcomes_that_make_no_duel_are_refused(choice, complaint):
    with pytest.raises(MeshError, match=complaint):
        frame(market_of(Lakers=0.2, Celtics=0.5, Spurs=0.3), Choice(**choice))

from dataclasses import replace
from decimal import Decimal

import pytest
from hypothesis import given
from hypothesis import strategies as st

from shared.duel.advice import VerdictAnswer
from shared.duel.assessment import assess, best_contract
from shared.duel.model_answers import EventRuling, HeadToHeadRuling, Ruling
from shared.duel.terms import Choice, frame
from shared.markets.payout import Payout
from shared.protocol.record import Resolution
from shared.services.duels.result import result_of
from tests.shared.duel.test_assessment import MARGINS, PROVEN, UNPROVEN, WORDS, market_of

CUP = market_of(Lions=0.45, Tigers=0.35, Bears=0.2)
MATCH, RAIN = market_of(Lions=0.45, Tigers=0.55), market_of(Yes=0.45, No=0.55)
LIONS, BOTH = Choice(champion="Lions"), Choice(bull="Lions", bear="Tigers")


def assessed(market, choice, chance, bears=None, trust=UNPROVEN, **options):
    ruling = Ruling(**WORDS, probability=chance)
    if bears:
        ruling = HeadToHeadRuling(**WORDS, probability=chance, bear_probability=bears)
    return assess(ruling, frame(market, choice), market, MARGINS, trust, **options)


COSTS = " with spread and fees"
CHECK = (
    "This forecaster is unproven (it has yet to beat the market over time), "
    "so it gets no stake. Check the rules and the news."
)
SMALL = "The edge is too small to act on."


@pytest.mark.parametrize(
    ("duel", "sentence", "lean"),
    [
        (
            (CUP, BOTH, 0.3, 0.55),
            "Worth a look at Tigers. The duel gives Tigers a 55% chance, "
            f"and the market charges 36 cents{COSTS}. {CHECK}",
            "lean Tigers",
        ),
        (
            (CUP, BOTH, 0.6, 0.3),
            "Worth a look at Lions. The duel gives Lions a 60% chance, "
            f"and the market charges 46 cents{COSTS}. {CHECK}",
            "lean Lions",
        ),
        (
            (CUP, BOTH, 0.4, 0.43),
            f"Pass. The duel gives Tigers a 43% chance, "
            f"and the market charges 36 cents{COSTS}. {SMALL}",
            "lean Tigers",
        ),
        (
            (CUP, BOTH, 0.45, 0.35),
            "Pass. The duel gives Lions a 45% chance, "
            f"and the market charges 46 cents{COSTS}. There is no edge.",
            "too close to call",
        ),
        (
            (CUP, LIONS, 0.3),
            "Worth a look at No on Lions. The duel gives No on Lions a 70% chance, "
            f"and the market charges 56 cents{COSTS}. {CHECK}",
            "lean NO on Lions",
        ),
        (
            (MATCH, Choice(), 0.3),
            "Worth a look at Tigers. The duel gives Tigers a 70% chance, "
            f"and the market charges 56 cents{COSTS}. {CHECK}",
            "lean Tigers",
        ),
        (
            (RAIN, Choice(), 0.42),
            f"Pass. The duel gives No a 58% chance, "
            f"and the market charges 56 cents{COSTS}. {SMALL}",
            "too close to call",
        ),
        (
            (market_of(Yes=0.22, No=0.78), Choice(), 0.21),
            "Pass. The duel gives Yes a 21% chance, "
            f"and the market charges 23 cents{COSTS}. There is no edge.",
            "too close to call",
        ),
        (
            (market_of(Yes=None, No=None), Choice(), 0.2),
            "Pass. The duel gives No an 80% chance, and there is no price.",
            "lean NO",
        ),
        (
            (market_of(Yes=0.05, No=0.95), Choice(), 0.4),
            "Pass. The duel gives Yes a 40% chance, "
            f"and the market charges 6 cents{COSTS}. Yes is a long shot, under 10%.",
            "lean YES",
        ),
        (
            (RAIN, Choice(), 0.25, None, PROVEN),
            "Buy No: $20.00 at up to 62.6 cents. "
            "Allowing for the price, the duel gives No a 65.7% chance, "
            f"and the market charges 56 cents{COSTS}.",
            "lean NO",
        ),
        (
            (RAIN.model_copy(update={"play_money": True}), Choice(), 0.25, None, PROVEN),
            "Buy No at up to 62.6 cents. "
            "Allowing for the price, the duel gives No a 65.7% chance, "
            f"and the market charges 56 cents{COSTS}. It is play money, so no stake is given.",
            "lean NO",
        ),
    ],
)
def test_an_answer_names_one_outcome_and_gives_its_figures(duel, sentence, lean):
    answer = VerdictAnswer.of(assessed(*duel))
    assert (answer.sentence, answer.lean) == (sentence, lean)


def test_a_look_names_what_the_judge_did_not_know():
    ruling = Ruling(**WORDS, probability=0.7, missing_facts="Whether the\nfront stalls.")
    found = assess(ruling, frame(RAIN, Choice()), RAIN, MARGINS, UNPROVEN)
    assert VerdictAnswer.of(found).reason.endswith("Still unknown: Whether the front stalls.")


def test_a_warning_is_said_first():
    found = assessed(RAIN, Choice(), 0.7, held_back="it makes no bet")
    answer = VerdictAnswer.of(found.model_copy(update={"warning": "It had no research."}))
    rest = (
        "The duel gives Yes a 70% chance, "
        f"and the market charges 46 cents{COSTS}. That is too little to act on."
    )
    assert answer.sentence == f"It had no research. Pass. {rest}"
    assert answer.about('"Q?"') == f'It had no research. Pass ("Q?"). {rest}'


SHARES = st.lists(st.integers(1, 100), min_size=3, max_size=3).map(
    lambda parts: [100 * part // sum(parts) / 100 for part in parts]
)


@given(
    prices=SHARES.filter(all),
    chances=SHARES,
    kind=st.sampled_from(["binary", "champion", "head-to-head", "event", "ladder"]),
    trust=st.sampled_from([UNPROVEN, PROVEN]),
    bankroll=st.sampled_from([0, 1000]),
    doubt=st.sampled_from([None, "the judge lacked the facts"]),
)
def test_an_answer_is_about_one_outcome_and_only_the_proven_order(
    prices, chances, kind, trust, bankroll, doubt
):
    names = ["Lions", "Tigers", "Bears"]
    if kind == "binary":
        names = names[:2]
        prices, chances = ([first, round(1 - first, 2)] for first, *_ in (prices, chances))
    market = market_of(**dict(zip(names, prices, strict=True)))
    if kind == "ladder":
        market = market.model_copy(update={"exclusive": False})
    framing = frame(market, {"champion": LIONS, "head-to-head": BOTH}.get(kind, Choice()))
    said = WORDS | {"probability": chances[0], "bear_probability": chances[1]}
    said["probabilities"] = dict(zip(names, chances, strict=True))
    shape = (
        EventRuling if framing.event else HeadToHeadRuling if framing.is_head_to_head else Ruling
    )
    margins = replace(MARGINS, bankroll_usd=Decimal(bankroll))
    found = best_contract(
        shape(**said),
        framing,
        market,
        lambda ruling, framed: assess(ruling, framed, market, margins, trust, doubt=doubt),
    )
    answer = VerdictAnswer.of(found)

    (name,) = [each for each in names if each in answer.sentence]
    side, at = answer.side, names.index(name)
    figures = [chances[at], prices[at]]
    if side.outcome != name:
        assert side.outcome == f"No on {name}"
        figures = [1 - each for each in figures]
    assert [float(side.probability), float(side.price)] == pytest.approx(figures)
    assert f"charges {round(100 * figures[1]) + 1} cent" in answer.sentence
    assert answer.lean == "too close to call" or name in answer.lean

    has_position = found.recommended_position != "neutral"
    assert (answer.action == "look") == (has_position and not trust.is_proven)
    assert (answer.action == "buy") == (has_position and trust.is_proven and bankroll > 0)
    assert ("Buy" in answer.sentence) == ("$" in answer.sentence) == (answer.action == "buy")
    if answer.action == "buy":
        assert side.payable_price <= found.buy_up_to < side.fair_probability


@pytest.mark.parametrize(
    ("duel", "ending", "told"),
    [
        ((CUP, BOTH, 0.3, 0.55), {"winner": "Tigers"}, ("resolved to Tigers", True)),
        # Lions lost, but so did the bet, which was on Tigers.
        ((CUP, BOTH, 0.3, 0.55), {"winner": "Bears"}, ("resolved to Bears", False)),
        ((CUP, LIONS, 0.3), {"winner": "Bears"}, ("resolved to Bears", True)),
        ((CUP, LIONS, 0.6), {"winner": "Bears"}, ("resolved to Bears", False)),
        ((CUP, LIONS, 0.45), {"winner": "Lions"}, ("resolved to Lions", None)),
        ((CUP, LIONS, 0.3), {"result": "void"}, ("voided", None)),
        ((CUP, LIONS, 0.3), {"result": "unreadable"}, None),
        (
            (CUP, LIONS, 0.3),
            {"result": "pending", "payouts": {"lions": Payout(per_share=0)}},
            ("resolved to No on Lions", True),
        ),
        ((CUP, LIONS, 0.3), {"result": "pending", "payouts": {"bears": Payout(per_share=0)}}, None),
    ],
)
def test_a_result_says_whether_what_was_advised_won(duel, ending, told):
    resolution = Resolution(**{"market_id": "m", "result": "resolved"} | ending)
    result = result_of(resolution, "Lions", assessed(*duel))
    assert (result and (result.in_words, result.advice_won)) == told

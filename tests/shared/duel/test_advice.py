import pytest

from shared.duel.advice import PlainAdvice
from shared.duel.answers import HeadToHeadRuling, Ruling
from shared.duel.assessment import assess
from shared.duel.terms import Choice, frame
from shared.markets.payout import Payout
from shared.protocol.record import Resolution
from shared.services.duels.result import result_of
from tests.shared.duel.test_assessment import MARGINS, UNPROVEN, WORDS, market_of

CUP = market_of(Lions=0.45, Tigers=0.35, Bears=0.2)
MATCH, RAIN = market_of(Lions=0.45, Tigers=0.55), market_of(Yes=0.45, No=0.55)
LIONS, BOTH = Choice(champion="Lions"), Choice(bull="Lions", bear="Tigers")


def assessed(market, choice, chance, bears=None):
    ruling = Ruling(**WORDS, probability=chance)
    if bears:
        ruling = HeadToHeadRuling(**WORDS, probability=chance, bear_probability=bears)
    return assess(ruling, frame(market, choice), market, MARGINS, UNPROVEN)


@pytest.mark.parametrize(
    ("duel", "position", "lean", "side"),
    [
        ((CUP, BOTH, 0.3, 0.55), "moderate: buy Tigers", "lean Tigers", ("Tigers", 0.55, 0.35)),
        ((CUP, BOTH, 0.6, 0.3), "moderate: buy Lions", "lean Lions", ("Lions", 0.6, 0.45)),
        ((CUP, BOTH, 0.45, 0.35), "neutral", "too close to call", ("Lions", 0.45, 0.45)),
        ((CUP, LIONS, 0.3), "moderate NO on Lions", "lean NO on Lions", ("No on Lions", 0.7, 0.55)),
        ((CUP, LIONS, 0.6), "moderate YES on Lions", "lean YES on Lions", ("Lions", 0.6, 0.45)),
        ((MATCH, Choice(), 0.3), "moderate: buy Tigers", "lean Tigers", ("Tigers", 0.7, 0.55)),
        ((RAIN, Choice(), 0.3), "moderate NO", "lean NO", ("No", 0.7, 0.55)),
    ],
)
def test_advice_names_what_to_buy_and_has_its_figures(duel, position, lean, side):
    advice = PlainAdvice.of(assessed(*duel))
    assert (advice.position, advice.lean) == (position, lean)
    assert (advice.side.outcome, float(advice.side.probability), float(advice.side.price)) == side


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

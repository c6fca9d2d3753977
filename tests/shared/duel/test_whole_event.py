import json
import random
from decimal import Decimal
from itertools import pairwise

import pytest

from mesh.errors import MeshError
from shared.clock import now
from shared.config.settings import Settings
from shared.duel.advice import VerdictAnswer
from shared.duel.assessment import Margins, assess, bar_of, best_contract
from shared.duel.event_answers import EventAnswer, answer_for
from shared.duel.model_answers import EventRuling
from shared.duel.terms import Brief, Choice, frame
from shared.duel.user_message import dossier
from shared.duel.whole_event import MOST_PRICED, THE_FIELD, WholeEvent
from shared.formulas.crypto.rules import read
from shared.llm.answer_schema import strict_schema_of
from shared.llm.strict_json import InvalidAnswer, read_answer
from shared.markets.market import Market, Outcome
from shared.scoring.trust import Trust
from shared.venues.kalshi.records import Event, EventReader, Series
from shared.venues.polymarket.records import whole_event
from tests.support.events import kalshi_ladder, polymarket_ladder

WORDS = {"reasoning": "Because.", "winner": "bull", "confidence": 0.6}
ABC = {"outcomes": ["A", "B", "C"], "debated": "B"}
COMPLETE = WholeEvent(kind="exclusive", **ABC)
OPEN_ENDED = WholeEvent(kind="exclusive", leaves_room=True, **ABC)
LADDER = WholeEvent(kind="ladder", ladders=[["A", "B", "C"]], **ABC)
SEPARATE = WholeEvent(kind="separate", **ABC)


def abc(*chances):
    return dict(zip(["A", "B", "C", THE_FIELD], chances, strict=False))


@pytest.mark.parametrize(
    ("event", "given", "coherent"),
    [
        (COMPLETE, (0.72, 0.45, 0.03), (0.6, 0.375, 0.025)),
        (COMPLETE, (0.4, 0.2, 0.2), (0.5, 0.25, 0.25)),
        (OPEN_ENDED, (0.72, 0.45, 0.03), (0.6, 0.375, 0.025)),
        (OPEN_ENDED, (0.4, 0.2, 0.2), (0.4, 0.2, 0.2)),
        (OPEN_ENDED, (0.4, 0.2, 0.1, 0.1), (0.5, 0.25, 0.125)),
        (LADDER, (0.9, 0.4, 0.5), (0.9, 0.45, 0.45)),
        (LADDER, (0.3, 0.4, 0.5), (0.4, 0.4, 0.4)),
        (SEPARATE, (0.3, 0.9, 0.8), (0.3, 0.9, 0.8)),
    ],
)
def test_probabilities_are_made_to_fit_together(event, given, coherent):
    assert event.coherent(abc(*given)) == abc(*coherent)


@pytest.mark.parametrize("event", [COMPLETE, OPEN_ENDED, LADDER])
def test_any_probabilities_become_coherent_and_then_stay_as_they_are(event):
    dice = random.Random(7)
    for _ in range(500):
        given = abc(*(dice.choice([0, 1, dice.random()]) for _ in range(dice.choice([3, 4]))))
        found = event.coherent(given)
        total = sum(Decimal(str(each)) for each in found.values())
        assert all(0 <= each <= 1 for each in found.values())
        assert event.coherent(found) == found
        if event is LADDER:
            assert all(a >= b for a, b in pairwise(found.values()))
        else:
            assert total == 1 or (event.leaves_room and total < 1)


def answer(event, pairs):
    said = [{"outcome": name, "probability": chance} for name, chance in pairs]
    return read_answer(
        json.dumps(WORDS | {"probabilities": said}), answer_for(event, EventAnswer)
    ).ruling()


def test_an_answer_may_come_in_any_order_and_letter_case():
    ruling = answer(OPEN_ENDED, [("c", 0.1), ("Any other outcome", 0.1), ("A", 0.5), (" b", 0.3)])
    assert (ruling.probabilities, ruling.probability) == (abc(0.5, 0.3, 0.1), 0.3)


@pytest.mark.parametrize(
    ("event", "pairs", "complaint"),
    [
        (OPEN_ENDED, abc(0.5, 0.3, 0.2).items(), '"any other outcome" has no probability'),
        (COMPLETE, abc(0.5, 0.3, 0.1, 0.1).items(), "is not in"),
        (COMPLETE, [("A", 0.5), ("a", 0.5)], "given twice"),
        (COMPLETE, abc(0.9, 0.7, 0.4).items(), "add up to 2.00"),
        (COMPLETE, abc(50, 30, 20).items(), "less than or equal to 1"),
        (LADDER, abc(0.1, 0.6, 0.3).items(), 'must not rise from "A" to "C"'),
    ],
)
def test_a_misread_question_is_put_to_the_model_again(event, pairs, complaint):
    with pytest.raises(InvalidAnswer, match=complaint):
        answer(event, pairs)


def test_no_market_text_gets_into_the_schema():
    other = WholeEvent(kind="separate", outcomes=["X", "Y"], debated="X")
    first, second = (
        strict_schema_of(answer_for(e, EventAnswer), for_grammar=True) for e in (COMPLETE, other)
    )
    assert first == second


def market_of(prices, halted=(), **fields):
    outcomes = [
        Outcome(
            name=name,
            price=price,
            cost_to_back=price + 0.01,
            cost_to_oppose=1.01 - price,
            halt="wide" if name in halted else None,
            contract=f"kalshi:{name}",
        )
        for name, price in prices.items()
    ]
    return Market(venue="kalshi", id="e", question="Which?", outcomes=outcomes, **fields)


@pytest.mark.parametrize(
    ("chances", "halted", "outcome", "position"),
    [
        ((0.45, 0.5, 0.05), (), "B", "moderate YES"),
        ((0.3, 0.45, 0.25), (), "A", "moderate NO"),
        ((0.3, 0.45, 0.25), ("A",), "B", "moderate YES"),
        ((0.52, 0.23, 0.25), (), "C", "neutral"),
        ((0.58, 0.36, 0.06), (), "A", "neutral"),
    ],
    ids=["yes", "no", "past an untradable one", "only a long shot", "nothing stands out"],
)
def test_the_advice_is_on_the_best_contract_that_can_be_traded(chances, halted, outcome, position):
    market, settings = market_of(abc(0.6, 0.33, 0.07), halted), Settings()
    margins, trust = Margins.of(settings, Decimal(1000)), Trust(bar=bar_of(settings))
    ruling = EventRuling(**WORDS, probability=chances[0], probabilities=abc(*chances))
    advice = best_contract(
        ruling,
        frame(market, Choice()),
        market,
        lambda ruling, framing: assess(ruling, framing, market, margins, trust),
    )
    assert (advice.yes.outcome, advice.recommended_position) == (outcome, position)
    assert advice.no.outcome == f"No on {outcome}"
    assert [float(each.yes.probability) for each in advice.contracts] == [*chances]


@pytest.mark.parametrize(
    ("prices", "chance", "action"),
    [
        ([0.4] * 12, 0.55, "pass"),
        ([0.4] * 12, 0.6, "look"),
        ([0.4] + [0.02] * 11, 0.52, "look"),
    ],
    ids=["14 points among 12", "19 points among 12", "long shots are no rivals"],
)
def test_the_best_of_many_contracts_needs_a_wider_edge(prices, chance, action):
    prices = {f"Word {letter}": price for letter, price in zip("ABCDEFGHIJKL", prices, strict=True)}
    market, margins = market_of(prices, exclusive=False), Margins.of(Settings(), Decimal(1000))
    advice = best_contract(
        EventRuling(**WORDS, probability=chance, probabilities=prices | {"Word A": chance}),
        frame(market, Choice()),
        market,
        lambda ruling, framing: assess(ruling, framing, market, margins, Trust()),
    )
    answer = VerdictAnswer.of(advice)
    assert (answer.action, answer.side.outcome, advice.shadow_side) == (action, "Word A", "YES")
    assert ("best of 12 contracts needs an edge of 18.6" in answer.reason) == (action == "pass")


def test_of_128_outcomes_the_likeliest_are_priced_in_the_markets_order():
    prices = {f"Team {n}": round(0.001 + (n % 16 == 0) * n / 1000, 3) for n in range(128)}
    event = frame(market_of(prices), Choice()).event
    assert (len(event.outcomes), event.unpriced, event.leaves_room) == (MOST_PRICED, 116, True)
    assert event.outcomes == [name for name in prices if name in event.outcomes]
    assert {name for name, price in prices.items() if price > 0.001} < {*event.outcomes}
    assert event.debated == "Team 112"


def test_a_long_ladders_prompt_has_the_rules_of_the_rungs_in_doubt(product):
    prices = {50_000 + 250 * n: min(max(0.5 + (150 - n) / 20, 0), 1) for n in range(188)}
    _, rows = kalshi_ladder(product, prices)
    market = EventReader(Event(event_ticker="KXBTCD-99", title="Bitcoin"), Series()).whole(rows)
    framing = frame(market, Choice())
    prompt = dossier(Brief.of(market, framing, now()))
    assert framing.event.ladders == [framing.event.outcomes]
    assert framing.event.debated == "$87,500 or above"
    assert (prompt.count("BRTI"), prompt.count("Not all price data")) == (MOST_PRICED, 1)
    assert "above 87499.99" in prompt
    assert len(prompt) < 8000


def test_contracts_that_can_both_happen_have_a_champion_but_no_head_to_head():
    market = market_of(abc(0.9, 0.5, 0.2), exclusive=False, exhaustive=False)
    assert frame(market, Choice(champion="c")).bear_outcome == "No on C"
    assert frame(market, Choice(contracts=["kalshi:A", "kalshi:C"])).priced == ["A", "C"]
    with pytest.raises(MeshError, match="can both happen"):
        frame(market, Choice(bull="A", bear="B"))


def test_the_crypto_formula_reads_each_rung_of_a_ladder(product):
    _, rows = polymarket_ladder(product)
    for row in rows:
        row["endDate"] = "2099-03-11T16:00:00Z"
    market = whole_event(product.gamma.events[0])
    terms = read(Brief.of(market, frame(market, Choice()), now()))
    assert [span.low for span in terms.contracts.values()] == [*range(60_000, 76_001, 4000)]

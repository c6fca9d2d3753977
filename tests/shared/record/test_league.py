import json
import random
from collections import Counter
from decimal import Decimal

import pytest

from shared.record.league.comparisons import compare
from shared.store.duel_costs import Costed, StepCost
from shared.store.record import Scored

NOW, HOUR = 10**9, 3600


class Season:
    """Each market is an event of its own, priced at evens."""

    def __init__(self, markets=300):
        rng = random.Random(1)
        self.happened = [rng.randrange(2) for _ in range(markets)]
        self.rng, self.rows, self.costs = rng, [], {}

    def right(self, share):
        """Says 80% for what happens, in that share of markets."""
        return [0.8 if (self.rng.random() < share) == yes else 0.2 for yes in self.happened]

    def add(self, name, finals, cents=(), named=lambda n: {}, late_s=0, ends_s=NOW - 1):
        for n, final in enumerate(finals):
            seq, market, said = len(self.rows) + 1, f"m{n}", {"judge": final} | named(n)
            call = market, market, f"t{n}", n + late_s, ends_s, final, 0.5, 0.51, 0.51, NOW - 1
            rest = seq, name, market, None, None, 0.5, json.dumps(said), 0
            self.rows.append(Scored(*call, self.happened[n], *rest))
            steps = [StepCost(s, c * 10_000, 0, s == "borrowed") for s, c in dict(cents).items()]
            self.costs[seq] = Costed(name, steps)

    def league(self, proven=()):
        rows = sorted(self.rows, key=lambda row: row.made_s)
        return compare(rows, Counter(row.forecaster for row in rows), self.costs, NOW, proven)


@pytest.mark.parametrize(
    ("dear", "cheap", "worth", "choice"),
    [
        (
            0.85,
            0.5,
            "earns_its_cost",
            "Of these, pay for big (quick), at $0.30 a duel. It has also been clearly",
        ),
        (0.5, 0.85, "does_not", "Of these, pay for small (quick), at $0.02 a duel."),
        (0.8, 0.8, "too_early", "Too early to choose between small (quick) and big (quick)"),
        (0.3, 0.3, "too_early", "Pay for none of them"),
    ],
)
def test_it_says_which_to_pay_for(dear, cheap, worth, choice):
    season = Season()
    season.add("big", season.right(dear), {"verdict": 30})
    season.add("small", season.right(cheap), {"verdict": 2})
    league = season.league()
    (pair,) = league.pairs
    assert (pair.dearer, pair.worth, pair.gain.events) == ("big", worth, 300)
    assert league.sentence.startswith(choice)
    assert season.league({"big"}).sentence.startswith("Of these, pay for big (quick), at $0.30")


def test_a_dearer_depth_that_adds_nothing_is_not_worth_it():
    season = Season()
    finals = season.right(0.7)
    season.add("m (standard)", finals, {"verdict": 10})
    season.add("m (deep)", [each + season.rng.gauss(0, 0.005) for each in finals], {"verdict": 30})
    (pair,) = season.league().pairs
    assert pair.sentence.startswith("m (deep), at $0.30 a duel, does not earn its cost over m (st")


def test_it_never_says_to_pay_for_one_that_is_clearly_worse_than_the_price():
    season = Season(900)
    finals = season.right(0.5)
    season.add("small", finals, {"verdict": 2})
    season.add("big", [each + season.rng.gauss(0, 0.001) for each in finals[:40]], {"verdict": 30})
    league = season.league()
    assert [each.against_price.is_under(0) for each in league.members] == [True, False]
    assert league.sentence.startswith("Pay for none of them: even the best buy, small (quick),")


def test_borrowed_research_is_in_the_cost_alone_and_not_in_what_was_paid():
    season = Season(3)
    season.add("borrower", season.right(1), {"borrowed": 10, "verdict": 5})
    (member,) = season.league().members
    assert (member.cost_alone.usd, member.paid.usd) == (Decimal("0.15"), Decimal("0.05"))


@pytest.mark.parametrize("changes", [{"late_s": 2 * HOUR}, {"ends_s": NOW + 1}])
def test_neither_a_later_forecast_nor_an_early_result_is_compared(changes):
    season = Season(40)
    season.add("first", season.right(0.5))
    season.add("second", season.right(1), **changes)
    assert season.league().pairs == []


def test_a_formula_is_compared_but_never_chosen():
    season = Season()
    season.add("crypto (formula)", season.right(0.95))
    season.add("model", season.right(0.5), {"verdict": 5})
    league = season.league()
    assert [(each.cheaper, each.worth) for each in league.pairs] == [
        ("crypto (formula)", "does_not")
    ]
    assert league.sentence.startswith("A comparison needs two forecasters")


def test_each_step_is_set_against_its_own_cost():
    season = Season()
    judge, review = season.right(0.5), season.right(0.9)
    openings = season.right(0.9)

    def named(n):
        sides = {"bull_opening": openings[n] + 0.1, "bear_opening": openings[n] - 0.1}
        return sides | {"judge": judge[n], "review": review[n]}

    cents = {"0": 1, "1": 1, "2": 2, "3": 2, "note-factcheck": 4, "verdict": 8, "review": 32}
    season.add("m (standard)", review, cents | {"note-researcher": 64}, named)
    found = [(each.step, each.worth, str(each.cost)) for each in season.league().steps]
    assert found == [("debate", "does_not", "$0.16"), ("review", "earns_its_cost", "$0.32")]

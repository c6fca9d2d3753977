"""Two venues whose markets open, end and resolve as a shifted clock runs, and a truth behind each.

Most markets are traps for a careless chooser: far off, thin, long shots, coin flips, rungs of one
ladder, one question on both venues, or one game on both.
"""

import heapq
import itertools
import math
from dataclasses import dataclass
from datetime import datetime, timedelta
from random import Random

from shared.clock import stamp
from tests.support.games import Fixture, Side
from tests.support.kalshi import kalshi_market
from tests.support.rule_texts import ABOVE
from tests.support.venues import gamma_market

SKILLED, NOISY = "anthropic:claude-skilled", "anthropic:claude-noisy"
SUBJECTS = ("Politics", "Economics", "Weather", "Science", "Culture", "Business")
SKILL = 0.8
"""How far the truth is from the price, in log-odds, as in docs/proof.md."""
_SETTLES_AFTER = timedelta(hours=3)
_SYLLABLES = [consonant + vowel for consonant in "bdfgklmnprtvz" for vowel in "aeiou"]


def shifted(probability, log_odds):
    return 1 / (1 + (1 / probability - 1) * math.exp(-log_odds))


def _name_of(number):
    return "".join(_SYLLABLES[number // 65**place % 65] for place in range(3)).title()


@dataclass(frozen=True)
class Fact:
    """All that one draw decides."""

    name: str
    subject: str
    price: float
    truth: float
    happens: bool
    ends_at: datetime
    liquidity: int


class Exchange:
    def __init__(self, product, markets, seed):
        self.facts, self.listed = {}, 0
        self._gamma, self._kalshi, self._size = product.gamma, product.kalshi, markets
        self._rng, self._numbers, self._ending = Random(seed), itertools.count(1), []
        self._gamma.markets = []
        self._bitcoin_day = self.newest_bitcoin = None
        self.games = {}
        """By its fact's name, each game's market and first side at each venue."""

    def fact_in(self, question):
        return next((self.facts[word] for word in question.split() if word in self.facts), None)

    def trade_until(self, moment):
        """What has ended is settled, and as many are listed again."""
        while self._ending and self._ending[0][0] + _SETTLES_AFTER <= moment:
            *_, row, ending = heapq.heappop(self._ending)
            row |= ending
            self.listed -= 1
        if moment.date() != self._bitcoin_day:
            self._bitcoin_day = moment.date()
            self._list_bitcoin(moment + timedelta(days=2))
            self.newest_bitcoin = f"polymarket:{self._gamma.markets[-1]['id']}", moment
            for hours in (20, 30):
                self._list_a_game(moment + timedelta(hours=hours))
        while self.listed < self._size:
            self._list_an_event(moment)

    def _list_an_event(self, moment):
        rng, number = self._rng, next(self._numbers)
        price = rng.randrange(3, 98) / 100
        truth = shifted(price, rng.gauss(0, SKILL))
        days = rng.uniform(0.2, 6) if rng.random() < 0.06 else rng.uniform(6, 200)
        name = _name_of(number)
        fact = self.facts[name] = Fact(
            *(name, rng.choice(SUBJECTS), price, truth, rng.random() < truth),
            *(moment + timedelta(days=days), round(10 ** rng.uniform(2, 5.5))),
        )
        question, kind = f"Will {name} prevail?", rng.random()
        if kind < 0.02:
            self._on_polymarket(fact, f"{name} Up or Down - 5:20AM-5:25AM ET")
        elif kind < 0.12:
            for day in (1, 2, 3):
                self._on_polymarket(fact, f"Will {name} prevail by May {day}?")
        elif kind < 0.85:
            self._on_polymarket(fact, question)
        if kind >= 0.75:
            self._on_kalshi(fact, question)

    def _list_a_game(self, starts_at):
        """Its titles at the two venues share only the word that names its fact."""
        name, rival, nickname = (_name_of(next(self._numbers)) for _ in range(3))
        fact = self.facts[name] = Fact(
            *(name, "Sports", 0.44, 0.44, self._rng.random() < 0.44),
            *(starts_at + timedelta(hours=3), 50_000),
        )
        sides = Side(name.upper(), name, name), Side(rival.upper(), rival, nickname)
        fixture = Fixture(starts_at, *sides, league="nba", price=fact.price)
        market = fixture.list_on_polymarket(self._gamma)
        paid = ["1", "0"] if fact.happens else ["0", "1"]
        self._until_its_end(fact, market, {"closed": True, "outcomePrices": paid})
        contracts = fixture.list_on_kalshi(self._kalshi)
        for row, share in zip(contracts, paid, strict=True):
            result = "yes" if share == "1" else "no"
            self._until_its_end(fact, row, {"status": "finalized", "result": result})
        self.games[name] = {
            f"polymarket:{market['id']}": name,
            f"kalshi:{contracts[0]['ticker']}": "Yes",
        }

    def _list_bitcoin(self, day):
        ends_at = day.replace(hour=17, minute=0, second=0, microsecond=0)
        fact = Fact("Bitcoin", "Crypto", 0.2, 0.2, happens=False, ends_at=ends_at, liquidity=0)
        question = f"Will the price of Bitcoin be above $68,000 on {day:%B} {day.day}?"
        self._on_polymarket(fact, question, description=ABOVE)

    def _on_polymarket(self, fact, question, **changes):
        id = str(next(self._numbers))
        row = gamma_market(
            id=id,
            slug=f"m{id}",
            question=question,
            category=fact.subject,
            outcomePrices=[str(fact.price), str(round(1 - fact.price, 2))],
            bestBid=round(fact.price - 0.01, 2),
            bestAsk=round(fact.price + 0.01, 2),
            liquidity=str(fact.liquidity),
            endDate=stamp(fact.ends_at),
            **changes,
        )
        self._gamma.markets.append(row)
        paid = ["1", "0"] if fact.happens else ["0", "1"]
        self._until_its_end(fact, row, {"closed": True, "outcomePrices": paid})

    def _on_kalshi(self, fact, question):
        row = kalshi_market(
            f"KXFACT-{fact.name.upper()}-A",
            title=question,
            yes_sub_title="",
            close_time=stamp(fact.ends_at),
            yes_bid_dollars=f"{fact.price - 0.01:.4f}",
            yes_ask_dollars=f"{fact.price + 0.01:.4f}",
            last_price_dollars=f"{fact.price:.4f}",
            open_interest_fp=f"{fact.liquidity}.00",
        )
        self._kalshi.add(row, title=question, category=fact.subject)
        result = "yes" if fact.happens else "no"
        self._until_its_end(fact, row, {"status": "finalized", "result": result})

    def _until_its_end(self, fact, row, ending):
        heapq.heappush(self._ending, (fact.ends_at, next(self._numbers), row, ending))
        self.listed += 1

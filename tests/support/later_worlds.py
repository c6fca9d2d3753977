"""Made-up worlds in which to try the later price. Each array has a value for each event."""

from dataclasses import dataclass

import numpy as np

from shared.scoring import later_price
from shared.scoring.later_price import CALLS_REMEMBERED, Side, Sums, Unread
from shared.scoring.paired import FEWEST_EVENTS
from shared.scoring.wealth import chance
from tests.support.worlds import SPREAD, logit

NEWS = 0.25


@dataclass
class World:
    price: np.ndarray
    probability: np.ndarray
    later: np.ndarray
    days_left: np.ndarray | float = np.inf

    def seen_after(self, spread=SPREAD, are_purchases=False):
        """The number of events at which it first looks good, looking after every one."""
        backs = self.probability > self.price
        said, price, later = (
            np.where(backs, each, 1 - each) for each in (self.probability, self.price, self.later)
        )
        cost = np.minimum(price + spread, 1)
        if are_purchases:
            shares, variance = later_price.shares_for_purchase(cost), 0
        else:
            variance = np.vectorize(later_price.expected_variance)(price, self.days_left)
            gap, is_call = (said - price) * (said > cost), said > cost
            moved = gap * (later - price)
            past = (_sums_before(each, is_call) for each in (moved, moved**2, gap**2))
            learned = map(later_price.share_learned, *past)
            sides = map(Side, said.tolist(), price.tolist(), cost.tolist())
            shares = np.fromiter(map(later_price.shares_for, sides, variance, learned), float)
        profit = shares * (later - cost)
        terms = shares > 0, shares, profit, shares**2, shares * profit, profit**2
        sums = np.cumsum([*terms, shares**2 * variance], axis=1).T
        for at in np.flatnonzero((sums[:, 0] >= FEWEST_EVENTS) & (sums[:, 2] > 0)):
            if (
                later_price.sign_of(later_price.range_of(Sums(*sums[at].tolist()), Unread()))
                == "good"
            ):
                return at + 1
        return np.inf


def _sums_before(values, is_call):
    """For each event, the sum over the calls before it that are remembered."""
    totals, before = np.append(0, values[is_call].cumsum()), is_call.cumsum() - is_call
    return (totals[before] - totals[np.maximum(before - CALLS_REMEMBERED, 0)]).tolist()


def _off_by(rng, price, spread):
    return chance(logit(price) + rng.normal(0, spread, len(price)))


def _after_news(rng, price):
    """The start is moved outward by as much as the noise pulls in, so that the price is right."""
    return _off_by(rng, chance(logit(price) * np.sqrt(1 + np.pi * NEWS**2 / 8)), NEWS)


def noise(rng, price):
    return World(price, _off_by(rng, price, 0.8), _after_news(rng, price))


def bouncing_midpoint(rng, price, spread=SPREAD):
    """The midpoint is off by up to what a side costs over it, and the judge bets that it is."""
    bounce = rng.choice([-spread, spread], (2, len(price)))
    midpoint = price + bounce[0]
    said = chance(logit(midpoint) - 0.6 * np.sign(bounce[0]))
    return World(midpoint, said, np.clip(_after_news(rng, price) + bounce[1], 0, 1))


def ends_in_a_day(rng, price):
    return World(price, _off_by(rng, price, 0.8), 1.0 * (rng.random(len(price)) < price), 1)


def favourites(rng, price):
    """It backs every favourite of 85 to 97% on the last day, and so wins for long runs."""
    price = rng.uniform(0.85, 0.97, len(price))
    return World(price, np.full(len(price), 0.99), 1.0 * (rng.random(len(price)) < price), 1)


def nothing_happens(rng, price):
    """It backs No in "by a date" markets, which creeps up each day until it loses everything."""
    days = rng.integers(2, 60, len(price))
    is_quiet = price ** (1 / days)
    later = np.where(rng.random(len(price)) < is_quiet, price / is_quiet, 0)
    return World(price, chance(logit(price) + 1), later, days)


KNOWING_NOTHING = (noise, bouncing_midpoint, ends_in_a_day, favourites, nothing_happens)


def skilled(rng, price, skill=0.3, learned=0.5, error=0.4):
    truth = rng.normal(0, skill, len(price))
    said, later = (chance(logit(price) + share * truth) for share in (1, learned))
    return World(price, _off_by(rng, said, error), _off_by(rng, later, NEWS))

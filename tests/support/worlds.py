"""Made-up worlds in which to try the wealth test. Markets come an hour apart.

In each of `WORLDS` the prices are right and the judges know nothing.
"""

from dataclasses import dataclass, replace

import numpy as np

from shared.scoring.events import NEVER, Call
from shared.scoring.trust_fit import passes_and_falls
from shared.scoring.wealth import BetColumns, chance, log_wealth

HOUR, SPREAD = 3600.0, 0.015
LAST_DAY = 1e12


def logit(price):
    return np.log(price / (1 - price))


@dataclass
class World:
    """Each field has one value for each market, or one for all. Times are in hours."""

    price: np.ndarray
    happened: np.ndarray
    judges: np.ndarray
    """A row for each judge: how far it is from the price, in log-odds."""
    topic: np.ndarray | None = None
    made: np.ndarray | None = None
    lasts: np.ndarray | float = 0.5
    settles_after: np.ndarray | float = 0.5
    spread: float = SPREAD
    selling_costs: np.ndarray | float = 0.0

    def calls(self, probabilities):
        numbers = np.arange(len(self.price))
        made = HOUR * (numbers if self.made is None else self.made)
        names = [f"m{number}" for number in numbers]
        topics = [(str(topic),) for topic in (numbers if self.topic is None else self.topic)]
        figures = (
            *(made, made + HOUR * self.lasts, probabilities, self.price),
            *(self.price + self.spread, 1 - self.price + self.spread),
            made + HOUR * self.settles_after,
            np.maximum(self.happened - self.selling_costs, 0),
            np.maximum(1 - self.happened - self.selling_costs, 0),
        )
        return list(map(Call, names, names, topics, *(each.tolist() for each in figures)))

    def curves(self):
        """Each judge's log wealth. Events are joined once, with row numbers for probabilities."""
        bets = BetColumns.of(self.calls(np.arange(len(self.price))), LAST_DAY)
        said = chance(logit(self.price) + self.judges)[:, bets.probability.astype(int)]
        return [log_wealth(replace(bets, probability=each)) for each in said]


def noise(rng, price, judges):
    return World(price, rng.random(len(price)) < price, rng.normal(0, 0.8, (judges, len(price))))


def ladders(rng, price, judges):
    """In tens: one draw settles all ten, and one error skews a judge on all ten."""
    ladder = np.arange(len(price)) // 10
    draw, error = rng.random(len(price))[ladder], rng.normal(0, 0.8, (judges, len(price)))
    return World(price, draw < price, error[:, ladder], ladder, made=ladder)


def early_results(rng, price, judges):
    """Half are "by a date", end early only on Yes, and are overrated by the judges."""
    count = len(price)
    is_by_date, happened = rng.random(count) < 0.5, rng.random(count) < price
    lasts = np.where(is_by_date, rng.uniform(200, 1500, count), 0.5)
    settles_after = np.where(is_by_date & happened, lasts * rng.random(count), lasts)
    said = rng.normal(0, 0.4, (judges, count)) + is_by_date
    return World(price, happened, said, lasts=lasts, settles_after=settles_after)


def slow_losers(rng, price, judges):
    """Judges overrate Yes, and a market that is heading for No is never resolved at all.

    Half reach their end undecided, at a price that has halved or risen by as much.
    """
    count = len(price)
    step = np.minimum(price / 2, 1 - price) * rng.choice([-1, 1], count)
    ending = np.where(rng.random(count) < 0.5, price + step, rng.random(count) < price)
    is_stuck = ending < 1
    return World(
        *(price, ending, rng.normal(1, 0.4, (judges, count))),
        settles_after=np.where(is_stuck, NEVER, 0.5),
        selling_costs=SPREAD * is_stuck,
    )


def rolling_deadlines(rng, price, judges):
    """As "by March" fails, "by June" is listed, until one comes true. Judges overrate Yes.

    So a win always stands alone, and a loss has company. There is no spread.
    """
    count = len(price)
    happened = rng.random(count) < price
    return World(
        *(price, happened, rng.normal(1, 0.4, (judges, count))),
        topic=np.cumsum(happened) - happened,
        made=48.0 * np.arange(count),
        lasts=49,
        settles_after=np.where(happened, 24, 49),
        spread=0,
    )


def long_shots(rng, price, judges):
    """Prices of 1 to 9 cents with no spread, and judges that love them: one hit pays hugely."""
    price = price / 10
    said = rng.normal(1.5, 1.5, (judges, len(price)))
    return World(price, rng.random(len(price)) < price, said, spread=0)


def averaging_down(rng, price, judges):
    """Judges overrate Yes. When a bet is failing, the trader forecasts four more of its event."""
    count = len(price)
    first_won = rng.random(count) < price
    starts = np.append(0, np.cumsum(np.where(first_won, 1, 5)))
    event = np.searchsorted(starts, np.arange(count), "right") - 1
    is_first = np.arange(count) == starts[event]
    # Each event takes its first price with it, so that the draw was made at that price.
    happened = np.where(is_first, first_won[event], rng.random(count) < price)
    price, left = np.where(is_first, price[event], price), np.where(is_first, 0.5, 0.25)
    said = rng.normal(1, 0.4, (judges, count))
    return World(price, happened, said, event, event + 0.5 - left, left, left)


WORLDS = (noise, ladders, early_results, slow_losers, rolling_deadlines, long_shots, averaging_down)


def skilled(rng, price, skill, until=None):
    """The truth is `skill` from the price, and the judge sees it dimly. After `until`, noise."""
    count = len(price)
    has_skill = np.arange(count) < (until or count)
    truth = rng.normal(0, skill, count) * has_skill
    said = np.where(has_skill, truth + rng.normal(0, 0.4, count), rng.normal(0, 0.8, count))
    return World(price, rng.random(count) < chance(logit(price) + truth), said[None])


def runs(count, prices, markets=2000):
    """A seeded generator, and the prices drawn with it."""
    for seed in range(count):
        rng = np.random.default_rng(seed)
        yield rng, rng.choice(prices, markets)


def first(flags):
    """After how many events, if ever."""
    return flags.argmax() + 1 if flags.any() else np.inf


def proven_after(logs, bar):
    has_passed, has_fallen = passes_and_falls(logs, bar)
    return first(has_passed & ~has_fallen)

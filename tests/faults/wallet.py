"""A followed wallet for the month: real moves among noise, and the checks on their alerts."""

from collections import Counter
from dataclasses import dataclass
from datetime import datetime, timedelta
from random import Random

from shared.clock import stamp
from tests.faults.exchange import Fact
from tests.support.holdings import WALLET, numbered
from tests.support.venues import polymarket_position, quoted_at

POLL = timedelta(minutes=10)
"""A round of the holdings, by default."""
_FIRST_ID = 8_000_000
_NOISES = ("jitter",) * 17 + ("wide", "flicker", "widening")


@dataclass
class RealMove:
    market_id: str
    to_price: float
    due_at: datetime | None = None
    """When the mesh could first have seen it: its venue was up, and so was the mesh."""


class Wallet:
    """One holding in ten is a game in play, whose price swings all month."""

    def __init__(self, product, exchange, size, ends_at, seed):
        self.moves, self.noises, self.reads = [], Counter(), 0
        self._rng, self._levels, self._rows = Random(f"wallet {seed}"), {}, {}
        self._games, self._flickers = [], []
        for n in range(size):
            name, price = f"Held{'abcdefghij'[n // 10]}{'klmnopqrst'[n % 10]}", 0.5
            exchange.facts[name] = Fact(name, "Politics", price, price, False, ends_at, 5000)
            about = {"question": f"Will {name} prevail?", "endDate": stamp(ends_at)}
            row = numbered(product, _FIRST_ID + n, **about, **quoted_at(price))
            if n % 10 == 9:
                row["events"] = [{"id": row["id"], "live": True}]
                self._games.append(row)
            else:
                self._rows[f"polymarket:{row['id']}"] = row
                self._levels[f"polymarket:{row['id']}"] = price
        held = [*self._rows.values(), *self._games]
        product.gamma.wallets[WALLET] = WALLET
        product.gamma.positions[WALLET] = [polymarket_position(row, 0, 100) for row in held]

    def trade(self):
        """Move one price in two turns, never the same one twice running, and shake the rest."""
        rng, recent = self._rng, [each.market_id for each in self.moves[-4:]]
        free = sorted(self._levels.keys() - recent)
        moved = rng.choice(free) if free and rng.random() < 0.5 else None
        for ref, row in self._rows.items():
            level = self._levels[ref]
            if ref == moved:
                step = rng.choice([0.07, 0.08, 0.09, 0.2]) * (1 if level < 0.5 else -1)
                self._levels[ref] = round(level + step, 2)
                row |= quoted_at(self._levels[ref])
                self.moves.append(RealMove(ref, self._levels[ref]))
            elif ref not in recent:
                self._shake(row, level, rng.choice(_NOISES))
        for row in self._games:
            row |= quoted_at(rng.uniform(0.1, 0.9))
            self.noises["in play"] += 1

    def _shake(self, row, level, noise):
        self.noises[noise] += 1
        if noise == "wide":
            row |= quoted_at(level + 0.15, spread=0.2)
        elif noise == "widening":
            row |= quoted_at(level - 0.02, spread=0.1)
        else:
            row |= quoted_at(level + self._rng.choice([-0.02, 0, 0.02]))
            self._flickers += [row] * (noise == "flicker")

    def with_flickers(self, answer):
        """Return a venue's `answer`, in which a flickering price is 12 points off, once."""

        def receive(request):
            reply = answer(request)
            if str(_FIRST_ID) in request.all("id") and request.query["closed"] == "false":
                self.reads += 1
                lit, self._flickers = self._flickers, []
                rows = reply.body["markets"]
                reply.body["markets"] = [
                    row | quoted_at(row["bestAsk"] + 0.11) if row in lit else row for row in rows
                ]
            return reply

        return receive


def all_is_told(month):
    """Whether each move has been told, or a missed one has had long enough."""
    due = [each.due_at for each in month.wallet.moves if each.due_at]
    is_told = len(month.notices("move")) >= len(due) and not _unexplained(month)
    return is_told or month.now() - max(due) > timedelta(seconds=30)


def _unexplained(month):
    """The large moves with no follow-up, unless the day had had its five, and the reverse."""
    followed, times, wrong = {each["move_id"] for each in month.notices("reason")}, [], []
    for move in month.notices("move"):
        at = datetime.fromisoformat(move["at"])
        is_large = abs(move["to_price"] - move["from_price"]) > 0.0999
        is_due = is_large and sum(at - each < timedelta(days=1) for each in times) < 5
        times += [at] * is_due
        wrong += [move["message"]] * (is_due != (move["id"] in followed))
    return wrong


def each_real_move_has_one_alert_within_a_poll_and_noise_has_none(month):
    alerts = sorted(month.notices("move"), key=lambda each: each["at"])
    told = Counter((each["market_id"], each["to_price"]) for each in alerts)
    real = Counter((each.market_id, each.to_price) for each in month.wallet.moves if each.due_at)
    return [*(told - real), *(real - told)] + [wait for wait in waits(month) if wait > POLL]


def waits(month):
    """How long each move's alert came after the mesh could first have seen it."""
    alerts = sorted(month.notices("move"), key=lambda each: each["at"])
    for move in filter(lambda each: each.due_at, month.wallet.moves):
        times = (
            datetime.fromisoformat(e["at"]) for e in alerts if e["market_id"] == move.market_id
        )
        yield next((at - move.due_at for at in times if at > move.due_at - POLL), timedelta.max)


def each_large_move_is_followed_up_after_one_search(month):
    searches = month.product.sql(
        "SELECT duel_id FROM model_calls WHERE duel_id GLOB 'move-*' AND status = 'ok'"
        " GROUP BY 1 HAVING COUNT(*) > 2"
    )
    return [*_unexplained(month), *searches]

"""A month of the autopilot on the real processes, with a fast clock: `-m tests.faults.month`.

The clock jumps three hours whenever the mesh has done all that was due.

Two venues' stand-ins list 5,000 made-up, independent markets, most of them unfit to debate. Plenty
end within a day; a real venue may offer fewer. Two stand-in models share $18 a day: one has skill,
and the other is the price plus noise. Their quick duels are billed at $0.32, as standard ones. The
trader follows a wallet of 50 holdings, of which about four a day really move. Each week processes
are killed in mid-duel, and each venue and the model's key fail for 12 hours.

`month_checks.py` checks that each real move has one alert within ten minutes, and noise has none;
no event is paid for or counted twice; no day passes its budget; each day has one digest and each
outage one alert; the skilled model becomes proven and the noisy one is paused; and memory is flat.
"""

import argparse
import json
import struct
import sys
import tempfile
import time
from collections import Counter
from contextlib import contextmanager, suppress
from datetime import UTC, datetime, timedelta
from pathlib import Path
from random import Random

import httpx2
import psutil

from shared.clock import stamp
from shared.config.home import Home
from tests.faults import month_checks, wallet
from tests.faults.exchange import NOISY, SKILLED, Exchange, shifted
from tests.support.holdings import WALLET
from tests.support.inboxes import Inbox
from tests.support.model_server import Call, refusal
from tests.support.product import CLAUDE, Product
from tests.support.server import Reply

_PRICE = {"input_usd_per_million": 3, "output_usd_per_million": 15}
_USAGE = {"input_tokens": 2000, "output_tokens": 6700}
"""Three such calls cost $0.32, as a standard duel does."""
_HOURS = range(1, 24, 3)
_PATIENCE_S = 300
_READS_A_TURN = 4
_OUTAGES = {"polymarket": (16, 28), "key": (31, 43), "kalshi": (124, 136)}
_KILLS = {7: "scheduler", 49: "everything", 103: "moderator", 148: "bookkeeper"}
"""By the hour of the week. Each waits for a judge to be in mid-call."""
_OFF_FOR = timedelta(hours=8)


class Month:
    def __init__(self, product, inbox, markets, budget_usd, seed, holdings):
        """The league has twice `budget_usd` a day."""
        self.product, self.inbox, self.budget_usd, self.seed = product, inbox, budget_usd, seed
        self.exchange = Exchange(product, markets, seed)
        self.days, self.answered, self.faults = [], Counter(), Counter()
        self.cut_off, self.held_games = set(), set()
        today = datetime.now(UTC).replace(hour=0, minute=0, second=0, microsecond=0)
        self.began = today + timedelta(days=1)
        ends_at = self.began + timedelta(days=60)
        self.wallet = wallet.Wallet(product, self.exchange, holdings, ends_at, seed)
        self._down, self._victims, self._off_until, self._shift_s = set(), [], None, 0
        self._clock = product.home / "clock"
        self._clock.write_bytes(bytes(8))
        self.env = CLAUDE | {
            "PYTHONPATH": str(Path(__file__).with_name("clock")),
            "FAULT_CLOCK": str(self._clock),
            "MESH_RESEARCH": "on",
            "MESH_PRICES": json.dumps(dict.fromkeys((SKILLED, NOISY), _PRICE)),
            "MESH_DAILY_BUDGET_USD": str(2 * budget_usd + 2),
            "MESH_WATCH_EVERY_S": "0.2",
            "MESH_RESOLVE_EVERY_S": "3",
            "MESH_CORRECTION_DAYS": "2",
            "MESH_TIMEZONE": "UTC",
            "MESH_WEBHOOK_URL": f"{inbox.url}/hook",
            "DELPHI_DUEL_TURNS": "2",
        }
        product.data.clock, product.model.script = self.now, self._think
        product.model.receive = self._billed
        for name, venue in (("polymarket", product.gamma), ("kalshi", product.kalshi)):
            venue.receive = self._unless_down(name, venue.answer)
        flickering = self.wallet.with_flickers(product.gamma.answer)
        product.gamma.receive = self._unless_down("polymarket", flickering)

    def now(self):
        return datetime.now(UTC) + timedelta(seconds=self._shift_s)

    def status(self):
        return self.product.get("/api/autopilot").raise_for_status().json()

    def live(self, days, tell=lambda day: None):
        self._set_clock(self.began + timedelta(hours=_HOURS[0]))
        self._switch_on()
        self.product.post("/api/holdings/follow", account=WALLET).raise_for_status()
        for day in range(days):
            for hour in _HOURS:
                self._pass(24 * day + hour)
                self._trade()
            self._wait(lambda: len(self.notices("digest")) > len(self.days))
            self.days.append(self._take_stock())
            tell(self.days[-1])
        self._wait(lambda: not self.product.sql(month_checks.UNREAD, self.now().isoformat()))

    def notices(self, event):
        """One that is delivered twice has the same id both times."""
        sent = (each for each in self.inbox.bodies("/hook") if each["event"] == event)
        return list({each["id"]: each for each in sent}.values())

    def _trade(self):
        """Change the wallet's prices, and let a running mesh read them before the clock jumps."""
        self.wallet.trade()
        if self._off_until or "polymarket" in self._down:
            return
        for move in self.wallet.moves:
            move.due_at = move.due_at or self.now()
        reads = self.wallet.reads + _READS_A_TURN
        self._wait(lambda: self._off_until or self.wallet.reads >= reads)
        self._wait(lambda: self._off_until or wallet.all_is_told(self))

    def _switch_on(self):
        league = [word for name in (SKILLED, NOISY) for word in ("--forecaster", name)]
        options = ("--budget", str(2 * self.budget_usd), "--depth", "quick", *league)
        options += ("--formulas",)
        self._up_since = self.now()
        self.product.json("mesh", "autopilot", "on", *options, env=self.env)

    def _pass(self, hours):
        self._set_clock(self.began + timedelta(hours=hours))
        hour = hours % (7 * 24)
        down = {name for name, (first, last) in _OUTAGES.items() if first <= hour < last}
        self.faults.update(down - self._down)
        self._down = down
        self._victims += [_KILLS[hour]] if hour in _KILLS else []
        if self._off_until and self.now() >= self._off_until:
            self._off_until, self._up_since = None, self.now()
            self.product.start(env=self.env)
        self._wait(lambda: self._off_until or self._is_idle())
        if hours % 24 == _HOURS[1] and not (self._off_until or down):
            self._back_a_game()

    def _back_a_game(self):
        """Hold the newest game on both venues, and have a bot forecast it on both."""
        *_, (name, listings) = self.exchange.games.items()
        self.held_games.add(name)
        for market_id, outcome in listings.items():
            side = {"market_id": market_id, "outcome": outcome}
            for path, body in (
                ("holdings", {"shares": 10}),
                ("forecasts", {"probability": 0.5, "name": month_checks.BOT}),
            ):
                self.product.post(f"/api/{path}", **side, **body).raise_for_status()

    def _set_clock(self, moment):
        if moment > self.now():
            self.exchange.trade_until(moment)
            self._shift_s = round(moment.timestamp() - time.time()) + 1
            with self._clock.open("r+b") as file:
                file.write(struct.pack("q", self._shift_s))
        self.product.data.requests.clear()
        self.product.model.calls.clear()

    def _wait(self, condition):
        deadline = time.monotonic() + _PATIENCE_S
        while True:
            with suppress(httpx2.HTTPError):
                if condition():
                    return
            assert time.monotonic() < deadline, f"stuck at {self.now()}: {self.status()}"
            time.sleep(0.2)

    def _is_idle(self):
        if self.product.sql(
            "SELECT 1 FROM duels WHERE status = 'running' OR status = 'done' AND NOT is_recorded"
            # A duel that has failed may have left a call on its way to the model.
            " UNION ALL SELECT 1 FROM model_calls WHERE status = 'reserved' AND ends_by > ?",
            stamp(self.now()),
        ):
            return False
        status, at, read = self.status(), self.now(), datetime.fromisoformat
        ends = {each["part"]: each["retry_at"] for each in status["pauses"]}
        resting = {part for part, end in ends.items() if end is None or read(end) > at}
        listed = {each["venue"]: read(each["listed_at"]) for each in status["listings"]}
        stale = max(at - timedelta(hours=6), self._up_since)
        if any(listed.get(name, stale) <= stale for name in {"polymarket", "kalshi"} - resting):
            return False
        ref, opened_at = self.exchange.newest_bitcoin
        is_seen = "polymarket" not in self._down and listed["polymarket"] >= opened_at
        if is_seen and not self.product.sql("SELECT 1 FROM forecasts WHERE market_id = ?", ref):
            return False
        pending = {each["forecaster"] for each in status["picks"] if each["status"] == "pending"}
        is_due = status["next_at"] and read(status["next_at"]) <= at and "choosing" not in resting
        return not ({SKILLED, NOISY} if is_due else pending) - resting

    def _mesh(self):
        supervisor = psutil.Process(Home(self.product.home).runtime.supervisor().pid)
        return [supervisor, *supervisor.children(recursive=True)]

    def _take_stock(self):
        status, processes = self.status(), self._mesh()
        return {
            "day": len(self.days) + 1,
            "spent_usd": status["spent_today"]["priced_usd"],
            "pss_mb": round(sum(each.memory_full_info().pss for each in processes) / 1e6),
            "scheduler_mb": round(
                self.product.processes("scheduler")[0].memory_full_info().pss / 1e6
            ),
            "forecasters": {each["forecaster"]: each for each in status["forecasters"]},
        }

    def _unless_down(self, name, answer):
        return lambda request: Reply({}, 503) if name in self._down else answer(request)

    def _billed(self, request):
        if "key" in self._down:
            return refusal(401, "invalid x-api-key")
        reply = self.product.model.answer(request)
        if "usage" in reply.body and not self._is_research(Call(request)):
            reply.body["usage"] = _USAGE
        return reply

    @staticmethod
    def _is_research(call):
        return call.role == "researcher" or "look_for" in call.dossier

    def _think(self, call):
        """Both see the truth or the price through noise, as the judges in docs/proof.md do."""
        if self._is_research(call):
            return None
        model = f"anthropic:{call.body['model']}"
        fact = self.exchange.fact_in(call.dossier["market"]["question"])
        self.answered[model, fact.name, call.step] += 1
        if call.step != "verdict":
            return None
        self._strike(fact)
        error = Random(f"{self.seed} {model} {fact.name}").gauss(0, 1)
        seen, doubt = (fact.truth, 0.4) if model == SKILLED else (fact.price, 0.8)
        probability = round(shifted(seen, doubt * error), 3)
        return call.good_answer(
            probability=probability, winner="bull" if probability > 0.5 else "bear"
        )

    def _strike(self, fact):
        try:
            victim = self._victims.pop()
        except IndexError:
            return
        self.faults[victim] += 1
        doomed = self._mesh() if victim == "everything" else self.product.processes(victim)
        if victim == "everything":
            self._off_until = self.now() + _OFF_FOR
            self.cut_off.add(fact.name)
        for process in doomed:
            with suppress(psutil.NoSuchProcess):
                process.kill()


@contextmanager
def lived(home, days, markets, budget_usd, seed=1, tell=lambda day: None, holdings=50):
    with Product(home) as product, Inbox() as inbox:
        month = Month(product, inbox, markets, budget_usd, seed, holdings)
        month.live(days, tell)
        yield month


def _tell(day):
    standings = (
        f"{name.rpartition('-')[2]} {each['counted']} at ${each['standing']['wealth']:,.2f}"
        f" ({each['outlook']})"
        for name, each in day["forecasters"].items()
        if each["forecast"]
    )
    print(
        f"{time.strftime('%X')} day {day['day']}: ${day['spent_usd']:.2f}; {day['pss_mb']} MB, "
        f"the scheduler {day['scheduler_mb']}; {'; '.join(standings)}",
        flush=True,
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--home", type=Path, help="A new folder, to keep what the mesh wrote.")
    options = parser.parse_args()
    with (
        tempfile.TemporaryDirectory() as scratch,
        lived(options.home or scratch, 30, 5000, 9, options.seed, _tell) as month,
    ):
        print("Faults:", dict(month.faults))
        waits, noises = [*wallet.waits(month)], dict(month.wallet.noises)
        print(
            f"Moves: {len(waits)}, told within {max(waits).total_seconds():.0f} s. Noise: {noises}"
        )
        print("Alerts:", dict(Counter(each["event"] for each in month.inbox.bodies("/hook"))))
        broken = month_checks.broken(month, *month_checks.ALWAYS, *month_checks.OVER_A_MONTH)
        print(json.dumps(broken, indent=2, default=str) if broken else "Every check holds.")
    sys.exit(bool(broken))


if __name__ == "__main__":
    main()

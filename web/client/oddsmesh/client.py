"""Markets, duels, jobs and the record. Options are the fields of each route's body."""

import uuid
import warnings
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from datetime import date
from typing import Any
from urllib.parse import quote

from . import models
from ._gateway import Gateway, wait
from .errors import DuelFailed, IncompleteListing, OddsmeshError

_RECORDING_S = 15.0
_ANSWERING_S = 600.0


class Client(Gateway):
    def markets(self, venue: str | None = None) -> list[models.ListedMarket]:
        """List open markets, up to 100 for each venue. A venue that fails gives a warning."""
        return self._markets_in(self.get("/api/markets", models.OpenMarkets, venue=venue), venue)

    def search(self, words: str, limit: int = 10) -> list[models.ListedMarket]:
        """Find open markets, up to `limit` for each venue. A venue that fails gives a warning."""
        found = self.get("/api/markets/search", models.MarketList, q=words, limit=limit)
        return self._markets_in(found)

    def market(self, market_id: str) -> models.MarketDetail:
        """Return one market, by its link or its id."""
        return self.get(f"/api/market/{quote(market_id, safe='')}", models.FoundMarket).market

    def match(
        self, market_id: str, other_id: str | None = None, **choice: Any
    ) -> list[models.MatchSummary]:
        """Find a market on other venues, or compare two. `decision` confirms or rejects a pair."""
        pair = {"market_id": market_id, "other_id": other_id}
        return self.post("/api/matches", models.MatchList, **pair, **choice).matches

    def run_duel(self, market_id: str, **options: Any) -> models.DuelReport:
        """Start a duel and wait for its verdict. An interrupt cancels it."""
        duel_id = options["duel_id"] = options.get("duel_id") or str(uuid.uuid4())
        with _on_interrupt(lambda: self.cancel_duel(duel_id)):
            self.start_duel(market_id, **options)
            duel = self.wait_for_duel(duel_id)
        if duel.status != "done":
            raise DuelFailed(duel)
        return duel

    def depths(self) -> models.DepthCosts:
        """Return what a duel of each depth is likely to cost."""
        return self.get("/api/depths", models.DepthCosts)

    def start_duel(self, market_id: str, **options: Any) -> models.StartedDuel:
        return self.post("/api/start-duel", models.StartedDuel, market_id=market_id, **options)

    def resume_duel(self, duel_id: str, **model_names: str) -> models.DuelReport:
        """Go on with a failed or cancelled duel from its stored turns, without waiting."""
        return self.post("/api/resume-duel", models.DuelReport, duel_id=duel_id, **model_names)

    def cancel_duel(self, duel_id: str) -> models.DuelReport:
        return self.post("/api/cancel-duel", models.DuelReport, duel_id=duel_id)

    def wait_for_duel(self, duel_id: str, timeout_s: float | None = None) -> models.DuelReport:
        """Wait until a duel is done, failed or cancelled, and return its report."""
        duel = wait(lambda: self.duel(duel_id), lambda it: it.status != "running", timeout_s)
        if duel.status == "done":
            # The forecast reaches the record a moment after the verdict.
            with suppress(TimeoutError):
                duel = wait(lambda: self.duel(duel_id), lambda it: it.recorded, _RECORDING_S)
        return duel

    def duel(self, duel_id: str) -> models.DuelReport:
        return self.get("/api/duel", models.DuelReport, duel_id=duel_id)

    def ask_duel(self, duel_id: str, question: str) -> models.AnsweredQuestion:
        """Ask about a finished duel. It may search once, and spends the daily budget."""
        body = {"duel_id": duel_id, "question": question}
        reply = models.AnsweredQuestion
        return self._call("POST", "/api/ask-duel", reply, json=body, timeout=_ANSWERING_S)

    def duels(self, limit: int = 100, offset: int = 0) -> list[models.DuelLine]:
        """List duels, newest first."""
        return self.get("/api/duels", models.DuelHistory, limit=limit, offset=offset).duels

    def start_scan(self, **options: Any) -> models.Job:
        """Debate the best open markets within a budget."""
        return self.post("/api/scan", models.Job, **options)

    def start_backtest(self, text: str, **options: Any) -> models.StartedBacktest:
        """Start a backtest. `text` is a CSV, or JSON Lines if `name` ends in `.jsonl`."""
        return self.post("/api/backtest", models.StartedBacktest, text=text, **options)

    def start_rejudging(self, **options: Any) -> models.Job:
        """Judge stored debates again. No verdict or bet is changed."""
        return self.post("/api/rejudge", models.Job, **options)

    def start_watch(self, market_id: str, **options: Any) -> models.JobReport:
        """Debate a market again on a schedule, or when its price moves, until it is stopped."""
        started = self.post("/api/watches", models.StartedWatch, market_id=market_id, **options)
        return self.job(started.job_id)

    def unwatch(self, market_id: str, **options: Any) -> models.Watchlist:
        """Stop every watch on the market, or only that of `champion_outcome`."""
        return self.delete("/api/watches", models.Watchlist, market_id=market_id, **options)

    def watches(self) -> models.Watchlist:
        """Return the watches and their newest alerts."""
        return self.get("/api/watches", models.Watchlist)

    def autopilot(self) -> models.AutopilotStatus:
        return self.get("/api/autopilot", models.AutopilotStatus)

    def start_autopilot(self, **options: Any) -> models.AutopilotStatus:
        """Switch it on, or change it. It spends its budget every day until it is stopped."""
        return self.post("/api/autopilot", models.AutopilotStatus, **options)

    def stop_autopilot(self) -> models.AutopilotStatus:
        return self.delete("/api/autopilot", models.AutopilotStatus)

    def stop_job(self, job_id: str) -> models.Job:
        """Stop a job. It is `stopping` until the model calls already paid for have landed."""
        return self.post("/api/stop-job", models.Job, job_id=job_id)

    def wait_for_job(self, job_id: str, timeout_s: float | None = None) -> models.JobReport:
        """Wait until a job ends, whether or not it succeeds, and return its report."""
        return wait(lambda: self.job(job_id), lambda it: it.ended_at is not None, timeout_s)

    def job(self, job_id: str) -> models.JobReport:
        """Return a job's report. The field named for its kind has the results so far."""
        return self.get("/api/job", models.JobReport, job_id=job_id)

    def jobs(self, limit: int = 100, offset: int = 0) -> list[models.Job]:
        """List jobs, newest first."""
        return self.get("/api/jobs", models.JobList, limit=limit, offset=offset).jobs

    def forecast(
        self, market_id: str, probability: float | Mapping[str, float], **options: Any
    ) -> models.ForecastReceipt:
        """Record the chance of Yes or of `outcome`, or a mapping of several. It stays for good.

        The other options are `name`, `note` and `client_id`.
        """
        if isinstance(probability, Mapping):
            options["probabilities"] = {name: float(each) for name, each in probability.items()}
        else:
            options["probability"] = float(probability)
        return self.post("/api/forecasts", models.ForecastReceipt, market_id=market_id, **options)

    def record(self) -> list[dict[str, Any]]:
        """Return every forecast, oldest first, as flat rows that `pandas.DataFrame` takes."""
        rows: list[dict[str, Any]] = []
        after: int | None = 0
        while after is not None:
            page: models.ForecastRows = self.get(
                "/api/record/forecasts", models.ForecastRows, after=after
            )
            rows += (row.model_dump() for row in page.forecasts)
            after = page.next_after
        return rows

    def scoreboard(self) -> models.Overview:
        return self.get("/api/record", models.Overview)

    def audit(self, text: str, **options: Any) -> models.LogAudit:
        """Score a log that was kept elsewhere. `text` is what its CSV or JSON Lines file holds."""
        return self.post("/api/record/audit", models.LogAudit, text=text, **options)

    def league(self) -> models.League:
        """Return which forecaster to pay for, and whether each step of a duel earns its cost."""
        return self.get("/api/league", models.League)

    def digest(self, day: date | str | None = None) -> models.Digest:
        """Return a day's digest as it was sent or, with no day, one of the last 24 hours."""
        return self.get("/api/digest", models.Digest, day=day and str(day))

    def bets(self, limit: int = 100, offset: int = 0) -> list[models.Bet]:
        """List paper bets, newest first."""
        return self.get("/api/bets", models.Bets, limit=limit, offset=offset).bets

    def holdings(self) -> models.HoldingsReport:
        """Return your positions, each with what it would sell for and the latest advice."""
        return self.get("/api/holdings", models.HoldingsReport)

    def hold(
        self, market_id: str, outcome: str, shares: float, **paid: Any
    ) -> models.HoldingsChange:
        """Enter a position, with its average `price` or its whole `cost`. Nothing is traded."""
        held = {"market_id": market_id, "outcome": outcome, "shares": shares}
        return self.post("/api/holdings", models.HoldingsChange, **held, **paid)

    def import_holdings(self, text: str, name: str | None = None) -> models.HoldingsChange:
        """Import positions from CSV text. It replaces the last import of the same name."""
        return self.post("/api/holdings/import", models.HoldingsChange, text=text, name=name)

    def follow_account(self, account: str) -> models.HoldingsChange:
        """Follow a public account, by its address, its name or its profile's link."""
        return self.post("/api/holdings/follow", models.HoldingsChange, account=account)

    def refresh_holdings(self) -> models.HoldingsReport:
        """Read every followed account and every price now."""
        self.post("/api/holdings/refresh", models.HoldingsChange)
        return self.holdings()

    def remove_holdings(
        self, market_id: str | None = None, side: str | None = None, source: str | None = None
    ) -> models.HoldingsChange:
        """Remove a market's or one side's holdings or, with only `source`, a file or account."""
        which = {"market_id": market_id, "side": side, "source": source}
        return self.delete("/api/holdings", models.HoldingsChange, **which)

    def _markets_in(
        self, listing: models.MarketList | models.OpenMarkets, asked: str | None = None
    ) -> list[models.ListedMarket]:
        """Return the markets, and warn of each venue that is set up but failed or broke off."""
        reasons = listing.errors | listing.partial
        for venue in self.get("/api/venues", models.VenueList).venues if reasons else ():
            if venue.name in reasons and (asked or not venue.lacks_key):
                said = f"{venue.name}: {reasons[venue.name]}"
                warnings.warn(said, IncompleteListing, stacklevel=3)
        return listing.markets


@contextmanager
def _on_interrupt(stop: Callable[[], object]) -> Iterator[None]:
    try:
        yield
    except KeyboardInterrupt:
        with suppress(OddsmeshError):
            stop()
        raise

"""Showing a job as it runs, and what each kind found."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

from mesh.text import counted, one_line
from scripts.views.backtest import show_backtest
from scripts.views.numbers import percent
from scripts.views.terminal import err, out, progress, say, say_indented, table
from shared.money import dollars
from shared.protocol.jobs import AUTOPILOT
from shared.scoring.accuracy import lead_in_words, lead_over
from shared.services.jobs.rejudgings import RejudgingReport
from shared.services.jobs.report import JobReport
from shared.services.jobs.scans import ScanReport
from shared.services.jobs.watches import WatchLine, Watchlist
from shared.store.jobs import Job


@contextmanager
def job_progress(doing: str) -> Iterator[Callable[[Job], None]]:
    """Yield a callback that shows a job's progress, and prints each notice once."""
    told: set[str] = set()
    with progress(doing) as advance:

        def tell(job: Job) -> None:
            for notice in job.notices:
                if notice not in told:
                    told.add(notice)
                    say(notice, "yellow", err)
            advance(job.done, job.total)

        yield tell


def show_jobs(jobs: list[Job]) -> None:
    rows = [
        (
            _short_id(job),
            f"{job.asked_at:%Y-%m-%d}",
            job.kind,
            _state(job),
            one_line(job.about, 200),
        )
        for job in jobs
    ]
    if rows:
        out.print(table(["Id", "Day", "Kind", "State", "About"], rows))
    else:
        say("No scan, watch or backtest has been started yet; try `mesh markets scan`.")


def show_job(report: JobReport) -> None:
    say(f"{report.kind.capitalize()} {report.job_id}: {_state(report)}", "bold")
    say(report.about, "dim")
    if report.scan:
        for notice in report.notices if report.scan.why_nothing else ():
            say(notice, "dim")
        show_scan(report.scan)
    if report.watch:
        show_watches([report.watch])
    if report.backtest:
        show_backtest(report.backtest)
    if report.rejudging:
        show_rejudging(report.rejudging)
    if report.error:
        say(report.error, "red")


def _short_id(job: Job) -> str:
    return job.job_id if job.job_id == AUTOPILOT else job.job_id[:8]


def _state(job: Job) -> str:
    if job.kind == "scan" and job.status == "done" and not job.done:
        return "nothing debated"
    return job.status if job.total is None else f"{job.status}, {job.done} of {job.total}"


def show_scan(report: ScanReport) -> None:
    """Print a scan's ranking and cost. Each question has its own line, to fit any width."""
    if report.results:
        say(f"{report.measure.capitalize()} after costs, in points, best first", "dim")
    for row in report.results:
        edge = row.advice and row.advice.edge
        lead = f"{100 * edge:+.1f}" if edge and edge > 0 else "-"
        say(f"{lead:>5}  {one_line(row.question, max(out.width - 8, 40))}", "bold")
        if row.advice:
            closes = f"closes {row.closes_at:%Y-%m-%d}, " if row.closes_at else ""
            say_indented(row.advice.sentence, indent=7)
            say(f"{'':7}{closes}duel {row.duel_id[:8]}", "dim")
    _show_scan_summary(report)


def _show_scan_summary(report: ScanReport) -> None:
    among = "" if report.candidates is None else f" of {counted(report.candidates, 'candidate')}"
    say(f"{len(report.results)}{among} debated, for {_scan_cost(report)}.")
    if unreported := report.spend.unreported_usd:
        say(f"{dollars(unreported)} of that is assumed, for calls that reported no cost.", "dim")
    for why in report.partial.values():
        say(why, "yellow")
    if report.spend.assumed_usd:
        assumed = dollars(report.spend.assumed_usd)
        say(f"{assumed} of that is at an assumed price; put the real one in MESH_PRICES.", "dim")
    if report.failed:
        say(f"{len(report.failed)} failed; `mesh duels list` has them.", "yellow")
    if report.why_nothing:
        say(f"Nothing was debated. {report.why_nothing}", "yellow")
    elif report.stopped_at_budget:
        say("It stopped at its budget; run it again with a larger one to go on.", "yellow")
    if report.results and report.measure == "disagreement":
        say("This model is unproven, so a gap shows only that it disagrees with the market.", "dim")


def _scan_cost(report: ScanReport) -> str:
    spend = report.spend
    in_dollars = f"{dollars(spend.priced_usd)} of ${report.budget_usd:,.2f}"
    if not spend.unpriced_tokens:
        return in_dollars
    in_tokens = (
        f"{spend.unpriced_tokens:,} of {report.budget_tokens:,} tokens on models with no price"
    )
    return f"{in_dollars} and {in_tokens}" if spend.priced_usd else in_tokens


def show_watchlist(listing: Watchlist) -> None:
    if listing.watches:
        show_watches(listing.watches)
    else:
        say("No market is watched.")
    for alert in listing.alerts[:5]:
        say(f"{alert.at:%Y-%m-%d %H:%M} {alert.message} {alert.trouble or ''}".strip(), "dim")


def show_watches(watches: list[WatchLine]) -> None:
    for each in watches:
        state = each.trouble or (each.advice.sentence if each.advice else "No verdict yet.")
        pace = (
            f"every {each.every_s / 3600:g} h, or after a move of {float(100 * each.move):g} points"
        )
        say(one_line(each.question, max(out.width - 1, 40)), "bold")
        say_indented(state)
        price = ", with no price yet" if each.price is None else f" at {percent(each.price)}"
        say(f"  Watching {each.outcome}{price}; debated {pace}", "dim")
        say(f"  {each.market_id}", "dim")


def show_rejudging(report: RejudgingReport) -> None:
    rows = [
        (
            case.duel_id if case.probability is None else case.duel_id[:8],
            one_line(case.question, 60),
            case.winner + ("" if case.probability is None else f" {percent(case.probability)}"),
            f"{case.new_winner} {percent(case.new_probability)}",
            "FLIP" if case.is_flip else "",
        )
        for case in report.cases
        if case.new_winner
    ]
    if not rows:
        return
    out.print(table(["Duel", "Question", "Before", "Now", ""], rows))
    for case in report.cases:
        if case.is_flip:
            say(f"\n{case.duel_id} flipped: {case.new_reasoning}")
    say(f"\n{report.flips} of {report.n} winners flipped, judged by {report.model}.", "bold")
    if brier := report.brier:
        change = lead_in_words(lead_over(brier.after, brier.before))
        say(
            f"Brier score on {brier.n} resolved: {brier.before:.4f} before, {brier.after:.4f} now, "
            f"which is {change}."
        )
        say("The model may remember these outcomes, so a gain here shows no skill.", "dim")

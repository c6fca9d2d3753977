"""Showing the autopilot."""

import shlex
from datetime import datetime
from itertools import groupby, islice

from mesh.text import one_line
from scripts.views.terminal import say, say_indented
from shared.clock import now
from shared.config.home import Home
from shared.duel.forecaster import display_name
from shared.llm.providers import HOW_TO_CONNECT
from shared.money import dollars
from shared.protocol.jobs import DailyBudget
from shared.services.jobs.autopilot.proof_estimate import WORSE_THAN_THE_PRICE
from shared.services.jobs.autopilot.status import (
    STATE_IN_WORDS,
    AutopilotStatus,
    ForecasterProgress,
)
from shared.store.autopilot import EventPick
from shared.store.model_calls import Spend

_EVENTS_SHOWN = 5
_STYLES = {"building": "", "proven": "green", "suspended": "yellow", "worse_than_the_price": "red"}


def show_switched_on(report: AutopilotStatus, home: Home, *, has_started_mesh: bool) -> None:
    say("The autopilot is on.", "bold")
    _wrapped(report.about or "")
    if report.budget and any(each.budget for each in report.forecasters):
        left = report.daily_cap.usd - report.budget.usd
        _wrapped(
            f"It spends up to {dollars(report.budget.usd)} a day, which leaves {dollars(left)} of "
            f"the daily cap for your own duels. An unpriced model gets {report.budget.tokens:,} "
            "tokens a day."
        )
    else:
        _wrapped(f"With no model, only the free formulas run. {HOW_TO_CONNECT}", "yellow")
    for each in report.forecasters:
        if each.standing.caveat:
            _wrapped(f"{each.forecaster}: {each.standing.caveat}", "yellow")
    if has_started_mesh:
        _wrapped("Oddsmesh now runs in the background, until `mesh stop` or a reboot.")
        _wrapped(
            'The autopilot goes on whenever Oddsmesh runs; "After a reboot" in docs/autopilot.md '
            "shows how to start it by itself."
        )
    if (mesh := home.runtime.supervisor()) and "gateway" in mesh.facts:
        say(f"  Monitor: {mesh.facts['gateway']}")
    _wrapped("`mesh autopilot status` shows its progress, and `mesh digest` the day's news.")
    _show_pauses(report)


def show_status(report: AutopilotStatus) -> None:
    hint = "" if report.state == "on" else " Run `mesh autopilot on`."
    say(STATE_IN_WORDS[report.state] + hint, "bold")
    if report.about:
        _wrapped(report.about, "dim")
    if report.error:
        _wrapped(report.error, "red")
    if report.next_at and report.state == "on":
        when = "as soon as one can be debated" if report.next_at <= now() else _at(report.next_at)
        _wrapped(f"Next duel: {when}.")
    if any(each.budget for each in report.forecasters):
        _wrapped(f"Spent today: {_spent(report.spent_today, report.budget)}.")
    for listing in report.listings:
        _wrapped(
            f"Markets on {listing.venue} at {_at(listing.listed_at)}: {listing.listed:,}. "
            f"Events that pass: {listing.events:,}.",
            "dim",
        )
        if listing.partial:
            _wrapped(listing.partial, "yellow")
    _show_pauses(report)
    for each in report.forecasters:
        _show_forecaster(each)
    if report.picks:
        say("\nChosen last", "bold")
    for _, picks in islice(groupby(report.picks, lambda each: each.event), _EVENTS_SHOWN):
        _show_event([*picks])


def _show_pauses(report: AutopilotStatus) -> None:
    names = {each.forecaster: each.name for each in report.forecasters}
    for pause in report.pauses:
        say(f"\nPaused: {names.get(pause.part, pause.part)}, since {_at(pause.since)}", "yellow")
        again = f" It tries again at {_at(pause.retry_at)}." if pause.retry_at else ""
        _wrapped(pause.reason + again)
        if pause.code == WORSE_THAN_THE_PRICE:
            say("  For another: `mesh autopilot on --model MODEL`")
            say(f"  For this one: `mesh autopilot on --keep-paying {shlex.quote(pause.part)}`")


def _show_event(picks: list[EventPick]) -> None:
    _wrapped(one_line(picks[0].question, 200))
    _wrapped(picks[0].reason, "dim", 4)
    for pick in picks:
        state = f"{'unfinished' if pick.status == 'pending' else pick.status}. {pick.trouble or ''}"
        _wrapped(f"{display_name(pick.forecaster)}, duel {pick.duel_id[:8]}: {state}", "dim", 4)


def _show_forecaster(each: ForecasterProgress) -> None:
    say(f"\n{each.name}", "bold")
    if each.standing.caveat:
        _wrapped(each.standing.caveat, "yellow")
    if not (each.budget or each.forecast):
        _wrapped("Free. It has forecast nothing that counts yet.", "dim")
        return
    _wrapped(
        f"Events: {each.forecast} forecast, {each.counted} counted, {each.waiting} still to end."
    )
    if each.budget:
        today, month = _spent(each.spent_today), _spent(each.spent_in_30_days)
        _wrapped(f"Spent: {today} today; {month} in 30 days.")
    _wrapped(each.advice, _STYLES[each.outlook])


def _spent(spend: Spend, budget: DailyBudget | None = None) -> str:
    usd = f"${spend.priced_usd:,.2f}" + (f" of ${budget.usd:,.2f}" if budget else "")
    if not spend.unpriced_tokens:
        return usd + spend.assumptions
    tokens = f"{spend.unpriced_tokens:,}" + (f" of {budget.tokens:,}" if budget else "")
    return f"{tokens} tokens" + (f" and {usd}{spend.assumptions}" if spend.priced_usd else "")


def _at(moment: datetime) -> str:
    return f"{moment:%d %b %H:%M} UTC".removeprefix("0")


def _wrapped(text: str, style: str = "", indent: int = 2) -> None:
    say_indented(one_line(text), style, indent)

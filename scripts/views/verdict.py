"""A verdict's card on the terminal: the answer, then the brief. `--json` has the rest."""

from datetime import date

from rich.console import Group, RenderableType
from rich.rule import Rule
from rich.table import Table
from rich.text import Text

from mesh.text import counted, printable
from scripts.views.holdings import held_lines
from scripts.views.matches import other_price_lines
from scripts.views.numbers import percent
from shared.duel.advice import VerdictAnswer, sentences
from shared.duel.assessment import Assessment, Contract
from shared.duel.whole_event import THE_FIELD, WholeEvent
from shared.money import dollars
from shared.services.duels.report import DuelReport
from shared.services.duels.verdict_brief import KeyFact, PriceMove, VerdictBrief
from shared.store.model_calls import Spend

_COLOURS = {"pass": "", "look": "yellow", "buy": "green"}


def verdict_card(report: DuelReport, answer: VerdictAnswer, assessment: Assessment) -> Group:
    said = Text(printable(answer.sentence))
    said.highlight_words([printable(answer.headline)], f"bold {_COLOURS[answer.action]}")
    untradable = assessment.untradable_reason or ""
    rows = {
        "Result": _result(report, answer),
        "You hold": "\n".join(held_lines(report)),
        "No trade": "" if untradable.casefold() in answer.reason.casefold() else untradable,
        "Contract": "" if report.result else _contract(report, answer),
        **(_brief(report.brief, answer) if report.brief else {}),
        "Elsewhere": "\n".join(other_price_lines(report.other_prices)),
        "Formula": _formulas(report, answer),
        "Yours": _yours(report, answer),
        "Last duel": _since_last_duel(report, answer),
        "Missing": "\n".join(filter(None, [_no_evidence(report), *report.missing])),
    }
    grid = Table.grid(padding=(0, 1))
    grid.add_column(style="dim", no_wrap=True)
    grid.add_column(overflow="fold")
    for label, value in rows.items():
        if value:
            grid.add_row(label, Text(printable(value)))
    title = "Verdict, before the result" if report.result else "Verdict"
    if report.spend.calls:
        title += f" · cost {spend_in_words(report.spend)}"
    event = [_event_table(report.framing.event, assessment)] if report.framing.event else []
    return Group(Rule(Text(title, "bold"), align="left", style="dim"), said, grid, *event)


def spend_in_words(spend: Spend) -> str:
    amount = dollars(spend.priced_usd)
    if spend.assumed_usd:
        part = "unpriced" if spend.assumed_usd == spend.priced_usd else "partly unpriced"
        amount = f"{part}, counted as {amount}"
    elif spend.unpriced_tokens:
        amount = f"{amount} and an unpriced model" if spend.priced_usd else "unpriced"
    assumed = f", {dollars(spend.unreported_usd)} of it assumed" if spend.unreported_usd else ""
    if spend.calls_in_flight:
        return f"{amount}{assumed}, with {counted(spend.calls_in_flight, 'call')} under way"
    return f"{'at most ' * bool(spend.unsettled_calls)}{amount}{assumed}"


def short_day(day: date) -> str:
    return f"{day.day} {day:%b}"


def _brief(brief: VerdictBrief, answer: VerdictAnswer) -> dict[str, str]:
    day = brief.next_date
    return {
        "Turns on": brief.decided_by,
        "Trap": brief.rules_trap,
        "Facts": "\n".join(map(_fact, brief.facts)),
        "Unknown": "" if brief.unknown in answer.reason else brief.unknown,
        "Price": _price(brief.price) if brief.price else "",
        "Watch for": brief.would_change,
        "Next": f"{short_day(day)} {day.year}. {brief.next_event}" if day else "",
    }


def _fact(fact: KeyFact) -> str:
    cited = "".join(f"[{each.number}]" for each in fact.citations)
    return f"• {fact.text} {cited or '(no source)'}"


def _price(move: PriceMove) -> str:
    was = ", ".join(f"{percent(past.price)} on {short_day(past.at)}" for past in move.earlier)
    return f"{move.outcome} at {percent(move.price)}" + (was and f"; was {was}")


def _formulas(report: DuelReport, answer: VerdictAnswer) -> str:
    lines = []
    for found in filter(None, (note.findings.forecast for note in report.notes if note.findings)):
        chance = answer.chance_in(found.probabilities, report.framing.bull_outcome)
        if chance is not None:
            said = f"{answer.side.outcome} at {percent(chance)}, from public data alone"
            lines.append(sentences(said, found.caveat))
    return "\n".join(lines)


def _yours(report: DuelReport, answer: VerdictAnswer) -> str:
    if report.mine is None:
        return ""
    debated = report.framing.backed_by("bull")
    outcome, chance = report.framing.restated(debated, report.mine, answer.side.outcome)
    return f"{outcome} at {percent(chance)}"


def _since_last_duel(report: DuelReport, answer: VerdictAnswer) -> str:
    if (last := report.since_last_duel) is None:
        return ""
    side = answer.side
    changes = [
        f"{side.outcome} {percent(last.side_probability)} → {percent(side.probability)}",
        "" if side.price is None else f"price {percent(last.side_price)} → {percent(side.price)}",
        f"new evidence {last.new_evidence}" if last.new_evidence else "no new evidence",
    ]
    return f"{short_day(last.at)}: {'; '.join(filter(None, changes))}"


def _no_evidence(report: DuelReport) -> str:
    return "" if report.evidence or report.baseline else "this duel had no evidence"


def _contract(report: DuelReport, answer: VerdictAnswer) -> str:
    framing = report.framing
    name = answer.side.outcome if framing.has_a_rival else framing.bull_outcome
    listed = report.market.named(name)
    return (listed.contract or "") if listed and answer.action != "pass" else ""


def _result(report: DuelReport, answer: VerdictAnswer) -> str:
    result = report.result
    if result is None or result.advice_won is None:
        return result.in_words if result else ""
    return f"{result.in_words}; {answer.side.outcome} {'won' if result.advice_won else 'lost'}"


def _event_table(event: WholeEvent, assessment: Assessment) -> RenderableType:
    """Return a table of every priced outcome, marking the one that the answer is on."""
    table = Table(box=None, padding=(0, 0, 0, 2), pad_edge=False, header_style="dim")
    table.add_column("Outcome", overflow="fold")
    edge = "Edge after costs" + ", if right" * (not assessment.proven)
    for name in ("Forecast", "Price", edge):
        table.add_column(name, justify="right", no_wrap=True)
    for each in assessment.contracts:
        is_picked = each.yes.outcome == assessment.yes.outcome
        table.add_row(
            Text(printable(each.yes.outcome) + " ◀" * is_picked),
            percent(each.yes.probability),
            percent(each.yes.price),
            _edge(each, assessment),
            style="bold" if is_picked else None,
        )
    if event.leaves_room:
        rest = 1 - sum(each.yes.probability for each in assessment.contracts)
        table.add_row(THE_FIELD, percent(rest), style="dim")
    if event.unpriced:
        table.add_row(f"{event.unpriced} more, not forecast", style="dim")
    return table


def _edge(contract: Contract, assessment: Assessment) -> str:
    if contract.untradable_reason:
        return "cannot be traded"
    leads = {"Yes": assessment.lead(contract.yes), "No": assessment.lead(contract.no)}
    ahead = (
        f"{lead * 100:+.1f} pts on {side}" for side, lead in leads.items() if lead and lead > 0
    )
    return next(ahead, "no edge")

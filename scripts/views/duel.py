"""A duel on the terminal: its heading, each turn, and the verdict card."""

from collections import Counter

from rich.console import Group, RenderableType
from rich.padding import Padding
from rich.panel import Panel
from rich.table import Table
from rich.text import Text

from mesh.text import counted, printable
from scripts.views.deliberation import path_rows, what_changed
from scripts.views.holdings import held_rows
from scripts.views.matches import other_price_lines
from scripts.views.numbers import percent
from scripts.views.verdict_brief import brief_rows
from shared.duel.advice import VerdictAnswer
from shared.duel.assessment import Assessment, Contract
from shared.duel.baseline_debater import LABEL
from shared.duel.lineup import describe_lineup
from shared.duel.terms import Framing, Role, role_of
from shared.duel.whole_event import THE_FIELD, WholeEvent
from shared.llm.truncate import shortened
from shared.markets.market import Market
from shared.money import dollars
from shared.services.duels.report import DuelReport
from shared.services.duels.result import MarketResult
from shared.specialists.evidence import Evidence
from shared.specialists.findings import Findings
from shared.specialists.notes import NoteRecord
from shared.store.duels import TurnRecord, VerdictRecord
from shared.store.model_calls import Spend
from shared.store.paper_bets import Bet

_PASSAGE_CHARS = 240
_COLOURS = {"bull": "green", "bear": "red", "inconclusive": "yellow"}
_ROLES: tuple[Role, ...] = ("bull", "bear")


def closing(market: Market) -> str | None:
    times = {"starts": market.starts_at, "closes": market.closes_at}
    return ", ".join(f"{verb} {at:%Y-%m-%d %H:%M} UTC" for verb, at in times.items() if at) or None


def heading(report: DuelReport) -> list[tuple[str, str]]:
    market = report.market
    origin = "a made-up example" if market.venue == "example" else report.market_id
    about = [
        origin,
        report.result.in_words if report.result else closing(market),
        f"duel {report.duel_id[:8]}",
        report.depth,
        describe_lineup(report.models),
    ]
    return [
        (market.question, "bold"),
        (" · ".join(filter(None, about)), "dim"),
        (report.framing.describe(), "dim"),
    ]


def turn_view(turn: TurnRecord, framing: Framing, *, is_baseline: bool) -> RenderableType:
    title = Text.assemble(
        (f"{turn.role.upper()} for {framing.backed_by(turn.role)}", f"bold {_COLOURS[turn.role]}"),
        f"  {framing.estimated_by(turn.role)} at ",
        (percent(turn.probability), "bold"),
        (f"  round {turn.round}, confidence {turn.confidence:.2f}", "dim"),
    )
    if is_baseline:
        # The heading has said that there is no model, and its message only repeats its figure.
        facts = Padding(
            Text(printable(turn.reasoning.removeprefix(f"{LABEL} "))), (0, 0, 0, 2), expand=False
        )
        return Group(Text(), title, facts)
    opponent = role_of(turn.round + 1)
    words = Group(
        Text(printable(turn.reasoning)),
        Text(f"To the {opponent}: {printable(turn.message_to_peer)}", "italic dim"),
    )
    return Group(Text(), title, Padding(words, (0, 0, 0, 2), expand=False))


def note_view(note: NoteRecord) -> RenderableType:
    findings = note.findings or Findings()
    figures = "; ".join(f"{name}: {value}" for name, value in findings.figures.items())
    chances = findings.forecast.probabilities if findings.forecast else {}
    lines = [
        note.error and f"Skipped. {note.error}",
        findings.for_models,
        findings.for_trader,
        "; ".join(f"{name}: {percent(chance)}" for name, chance in chances.items()),
        "" if note.searches else figures,
    ]
    lines += [
        f'Round {claim.round}, {claim.mark.upper()}: "{claim.text}" {claim.why}'
        for claim in findings.claims
    ]
    silence = "Its searches are above." if note.searches else "Nothing to add."
    words = Text(printable("\n".join(filter(None, lines)) or silence))
    title = Text(printable(note.title).upper(), "bold cyan")
    return Group(Text(), title, Padding(words, (0, 0, 0, 2), expand=False))


def evidence_view(evidence: list[Evidence]) -> RenderableType:
    lines = [
        (f"[{item.number}]" if item.number else "[kept from the debate: it quotes odds]")
        + (f" {item.published_at:%Y-%m-%d}" if item.published_at else " undated")
        + f" {item.title} ({item.source}{'' if item.side == 'both' else f'; for the {item.side}'})"
        + ", from an earlier duel" * item.is_carried_over
        + (f"\n    {shortened(item.text, _PASSAGE_CHARS)}" if item.text else "")
        + (f"\n    {item.url}" if item.url and item.text else "")
        for item in evidence
    ]
    words = Padding(Text("\n".join(lines)), (0, 0, 0, 2), expand=False)
    return Group(Text(), Text("EVIDENCE", "bold cyan"), words)


def verdict_card(report: DuelReport, verdict: VerdictRecord, assessment: Assessment) -> Panel:
    framing, debated = report.framing, report.framing.backed_by("bull")
    answer = VerdictAnswer.of(assessment)
    side, blind = answer.side, report.deliberation.blind
    had_facts = blind.had_facts if blind else None
    winner: str = verdict.winner
    if verdict.winner != "inconclusive":
        winner = f"{verdict.winner}, for {framing.backed_by(verdict.winner)}"
    # A panel cuts off a title that is too long for 80 columns.
    is_short = len(lineup := describe_lineup(report.models)) <= 64
    is_cited = report.brief and any(fact.citations for fact in report.brief.facts)
    rows = {
        "Result": _result(report.result, answer),
        "Answer then" if report.result else "Answer": answer.sentence,
        **held_rows(report),
        "Elsewhere": "\n".join(other_price_lines(report.other_prices)),
        **(brief_rows(report.brief, had_facts=had_facts) if report.brief else {}),
        "Missing": "\n".join(report.missing),
        "Winner": f"{winner} (confidence {verdict.confidence:.2f}); {_movement(report)}",
        **path_rows(report, answer, verdict.reasoning),
        "Evidence": "" if is_cited and not report.claims else _evidence(report),
        "Formula": _formulas(report, answer),
        "Fair probability": f"{side.outcome} {percent(side.fair_probability)}"
        + _why_fair(assessment),
        "Its rival": _rival(assessment, answer) if framing.is_head_to_head else "",
        "Lean": answer.lean,
        "Contract": "" if report.result else _contract(report, answer),
        "Not tradable": _untradable(assessment),
        "Stake": f"{dollars(assessment.stake_usd)} ({assessment.stake_reason})",
        "Paper": _bet(report.bet) if report.bet and assessment.has_a_bet else "",
        "Since last time": what_changed(report, assessment),
        "Yours": "" if report.mine is None else f"{debated} {percent(report.mine)}",
        "Cost": spend_in_words(report.spend),
        "Models": "" if is_short else lineup,
    }
    grid = Table.grid(padding=(0, 2))
    grid.add_column(style="dim", no_wrap=True)
    grid.add_column(overflow="fold")
    for label, value in rows.items():
        if value:
            style = "bold" if label.startswith("Answer") else ""
            grid.add_row(label, Text(printable(value), style))
    title = Text(f"Verdict · {lineup}" if is_short else "Verdict")
    body = Group(grid, Text(), event_view(framing.event, assessment)) if framing.event else grid
    return Panel(body, title=title, title_align="left", border_style=_COLOURS[verdict.winner])


def spend_in_words(spend: Spend) -> str:
    if not spend.calls:
        return "$0.00 (no model was called)"
    amount = dollars(spend.priced_usd)
    if spend.assumed_usd:
        part = "unpriced" if spend.assumed_usd == spend.priced_usd else "partly unpriced"
        amount = f"{part}, counted as {amount}"
    elif spend.unpriced_tokens:
        amount = f"{amount} and an unpriced model" if spend.priced_usd else "unpriced"
    unsettled = f", {spend.unsettled_calls} at the worst case" if spend.unsettled_calls else ""
    assumed = f"; {dollars(spend.unreported_usd)} of it is assumed" if spend.unreported_usd else ""
    return (
        f"{amount} ({spend.tokens:,} tokens in {counted(spend.calls, 'call')}{unsettled}{assumed})"
    )


def _formulas(report: DuelReport, answer: VerdictAnswer) -> str:
    lines = []
    for found in (note.findings and note.findings.forecast for note in report.notes):
        if found and found.declined:
            lines.append(f"no number from the {found.formula} formula. {found.declined}")
        elif found:
            chance = answer.chance_in(found.probabilities, report.framing.bull_outcome)
            said = f"{answer.side.outcome} {percent(chance)}"
            lines.append(f"{said} ({found.formula} formula, no model). {found.reading}")
            lines += filter(None, [found.caveat])
    return "\n".join(lines)


def _evidence(report: DuelReport) -> str:
    count = sum(item.number is not None for item in report.evidence)
    carried = sum(item.is_carried_over for item in report.evidence)
    marks = Counter(claim.mark for claim in report.claims)
    checked = ", ".join(f"{number} {mark}" for mark, number in marks.items())
    found = counted(count, "item") if count else "none; this duel had no evidence"
    found += f", {carried} of them from an earlier duel" if carried else ""
    return f"{found}; claims: {checked}" if checked else found


def _rival(assessment: Assessment, answer: VerdictAnswer) -> str:
    other = assessment.no if answer.side == assessment.yes else assessment.yes
    return f"{other.outcome}: forecast {percent(other.probability)}, price {percent(other.price)}"


def _contract(report: DuelReport, answer: VerdictAnswer) -> str:
    framing = report.framing
    name = answer.side.outcome if framing.has_a_rival else framing.bull_outcome
    listed = report.market.named(name)
    return (listed.contract or "") if listed and answer.action != "pass" else ""


def _result(result: MarketResult | None, answer: VerdictAnswer) -> str:
    if result is None or result.advice_won is None:
        return result.in_words if result else ""
    return f"{result.in_words}; {answer.side.outcome} {'won' if result.advice_won else 'lost'}"


def event_view(event: WholeEvent, assessment: Assessment) -> RenderableType:
    """Return a table of every priced outcome, marking the one that the card is about."""
    table = Table(box=None, padding=(0, 0, 0, 2), pad_edge=False, header_style="dim")
    table.add_column("Outcome", overflow="fold")
    for name in ("Forecast", "Price", "Yes costs", "No costs", "Edge"):
        table.add_column(name, justify="right", no_wrap=True)
    for each in assessment.contracts:
        yes, no, is_picked = each.yes, each.no, each.yes.outcome == assessment.yes.outcome
        figures = (yes.probability, yes.price, yes.payable_price, no.payable_price)
        table.add_row(
            Text(yes.outcome + " ◀" * is_picked),
            *("-" if figure is None else percent(figure) for figure in figures),
            _edge(each, assessment),
            style="bold" if is_picked else None,
        )
    if event.leaves_room:
        rest = 1 - sum(each.yes.probability for each in assessment.contracts)
        table.add_row(THE_FIELD, percent(rest), style="dim")
    note = f"{event.describe()}; the edge is in points, after costs"
    unproven = "" if assessment.proven else ", if the forecast is right"
    return Group(table, Text(f"{note}{unproven}.", "dim"))


def _edge(contract: Contract, assessment: Assessment) -> str:
    if contract.untradable_reason:
        return "untradable"
    leads = {"Yes": assessment.lead(contract.yes), "No": assessment.lead(contract.no)}
    ahead = (f"{side} {lead * 100:+.1f}" for side, lead in leads.items() if lead and lead > 0)
    return next(ahead, "-")


def _untradable(assessment: Assessment) -> str:
    reason = assessment.untradable_reason
    return f"{reason}; this verdict gets no bet and earns no trust" if reason else ""


def _why_fair(assessment: Assessment) -> str:
    if assessment.yes.price is None:
        return ""
    if not assessment.weight:
        return " (the price, until this forecaster earns a weight)"
    return f" (the forecaster has earned a weight of {assessment.weight:.2f})"


def _bet(bet: Bet) -> str:
    held = bet.position
    if held is None:
        return f"no bet: {bet.error}"
    return (
        f"{held.book} book: ${held.cost:.2f} {'on' if held.backs else 'against'} {held.outcome} to "
        f"return ${held.payout:.2f}, priced by {held.priced_by}; {held.status}"
    )


def _movement(report: DuelReport) -> str:
    odds = {role: [t.probability for t in report.turns if t.role == role] for role in _ROLES}
    moves = {role: abs(path[-1] - path[0]) for role, path in odds.items()}
    parts = [f"{role} {percent(path[0])} → {percent(path[-1])}" for role, path in odds.items()]
    if abs(moves["bull"] - moves["bear"]) >= 0.001:
        parts.append(f"the {max(moves, key=moves.__getitem__)} moved more")
    if not report.framing.is_head_to_head:
        parts.append(f"final gap {abs(odds['bull'][-1] - odds['bear'][-1]) * 100:.1f} points")
    debated = dict.fromkeys(map(report.framing.estimated_by, _ROLES))
    return f"on {' and '.join(debated)}: {'; '.join(parts)}"

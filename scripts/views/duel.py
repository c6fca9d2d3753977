"""A duel on the terminal: its heading, its debate and its sources."""

from rich.console import Group
from rich.text import Text

from mesh.text import printable
from scripts.views.numbers import percent
from shared.duel.baseline_debater import LABEL
from shared.duel.terms import Role
from shared.llm.providers import BASELINE_LABEL
from shared.markets.market import Market
from shared.services.duels.report import DuelReport
from shared.specialists.declaration import built_in
from shared.specialists.evidence import Evidence, cited_in, day_in_words
from shared.store.duels import TurnRecord, VerdictRecord

_COLOURS = {"bull": "green", "bear": "red"}
_ROLES: tuple[Role, ...] = ("bull", "bear")


def closing(market: Market) -> str | None:
    times = {"starts": market.starts_at, "closes": market.closes_at}
    return ", ".join(f"{verb} {at:%Y-%m-%d %H:%M} UTC" for verb, at in times.items() if at) or None


def heading(report: DuelReport) -> Group:
    market, is_example = report.market, report.market.venue == "example"
    closes = f"closes {market.closes_at:%Y-%m-%d}" if market.closes_at else None
    about = [
        "made up" if is_example else report.market_id,
        report.result.in_words if report.result else closes,
        f"{report.depth} duel {report.duel_id[:8]}",
        BASELINE_LABEL if report.baseline else None,
    ]
    return Group(
        Text(printable(market.question), "bold"),
        Text(printable(" · ".join(filter(None, about))), "dim"),
    )


def sides(report: DuelReport) -> Text:
    bull, bear = map(report.framing.backed_by, _ROLES)
    return Text(printable(f"The bull argues for {bull}, and the bear for {bear}."), "dim")


def turn_view(turn: TurnRecord, report: DuelReport) -> Text:
    # The baseline's message only repeats its figure.
    words = turn.reasoning.removeprefix(f"{LABEL} ") if report.baseline else turn.message_to_peer
    speaker = printable(f"{turn.role.capitalize()} ({_stance(turn, report)}): ")
    return Text.assemble((speaker, f"bold {_COLOURS[turn.role]}"), printable(words))


def own_notes(report: DuelReport) -> list[Text]:
    """Return all that each of the user's own specialists wrote."""
    views = []
    for note in report.notes:
        if (found := note.findings) and not (note.is_given or note.specialist in built_in()):
            parts = [
                found.for_models,
                found.for_trader,
                found.forecast.declined if found.forecast else None,
                *(f"{name}: {figure}" for name, figure in found.figures.items()),
                *(f"{item.title} ({item.source})" for item in found.evidence),
            ]
            words = printable("\n  ".join(filter(None, parts)) or "nothing to add")
            views.append(Text.assemble((printable(f"{note.title}: "), "bold"), words))
    return views


def ruling_view(report: DuelReport, verdict: VerdictRecord) -> Group:
    """Return the debate's end: claims that failed their check, who moved, and who won."""
    lines = [
        Text(printable(f'Fact-check, {claim.mark}: "{claim.text}" {claim.why}'), "yellow")
        for claim in report.claims
        if claim.mark != "supported"
    ]
    if not report.baseline:
        won = "Neither side" if verdict.winner == "inconclusive" else f"The {verdict.winner}"
        ruling = printable(f"{won} won. {verdict.reasoning}")
        lines.append(Text.assemble(("Judge: ", "bold cyan"), ruling))
    return Group(*lines, Text(_movement(report), "dim"))


def sources(report: DuelReport) -> list[Text]:
    """Return a line for each item of evidence that the debate or the brief cites."""
    said = [turn.message_to_peer for turn in report.turns]
    said += [report.verdict.reasoning] if report.verdict else []
    facts = report.brief.facts if report.brief else []
    cited = {*cited_in(" ".join(said)), *(each.number for fact in facts for each in fact.citations)}
    return [_source(item) for item in report.evidence if item.number in cited]


def _source(item: Evidence) -> Text:
    day = day_in_words(item.published_at)
    line = Text(printable(f"[{item.number}] {item.title} ({item.source}, {day})"), "dim")
    return line.append(f"\n    {printable(item.url)}") if item.url else line


def _stance(turn: TurnRecord, report: DuelReport) -> str:
    """Return the chance that a speaker gives its own side."""
    framing, role = report.framing, turn.role
    estimate = framing.estimated_by(role), turn.probability
    outcome, chance = framing.restated(*estimate, framing.backed_by(role))
    return f"{outcome} at {percent(chance)}"


def _movement(report: DuelReport) -> str:
    odds = {role: [t.probability for t in report.turns if t.role == role] for role in _ROLES}
    bull, bear = (abs(path[-1] - path[0]) * 100 for path in odds.values())
    moved = f"The bull moved {bull:.0f} points, and the bear {bear:.0f}"
    if report.framing.is_head_to_head:
        return f"{moved}."
    return f"{moved}; they ended {abs(odds['bull'][-1] - odds['bear'][-1]) * 100:.0f} apart."

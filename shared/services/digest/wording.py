"""A digest as plain text, short enough for a phone."""

from collections.abc import Iterable
from decimal import Decimal

from mesh.text import counted, one_line
from shared.money import dollars
from shared.services.digest.contents import DigestContents, DigestForecast

_MOST_LINES, _QUESTION_CHARS, _LINE_CHARS = 10, 120, 400


def in_words(digest: DigestContents) -> str:
    made, ended = counted(digest.forecasts, "forecast"), counted(digest.markets_ended, "result")
    scores = (
        f"{each.forecaster}: Brier {each.brier:.3f} against the price's {each.price_brier:.3f} "
        f"on {counted(each.markets, 'market')}. Lower is better."
        for each in digest.scores
    )
    progress = [
        f"{each.forecaster}: {each.advice} Events forecast and not yet ended: {each.waiting}."
        for each in digest.progress
    ]
    # Two sources can hold one position, and advice that has just changed also needs you.
    attention = dict.fromkeys(digest.attention)
    changes = dict.fromkeys(each for each in digest.changes if each not in attention)
    parts = [
        f"{digest.day:%A} {digest.day.day} {digest.day:%B}: {made} and {ended}. {digest.autopilot}",
        _section("Needs you", attention),
        _section("Held or watched", changes),
        _section("Results", [*scores, *map(_result, digest.results)]),
        _section("Largest disagreements with the price", map(_disagreement, digest.disagreements)),
        _section("Progress", [*progress, *filter(None, [digest.league])]),
        _section("Spend", _spend(digest)),
    ]
    return "\n\n".join(filter(None, parts))


def _section(title: str, items: Iterable[str]) -> str:
    lines = [f"- {one_line(each, _LINE_CHARS)}" for each in items]
    if len(lines) > _MOST_LINES + 1:
        lines[_MOST_LINES:] = [f"- And {len(lines) - _MOST_LINES} more."]
    return "\n".join([title, *lines]) if lines else ""


def _result(each: DigestForecast) -> str:
    outcome = "It happened" if each.happened else "It did not happen"
    return f"{_view(each)}, at a price of {each.price:.0%}. {outcome}."


def _disagreement(each: DigestForecast) -> str:
    standing = "after review" if each.is_reviewed else "with no review"
    advice = f"Advice: {each.advice}" if each.advice else "A formula gives no advice"
    return f"{_view(each)} {standing}; it cost {each.price:.0%}. {advice}. {each.market_id}"


def _view(each: DigestForecast) -> str:
    question = one_line(each.question, _QUESTION_CHARS)
    return f'"{question}" {each.forecaster} gave {one_line(each.side, 60)} {each.probability:.0%}'


def _spend(digest: DigestContents) -> list[str]:
    tokens = f" and {digest.unpriced_tokens:,} unpriced tokens" if digest.unpriced_tokens else ""
    hours = round((digest.made_at - digest.since).total_seconds() / 3600)
    usd = dollars(round(digest.spent_usd, 2) or digest.spent_usd)
    return [
        f"Models cost {usd}{tokens} in the last {counted(hours, 'hour')}.",
        *(_book(name, profit) for name, profit in digest.book_profits_usd.items()),
    ]


def _book(name: str, profit: Decimal) -> str:
    return f"The {name} book has {'lost' if profit < 0 else 'made'} ${abs(profit):,.2f} in all."

"""A digest as plain text, short enough for a phone."""

from collections.abc import Iterable, Iterator
from decimal import Decimal

from mesh.text import counted, one_line, quoted
from shared.duel.advice import Answer, sentences
from shared.duel.forecaster import display_name, is_outside
from shared.formulas.caveats import caveat_of
from shared.money import dollars
from shared.scoring.accuracy import accuracy_in_words
from shared.scoring.trust import in_dollars
from shared.services.digest.contents import (
    DigestContents,
    DigestForecast,
    DigestMoney,
    DigestProgress,
)
from shared.services.holdings.report import HoldingLine
from shared.services.my_markets.sentences import first_few, money, up_or_down
from shared.store.model_calls import assumptions_in_words

_MOST_LINES, _LINE_CHARS = 10, 1200


def in_words(digest: DigestContents) -> str:
    made, ended = counted(digest.forecasts, "forecast"), counted(digest.markets_ended, "result")
    scores = (
        f"{display_name(each.forecaster)} was "
        f"{accuracy_in_words(each.brier, each.price_brier, each.markets)}."
        for each in digest.scores
    )
    work = f"{made} and {ended}. {digest.autopilot}"
    results = [*scores, *map(_result, digest.results), *filter(None, [digest.league])]
    day = f"{digest.day:%A} {digest.day.day} {digest.day:%B}"
    parts = [
        f"{day}: {_money(digest.money) if digest.money else work}",
        _section("What moved", digest.moves),
        _section("Ending soon", digest.ending),
        _section("Needs you", digest.attention),
        _section("Held or watched", digest.changes),
        _section("Results", results),
        _section("Largest disagreements with the price", map(_disagreement, digest.disagreements)),
        _record(digest.progress, work if digest.money else None),
        _section("About the formulas", _caveats(digest)),
        _section("Did the price follow?", (f"{e.name}: {e.sentence}" for e in digest.later_prices)),
        _section("Spend", _spend(digest)),
    ]
    return "\n\n".join(filter(None, parts))


def holding_in_words(held: HoldingLine, answer: Answer) -> str:
    return answer.about(f'your {held.side} on "{held.question}"')


def _money(held: DigestMoney) -> str:
    are = "is" if held.holdings == 1 else "are"
    worth = f"your {counted(held.holdings, 'holding')} {are} worth {money(held.worth_usd)}"
    if held.day_change_usd is None:
        return f"{worth}."
    change = up_or_down(held.day_change_usd) if round(held.day_change_usd, 2) else "unchanged"
    return f"{worth}, {change} in a day."


def _record(progress: list[DigestProgress], work: str | None) -> str:
    """Return the record's progress as one line."""
    standings = [
        f"{display_name(each.forecaster)} has {counted(each.counted, 'event')} counted and "
        f"{each.waiting} to come, and $1 bet on it is {in_dollars(each.wealth)}"
        for each in progress
    ]
    line = sentences(work, first_few(standings))
    return line and one_line(f"Record: {line}", _LINE_CHARS)


def _section(title: str, items: Iterable[str]) -> str:
    lines = [f"- {one_line(each, _LINE_CHARS)}" for each in items]
    if len(lines) > _MOST_LINES + 1:
        lines[_MOST_LINES:] = [f"- And {len(lines) - _MOST_LINES} more."]
    return "\n".join([title, *lines]) if lines else ""


def _caveats(digest: DigestContents) -> Iterator[str]:
    """Yield the caveat of each formula that the digest names."""
    parts = (digest.scores, digest.results, digest.disagreements, digest.progress)
    for name in sorted({each.forecaster for part in parts for each in part}):
        if caveat := caveat_of(name):
            yield f"{display_name(name)}: {caveat}"


def _result(each: DigestForecast) -> str:
    outcome = "It happened" if each.happened else "It did not happen"
    return f"{_view(each)}, at a price of {each.price:.0%}. {outcome}."


def _disagreement(each: DigestForecast) -> str:
    if is_outside(each.forecaster):
        return f"{_view(each)}; it cost {each.price:.0%}. {each.market_id}"
    standing = f"{'' if each.is_reviewed else 'not '}checked against the price"
    if each.advice:
        who = f"By {display_name(each.forecaster)}, {standing}"
        return f"{quoted(each.question)} {each.advice} {who}. {each.market_id}"
    view = f"{_view(each)}, {standing}; it cost {each.price:.0%}"
    return f"{view}. Only a duel gives advice. {each.market_id}"


def _view(each: DigestForecast) -> str:
    chance = f"{one_line(each.side, 60)} {each.probability:.0%}"
    return f"{quoted(each.question)} {display_name(each.forecaster)} gave {chance}"


def _spend(digest: DigestContents) -> list[str]:
    unpriced = digest.unpriced_tokens
    tokens = f" and {unpriced:,} tokens on models with no price" if unpriced else ""
    hours = round((digest.made_at - digest.since).total_seconds() / 3600)
    assumed = assumptions_in_words(digest.unreported_usd, digest.assumed_usd)
    usd = dollars(round(digest.spent_usd, 2) or digest.spent_usd)
    return [
        f"Models cost {usd}{tokens} in the last {counted(hours, 'hour')}{assumed}.",
        *(_book(name, profit) for name, profit in digest.book_profits_usd.items()),
    ]


def _book(name: str, profit: Decimal) -> str:
    bets = f"Paper bets on {'unproven' if name == 'shadow' else 'proven'} forecasters"
    return f"{bets} have {'lost' if profit < 0 else 'made'} ${abs(profit):,.2f} in all."

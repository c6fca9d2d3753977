"""Pairs of contracts on two venues that pay on the same result."""

import re
from collections.abc import Iterable
from datetime import timedelta
from typing import Literal, Self

from pydantic import BaseModel

from shared.markets.games import name_key, same_teams
from shared.markets.market import Market, Outcome
from shared.markets.rule_differences import game_rule_differences
from shared.markets.sides import yes_and_no

MatchState = Literal["game", "proposed", "confirmed", "rejected"]
"""A `game` is matched by ids, teams and start. Any other pair is only proposed, to the user."""

_MOST_PROPOSED = 3
_LEAST_LIKENESS = 0.4
_ENDS_WITHIN = timedelta(days=45)
_WORD = re.compile(r"\d+(?:\.\d+)?|[^\W\d_]+")
_FILLER = {"a", "an", "the", "will", "be", "is", "of", "in", "on", "at", "to", "for", "by", "and"}


class Match(BaseModel):
    """Two markets of two outcomes each, as they were last read."""

    market: Market
    other: Market
    state: MatchState
    is_opposite: bool = False
    """Whether the first outcome of one pays when the second of the other does."""
    differences: list[str] = []
    compared_by: str | None = None
    """The model that read both sets of rules, if one has."""

    @property
    def is_sure(self) -> bool:
        return self.state in ("game", "confirmed")

    @property
    def sides(self) -> list[tuple[Outcome, Outcome]]:
        """Each outcome, with the other market's that pays with it."""
        theirs = self.other.outcomes[:: -1 if self.is_opposite else 1]
        return list(zip(self.market.outcomes, theirs, strict=True))

    def reversed(self) -> Self:
        return self.model_copy(update={"market": self.other, "other": self.market})

    def requoted(self, market: Market, other: Market) -> "Match | None":
        """Return it at fresh prices. A game is matched again, and new rules undo a confirmation."""
        if self.state == "game":
            return next(iter(game_matches(market, [other])), None)
        if not (market.is_binary and other.is_binary):
            return None
        if (market.rules, other.rules) == (self.market.rules, self.other.rules):
            return self.model_copy(update={"market": market, "other": other})
        state = "proposed" if self.is_sure else self.state
        changed = ["The rules have changed since this pair was last looked at."]
        about = {"is_opposite": self.is_opposite, "differences": changed}
        return Match.model_validate({"market": market, "other": other, "state": state} | about)


def game_matches(market: Market, listed: Iterable[Market]) -> list[Match]:
    """Return the listed contracts that pay as `market` does. If two games fit, return none."""
    if not (market.game and market.is_binary):
        return []
    fitting = [
        (other, other.game.id, codes)
        for other in listed
        if other.game and other.is_binary and (codes := same_teams(market.game, other.game))
    ]
    if len({(other.venue, id) for other, id, _ in fitting}) > len({e[0].venue for e in fitting}):
        return []
    found = []
    for other, _, codes in fitting:
        ours = [
            each.pays_on
            and each.pays_on.model_copy(update={"team": codes.get(each.pays_on.team or "")})
            for each in market.outcomes
        ]
        crossings = {
            here != there
            for here, pays_on in enumerate(ours)
            for there, outcome in enumerate(other.outcomes)
            if pays_on and pays_on == outcome.pays_on
        }
        if len(crossings) == 1:
            found.append(
                Match(
                    market=market,
                    other=other,
                    state="game",
                    is_opposite=crossings.pop(),
                    differences=game_rule_differences(market, other),
                )
            )
    return found


def proposal(market: Market, other: Market) -> Match:
    """Return a pair for the user to judge, with the outcomes paired by name where they can be."""
    is_opposite = name_key(market.outcomes[0].name) == name_key(other.outcomes[1].name)
    return Match(market=market, other=other, state="proposed", is_opposite=is_opposite)


def likeliest(market: Market, found: Iterable[Market]) -> list[Market]:
    """Return the contracts whose questions are most like this one, and that end near it."""
    words = set(_words(market.question))

    def likeness(other: Market) -> float:
        theirs = set(_words(other.question))
        ends = (market.closes_at, other.closes_at)
        is_far = ends[0] and ends[1] and abs(ends[0] - ends[1]) > _ENDS_WITHIN
        return 0 if is_far or other.game else len(words & theirs) / max(len(words | theirs), 1)

    alike = [each for each in found if likeness(each) >= _LEAST_LIKENESS]
    return sorted(alike, key=likeness, reverse=True)[:_MOST_PROPOSED]


def search_words(market: Market) -> str:
    """Return the first few words that say what a market is about."""
    return " ".join([word for word in _words(market.question) if word.isalpha()][:3])


def as_contracts(market: Market) -> list[Market]:
    """Return a two-outcome market itself, or each contract of an event as a market of its own."""
    if market.is_binary:
        return [market]
    return [
        market.model_copy(
            update={
                "id": each.contract.removeprefix(f"{market.venue}:"),
                "question": each.question or f"{market.question} ({each.name})",
                "rules": "\n\n".join(filter(None, (each.rules, market.rules))),
                "outcomes": yes_and_no(each.model_copy(update={"name": "Yes"})),
                "exclusive": True,
                "exhaustive": True,
            }
        )
        for each in market.outcomes
        if each.contract
    ]


def _words(text: str) -> list[str]:
    words = _WORD.findall(text.casefold().replace(",", ""))
    return [word for word in words if word not in _FILLER]

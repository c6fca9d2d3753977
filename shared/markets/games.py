"""A game as a venue identifies it, and whether two venues mean the same one.

There are two tests. `same_teams` is strict, since a price is shown on its word. `Game.topics`
is loose, since the wealth test joins when in doubt. `verify` works the topics out again, so a
change to them is a new scoring rule.
"""

import re
import unicodedata
from datetime import UTC, timedelta
from decimal import Decimal
from typing import Annotated, Literal

from pydantic import BaseModel, ConfigDict, Field

from shared.clock import Moment

League = Literal[
    "nfl",
    "college_football",
    "cfl",
    "nba",
    "wnba",
    "college_basketball",
    "mlb",
    "nhl",
    "mls",
    "premier_league",
    "champions_league",
    "la_liga",
    "serie_a",
    "bundesliga",
    "ligue_1",
    "world_cup",
    "atp",
    "wta",
    "ufc",
]

_START_TOLERANCE = timedelta(minutes=30)
_SHORTEST_GAP = timedelta(hours=2)
"""No two games between the same teams begin closer together than this."""
_WEEKLY = ("nfl", "college_football", "cfl")
_AROUND_THE_START = timedelta(hours=3)

_Short = Annotated[str, Field(min_length=1, max_length=200)]


def name_key(name: str) -> str:
    """Return a name without its case, accents, spaces and punctuation."""
    return re.sub(r"[\W_]", "", unicodedata.normalize("NFKD", name.casefold()))


class Team(BaseModel):
    model_config = ConfigDict(frozen=True)

    code: str = Field(pattern=r"^[a-z0-9]{1,20}$")
    """Its abbreviation, spelt as its league usually does."""
    names: tuple[_Short, ...] = ()

    def is_called(self, name: str) -> bool:
        return name_key(name) in filter(None, map(name_key, self.names))


class PaysOn(BaseModel):
    """The result of a whole game on which an outcome pays."""

    model_config = ConfigDict(frozen=True)

    kind: Literal["win", "win_in_regular_time", "draw", "margin_over", "total_over"]
    team: str | None = None
    """The team's code."""
    line: Decimal | None = None

    @classmethod
    def over(cls, line: Decimal | None, team: str | None = None) -> "PaysOn | None":
        """Return a team's margin, or else the total. Venues differ on a score right on the line."""
        if line is None or not abs(line) < 1000 or abs(line) % 1 != Decimal("0.5"):
            return None
        return cls(kind="margin_over" if team else "total_over", team=team, line=line)


class Game(BaseModel):
    model_config = ConfigDict(frozen=True)

    id: _Short
    """The venue's name for it, which all of its markets there share."""
    league: League | None
    """Null if it is not one that venues are known to share."""
    teams: tuple[Team, Team]
    starts_at: Moment
    start_error_s: int = Field(0, ge=0, le=86_400)
    """How far the real start may be from `starts_at`, where the venue only implies it."""
    number: int | None = None
    """Which game of a double-header it is, if the venue says."""
    shared_ids: dict[str, _Short] = {}
    """Its id at each supplier of sports data."""

    @property
    def start_error(self) -> timedelta:
        return timedelta(seconds=self.start_error_s)

    @property
    def topics(self) -> tuple[str, ...]:
        """The names that any other listing of this game is likely to have one of."""
        margin, start = self.start_error + _AROUND_THE_START, self.starts_at.astimezone(UTC)
        days = sorted({f"{start + step * margin:%Y-%m-%d}" for step in (-1, 0, 1)})
        codes = " ".join(sorted(team.code for team in self.teams))
        first, second = ([name_key(name) for name in team.names] for team in self.teams)
        marks = [
            codes,
            *(" ".join(sorted((one, other))) for one in first for other in second),
            *(f"{self.league} {team.code}" for team in self.teams if self.league),
        ]
        named = [f"{mark} {day}" for mark in marks for day in days]
        named += (f"{source} {name_key(id)}" for source, id in sorted(self.shared_ids.items()))
        # With no date, this also joins a game that one venue has moved.
        return *dict.fromkeys(f"game {each}" for each in named), f"teams {codes}"

    def may_be(self, other: "Game") -> bool:
        """Return whether the two are likely to be one game, so that one duel serves for both."""
        gap = abs(self.starts_at - other.starts_at) - self.start_error - other.start_error
        return gap < _SHORTEST_GAP and not set(self.topics).isdisjoint(other.topics)


def same_teams(ours: Game, theirs: Game) -> dict[str, str] | None:
    """Return their code for each of our teams, if the two are certainly one game."""
    sources = ours.shared_ids.keys() & theirs.shared_ids.keys()
    ids_agree = [ours.shared_ids[each] == theirs.shared_ids[each] for each in sources]
    if not (all(ids_agree) and (ids_agree or _is_same_fixture(ours, theirs))):
        return None
    # Once an id has settled the game, one team's side settles the other's.
    enough = any if ids_agree else all
    orders = [
        order
        for order in (theirs.teams, theirs.teams[::-1])
        if enough(map(_is_same_team, ours.teams, order))
    ]
    if len(orders) != 1:
        return None
    return {one.code: other.code for one, other in zip(ours.teams, orders[0], strict=True)}


def _is_same_fixture(ours: Game, theirs: Game) -> bool:
    """Return whether the league, the start and any number in a double-header all agree."""
    error = ours.start_error + theirs.start_error + _START_TOLERANCE
    return (
        ours.league is not None
        and (ours.league, ours.number) == (theirs.league, theirs.number)
        and abs(ours.starts_at - theirs.starts_at) <= error
        and (error < _SHORTEST_GAP or ours.league in _WEEKLY)
    )


def _is_same_team(one: Team, other: Team) -> bool:
    return one.code == other.code or any(map(one.is_called, other.names))

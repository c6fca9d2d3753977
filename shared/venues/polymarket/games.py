"""What identifies a game at Polymarket: its slug, its teams and its start."""

import re
from contextlib import suppress
from datetime import datetime
from decimal import Decimal

from pydantic import AliasPath, BaseModel, ConfigDict, Field

from shared.markets.games import Game, League, PaysOn, Team
from shared.markets.parse import IfReadable, Listed

_LEAGUES: dict[str, League] = {
    "nfl": "nfl",
    "cfb": "college_football",
    "cfl": "cfl",
    "nba": "nba",
    "wnba": "wnba",
    "cbb": "college_basketball",
    "mlb": "mlb",
    "nhl": "nhl",
    "mls": "mls",
    "epl": "premier_league",
    "ucl": "champions_league",
    "lal": "la_liga",
    "sea": "serie_a",
    "bun": "bundesliga",
    "fl1": "ligue_1",
    "fifwc": "world_cup",
    "atp": "atp",
    "wta": "wta",
    "ufc": "ufc",
}
_USUAL_CODES = {
    ("nfl", "la"): "lar",
    ("mlb", "oak"): "ath",
    ("nhl", "cal"): "cgy",
    ("nhl", "las"): "vgk",
    ("nhl", "mon"): "mtl",
    ("nhl", "utah"): "uta",
}
_SLUG = re.compile(
    r"(?P<game>(?P<league>[a-z0-9]+)-(?P<first>[a-z0-9]+)-(?P<second>[a-z0-9]+)-\d{4}-\d\d-\d\d"
    r"(?:-(?:dh|g|game-?)(?P<number>[12]))?)(?:-(?P<rest>.+))?"
)
_VERSUS = re.compile(r"(?:.*: )?(.+?) vs\.? (.+?)(?: \(.*|:.*| - .*)?")


class _Team(BaseModel):
    name: str | None = None
    alias: str | None = None
    abbreviation: str | None = None


class Fixture(BaseModel):
    """What an event says of who plays in it."""

    model_config = ConfigDict(coerce_numbers_to_str=True)

    title: IfReadable[str] = None
    teams: IfReadable[Listed[_Team]] = None
    sportradar: IfReadable[str] = Field(
        None, validation_alias=AliasPath("eventMetadata", "sportradarGameId")
    )
    opticodds: IfReadable[str] = Field(
        None, validation_alias=AliasPath("eventMetadata", "opticOddsFixtureId")
    )


class GameMarket:
    """A market whose slug has a league, two teams and a date, as `nfl-den-kc-2026-09-15` does.

    That date may be local or in UTC, so only the start says which game it is.
    """

    def __init__(self, slug: str, question: str, start: datetime | None, event: Fixture) -> None:
        found = _SLUG.fullmatch(slug)
        self._parts = parts = found.groupdict() if found else {}
        self._league = _LEAGUES.get(parts.get("league", ""))
        self.game = None
        if not (found and start and parts["first"] != parts["second"]):
            return
        titled = _VERSUS.fullmatch((event.title or question)[:200])
        first, second = titled.groups() if titled else (None, None)
        ids = {"sportradar": event.sportradar, "opticodds": event.opticodds}
        with suppress(ValueError):
            self.game = Game(
                id=parts["game"],
                league=self._league,
                teams=(
                    self._team(parts["first"], first, event),
                    self._team(parts["second"], second, event),
                ),
                starts_at=start,
                number=int(parts["number"]) if parts["number"] else None,
                shared_ids={name: id for name, id in ids.items() if id},
            )

    def pays_on(
        self, kind: str | None, line: Decimal | None, sides: list[str], index: int
    ) -> PaysOn | None:
        """Return what one side pays on. A spread's line is its first side's handicap."""
        side = sides[index] if len(sides) == 2 else ""
        teams = self.game.teams if self.game else ()
        named = [each.code for each in teams if each.is_called(side)]
        if not teams or len(named) > 1:
            return None
        if kind == "moneyline" and side == "Yes":
            return self._one_of_three()
        if kind == "moneyline" and named:
            return PaysOn(kind="win", team=named[0])
        if kind == "spreads" and named and line:
            return PaysOn.over(line if index else -line, named[0])
        return PaysOn.over(line) if kind == "totals" and side == "Over" else None

    def _one_of_three(self) -> PaysOn | None:
        """Return the result that ends the slug, in a game with a market each for three."""
        result = self._parts["rest"]
        if result in (self._parts["first"], self._parts["second"]):
            return PaysOn(kind="win_in_regular_time", team=self._usual(result))
        return PaysOn(kind="draw") if result == "draw" else None

    def _team(self, code: str, in_title: str | None, event: Fixture) -> Team:
        """Return a team, named by the event's list of teams, or else by its place in the title."""
        listed = [each for each in event.teams or [] if (each.abbreviation or "").lower() == code]
        names = (listed[0].name, listed[0].alias) if listed else (in_title,)
        return Team(code=self._usual(code), names=tuple(filter(None, names)))

    def _usual(self, code: str) -> str:
        return _USUAL_CODES.get((self._league or "", code), code)

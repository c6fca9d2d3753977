"""What identifies a game at Kalshi: its tickers, its teams' labels and its milestone."""

import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from datetime import datetime, timedelta
from decimal import Decimal
from zoneinfo import ZoneInfo

from shared.markets.games import Game, League, PaysOn, Team

_LEAGUES: dict[str, League] = {
    "NFL": "nfl",
    "NCAAF": "college_football",
    "CFL": "cfl",
    "NBA": "nba",
    "WNBA": "wnba",
    "NCAAMB": "college_basketball",
    "MLB": "mlb",
    "NHL": "nhl",
    "MLS": "mls",
    "EPL": "premier_league",
    "UCL": "champions_league",
    "LALIGA": "la_liga",
    "SERIEA": "serie_a",
    "BUNDESLIGA": "bundesliga",
    "LIGUE1": "ligue_1",
    "WC": "world_cup",
    "ATP": "atp",
    "WTA": "wta",
    "UFC": "ufc",
}
_WINNER_SERIES = {"atp": "MATCH", "wta": "MATCH", "ufc": "FIGHT"}
_LINE_SERIES = {"margin_over": "SPREAD", "total_over": "TOTAL"}
_USUAL_CODES = {
    ("mlb", "AZ"): "ari",
    ("nfl", "JAC"): "jax",
    ("nhl", "LA"): "lak",
}
_SUPPLIERS = {"source_2_id": "opticodds", "source_3_id": "sportradar"}
_EVENT = re.compile(
    r"KX(?P<series>\w+)-(?P<day>\d\d[A-Z]{3}\d\d)(?P<time>\d{4})?"
    r"(?P<pair>[A-Z][A-Z0-9]{2,19}?)(?:G?(?P<number>[12]))?"
)
_VERSUS = re.compile(r"(?:.*: )?(.+?) (?:vs\.?|at) (.+?)(?: \(.*|:.*| [Ww]inner\?)?")
_EASTERN = ZoneInfo("America/New_York")
_ANSWERED_AFTER, _ANSWER_ERROR_S = timedelta(hours=3), 1800
_HALF_A_DAY_S = 43_200


def series_for(game: Game, pays_on: PaysOn) -> str | None:
    """Return the series that would list this result of a game."""
    name = next((name for name, league in _LEAGUES.items() if league == game.league), None)
    kind = _LINE_SERIES.get(pays_on.kind) or _WINNER_SERIES.get(game.league or "", "GAME")
    return name and f"KX{name}{kind}"


class GameEvent:
    """An event whose ticker has a date and two teams, as `KXNFLGAME-26SEP14DENKC` does."""

    def __init__(self, ticker: str, titles: Sequence[str], labels: Mapping[str, str]) -> None:
        """`titles` are its title and subtitle, and `labels` its contracts' by ticker."""
        found = _EVENT.fullmatch(ticker)
        self._parts = found.groupdict() if found else {}
        self._labels = {_suffix(each): label for each, label in labels.items()}
        self._titles = [hit.groups() for each in titles if (hit := _VERSUS.fullmatch(each[:200]))]
        series = self._parts.get("series", "")
        prefix = max(filter(series.startswith, _LEAGUES), key=len, default="")
        self._kind = series.removeprefix(prefix)
        # Another kind is a part of the game, or another league with a longer name.
        self._is_whole_game = self._kind in ("GAME", "MATCH", "FIGHT", *_LINE_SERIES.values())
        self._league = _LEAGUES.get(prefix) if self._is_whole_game else None
        self._codes = self._split_pair() if found else None

    def game(
        self, start: datetime | None, answered_at: datetime | None, ids: Mapping[str, str]
    ) -> Game | None:
        """Return its game, given any start and ids that its milestone has."""
        if not self._codes:
            return None
        parts, number = self._parts, self._parts["number"]
        with suppress(ValueError, OverflowError):
            starts_at, error_s = (start, 0) if start else self._implied_start(answered_at)
            first, second = (self._team(index, code) for index, code in enumerate(self._codes))
            return Game(
                id="".join(parts[each] or "" for each in ("day", "time", "pair", "number")),
                league=self._league,
                teams=(first, second),
                starts_at=starts_at,
                start_error_s=error_s,
                number=int(number) if number else None,
                shared_ids={_SUPPLIERS[key]: ids[key] for key in _SUPPLIERS if ids.get(key)},
            )
        return None

    def pays_on(self, ticker: str, floor: Decimal | None) -> PaysOn | None:
        """Return what a contract's Yes pays on. `floor` is the level that it must pass."""
        suffix = _suffix(ticker)
        if not (self._codes and self._is_whole_game):
            return None
        if self._kind == "TOTAL":
            return PaysOn.over(floor)
        if self._kind == "SPREAD":
            team = suffix.rstrip("0123456789")
            return PaysOn.over(floor, self._usual(team)) if team in self._codes else None
        if suffix not in self._codes:
            return PaysOn(kind="draw") if suffix == "TIE" else None
        can_draw = "TIE" in self._labels
        return PaysOn(kind="win_in_regular_time" if can_draw else "win", team=self._usual(suffix))

    def _split_pair(self) -> tuple[str, str] | None:
        """Split `DENKC` where the subtitle or the contracts' tickers do, if that is one place."""
        pair = self._parts["pair"]
        known = {each.rstrip("0123456789") for each in self._labels} | self._labels.keys()
        known.update(*self._titles)
        splits = [(pair[:at], pair[at:]) for at in range(1, len(pair))]
        fitting = [each for each in splits if known.issuperset(each)] or [
            each for each in splits if known.intersection(each)
        ]
        return fitting[0] if len(fitting) == 1 and len(set(fitting[0])) == 2 else None

    def _team(self, index: int, code: str) -> Team:
        """Return a team, named by its own contract, or else by its place in the title."""
        name = self._labels.get(code) or next((each[index] for each in self._titles), None)
        return Team(code=self._usual(code), names=(name,) if name else ())

    def _usual(self, code: str) -> str:
        return _USUAL_CODES.get((self._league or "", code), code.lower())

    def _implied_start(self, answered_at: datetime | None) -> tuple[datetime, int]:
        """Return a start and its error. A ticker's date, and any time in it, are New York's."""
        day, time = self._parts["day"], self._parts["time"]
        stated = datetime.strptime(day + (time or "1600"), "%y%b%d%H%M").replace(tzinfo=_EASTERN)
        if time:
            return stated, 0
        if answered_at and abs(answered_at - stated) < timedelta(days=1):
            return answered_at - _ANSWERED_AFTER, _ANSWER_ERROR_S
        return stated, _HALF_A_DAY_S


def _suffix(ticker: str) -> str:
    return ticker.rpartition("-")[2]

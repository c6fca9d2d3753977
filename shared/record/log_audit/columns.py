"""The columns of a log, and which of a file's own names stand for them."""

import re
import shlex
from collections.abc import Collection, Mapping

from mesh.errors import BAD_REQUEST, MeshError
from mesh.text import one_line
from shared.config.json_toml import fold_keys, nearest
from shared.config.venues import one_of
from shared.record.log_audit.results import is_a_result

Samples = Mapping[str, Collection[object]]
"""A file's own names for its columns, each with some of its cells."""

COLUMNS = (
    *("probability", "price", "bid", "ask", "result", "time", "forecaster", "market", "outcome"),
    *("question", "event", "starts", "ends", "category"),
)
_LOOKS_LIKE = {
    "bid": [r"(^|_)(?<!no_)bid(_|$)"],
    "ask": [r"(^|_)(?<!no_)ask(_|$)"],
    "price": [r"(market|mkt|implied).*(prob|price|implied|yes|_p$)|(^|_)mid", r"price"],
    "probability": [r"prob", r"(^|_)(p|forecast|prediction|estimate|fair|calibrated)(_yes|$)"],
    "result": [r"result|^(resolution|resolved_to|happened)$", r"^status$", r"^outcome$", r"^won$"],
    "ends": [r"(^|_)(ends?|close[sd]?|expiry|expiration|deadline|resolve_by)(_(date|time|at)|$)"],
    "starts": [r"(^|_)(starts?|kickoff|commence)(_(date|time|at|ts)|$)"],
    "time": [r"^(ts|timestamp|date(time)?|(created|made|forecast|logged)_at)$", r"as_of$|_ts$"],
    "forecaster": [r"^(model|bot|agent|strategy)(_name|_id)?$"],
    "market": [r"^(market_id|(market_)?ticker|condition_id)$", r"^(slug|contract|question_id)$"],
    "question": [r"^((market_)?title|market_question)$", r"^(game|match(up)?)$"],
    "event": [r"^event_(id|ticker|slug)$"],
    "category": [r"^(topic|sport|league|domain)$"],
}
"""Patterns for what other logs call each column. A name goes to the first that it fits."""
_IN_WORDS = {"starts": "start time", "ends": "end date"}
_NEVER_A_COLUMN = re.compile(r"brier|pnl|edge|settled|resolved_at")


class MissingColumns(MeshError):
    """A file lacks a column. `guess` has the COLUMN=NAME pairs that may put that right."""

    def __init__(self, reason: str, pairs: list[str], hint: str) -> None:
        super().__init__(reason, BAD_REQUEST, hint=hint)
        self.guess = {"question": _as_question(pairs), "columns": pairs} if pairs else None


class ColumnNames:
    """The name in a file of each column. A blank name leaves its column out."""

    def __init__(self, given: Mapping[str, str]) -> None:
        self._given = {_folded(column): _folded(name) for column, name in given.items()}
        if unknown := next((each for each in self._given if each not in COLUMNS), None):
            guess = nearest(unknown, COLUMNS)
            hint = f"did you mean {guess}?" if guess else f"they are {', '.join(COLUMNS)}."
            raise MeshError(f"An audit has no column {one_line(unknown, 40)}; {hint}", BAD_REQUEST)
        own = {each: each for each in COLUMNS if each not in self._given.values()}
        self.of = {column: name for column, name in (own | self._given).items() if name}

    def is_header(self, names: list[str]) -> bool:
        found = {*self.of.values()} & {*names}
        return len(found) >= 2 or len(found) + len(self._guesses(dict.fromkeys(names, ()))) >= 3

    def require(self, source: str, names: Samples) -> None:
        """Refuse a file that lacks a column that is needed or was asked for."""
        listed = one_line(", ".join(names), 300)
        for name in filter(None, self._given.values()):
            if name not in names:
                guess = nearest(name, names)
                hint = f"did you mean {one_line(guess, 60)}?" if guess else f"it has {listed}."
                raise MeshError(f"{source} has no column {one_line(name, 60)}; {hint}", BAD_REQUEST)
        found = self._found(names)
        can_look_up = "market" in found
        is_present = {
            "probability": "probability" in found,
            "price": "price" in found or {"bid", "ask"} <= found,
            "result": "result" in found,
        }
        missing = [column for column, is_there in is_present.items() if not is_there]
        if "probability" in missing or (missing and not can_look_up):
            pairs = self.suggestion(names)
            remedy = (
                f"{_as_question(pairs)} If so, name the columns: {', '.join(pairs)}"
                if pairs
                else f"Name it, as {missing[0]}=NAME; the file has {listed}."
            )
            typed = map(shlex.quote, pairs or [f"{missing[0]}=NAME"])
            raise MissingColumns(
                f"{source} has no column {one_of(missing)}. {remedy}",
                pairs,
                hint="Add: " + " ".join(f"--column {pair}" for pair in typed),
            )

    def suggestion(self, names: Samples) -> list[str]:
        """Return the COLUMN=NAME pairs that seem to map the file's other columns."""
        guesses = sorted(self._guesses(names).items(), key=lambda each: COLUMNS.index(each[0]))
        return [f"{column}={name}" for column, name in guesses]

    def _found(self, names: Collection[str]) -> set[str]:
        return {column for column, name in self.of.items() if name in names}

    def _guesses(self, names: Samples) -> dict[str, str]:
        settled = self._found(names) | {*self._given}
        # Many logs keep their result under `outcome`, so that name stays free.
        taken = {*self.of.values()} - {"outcome"}
        free = [n for n in names if n not in taken and re.fullmatch(r"[\w.]{1,60}", n)]
        free = [name for name in free if not _NEVER_A_COLUMN.search(name)]
        guesses = {}
        for column, patterns in _LOOKS_LIKE.items():
            likely = (name for each in patterns for name in free if re.search(each, name))
            if column == "result":
                likely = (name for name in likely if _holds_results(names[name]))
            if column not in settled and (name := next(likely, None)):
                guesses[column] = name
                free.remove(name)
        return guesses


def _as_question(pairs: list[str]) -> str:
    """Return "Use my_prob as the probability?" for COLUMN=NAME pairs."""
    split = (pair.split("=") for pair in pairs)
    uses = (f"{name} as the {_IN_WORDS.get(column, column)}" for column, name in split)
    return f"Use {', and '.join(uses)}?"


def _holds_results(cells: Collection[object]) -> bool:
    return sum(map(is_a_result, cells)) >= 0.9 * len(cells)


def _folded(name: str) -> str:
    return next(iter(fold_keys({name: None})))

"""Checking an export, with nothing but the file. Its working tables are on disk."""

import hashlib
import json
import math
import sqlite3
import tempfile
from collections import Counter
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path
from typing import Any, TypeVar

from nacl.exceptions import BadSignatureError
from nacl.signing import VerifyKey
from pydantic import BaseModel, Field, InstanceOf, ValidationError

from mesh.envelope import MAX_ENVELOPE_BYTES, unseal
from mesh.errors import MeshError
from mesh.identity import fingerprint
from mesh.message import Message
from mesh.roster import Roster
from shared.clock import now
from shared.collider.play_mode import PRACTICE
from shared.collider.reveal import abridged, rescore
from shared.names import BOOKKEEPER, OPERATOR, PLANNER
from shared.protocol import CATALOGUE
from shared.protocol.chain import NO_PREVIOUS, link, projection, sha256
from shared.protocol.record import Commit, Entry, Forecast, Resolution, Reveal
from shared.record.authorship import require_authentic
from shared.record.export_lines import (
    Briers,
    EntryLine,
    Header,
    Line,
    PracticeLine,
    StampLine,
    Trailer,
)
from shared.record.forecaster_trust import Standing, trust_by_forecaster
from shared.record.scoring_rules import BRIERS, BRIERS_BY_FORECASTER
from shared.record.summary import ForecasterSummary, Results, Tone, summaries
from shared.record.time_proof import TimeProver, TimeShown
from shared.record.timestamps import Roots, trusted_roots
from shared.scoring.trust import Bar
from shared.store.outside_forecasts import NAMES_THAT_BET
from shared.store.record import CALLS, FORECASTERS, FORECASTS_MADE
from shared.store.schema import migrate

L = TypeVar("L", bound=Line)
_LONGEST_LINE = 3 * MAX_ENVELOPE_BYTES
_UNDATED: tuple[str, Tone, str] = (
    "Proven only on its owner's word",
    "plain",
    "Too few of its forecasts were dated by an outside authority before their markets ended.",
)


@dataclass
class Hashes:
    """The chain's hashes in order, in under a third of a list's memory."""

    _packed: bytearray = field(default_factory=lambda: bytearray.fromhex(NO_PREVIOUS))

    def append(self, hash: str) -> None:
        self._packed += bytes.fromhex(hash)

    def __iter__(self) -> Iterator[str]:
        return (self._packed[at : at + 32].hex() for at in range(0, len(self._packed), 32))


class Verified(BaseModel):
    fingerprint: str
    """The bookkeeper's key's fingerprint. The file proves nothing unless this is known."""
    entries: int
    is_whole: bool
    """False if entries are left out as practice, since live ones could be hidden in that way."""
    head: str
    exported_at: str
    by_type: dict[str, int]
    questions_unsigned: int
    """Forecasts whose judge signed the market's id and the time, but not what was asked."""
    results_revised: int
    """Entries that complete or correct an earlier result."""
    commits_never_revealed: int
    commits_withheld: int
    """Among those never revealed: their games were open at the time of the export."""
    commits_never_thrown: int
    practice_left_out: int
    """Commits and reveals without their content. Only the owner says that they are practice."""
    practice_off_record: int
    """Practice throws that came with the export and were scored again. They are not entries."""
    scoring_rule: int
    brier: Briers
    """The export's check figure: each market's first forecast, whichever models made it."""
    brier_by_forecaster: dict[str, Briers]
    trust: dict[str, Standing]
    """Each forecaster's standing as of the export, against the default bar."""
    time: TimeShown
    summaries: list[ForecasterSummary]
    """Each forecaster in plain words, the nearest to proven first."""
    is_page_text_checked: bool | None = None
    """Null unless the file is a page. False if another release wrote it, in other words."""
    hashes: InstanceOf[Hashes] = Field(exclude=True, repr=False)
    """Every head that the chain has had, by its number of entries."""


def verify(path: Path, expected_key: str | None = None, roots: Roots | None = None) -> Verified:
    with verified(path, expected_key, roots) as (found, _):
        return found


@contextmanager
def verified(
    path: Path, expected_key: str | None = None, roots: Roots | None = None
) -> Iterator[tuple[Verified, sqlite3.Connection]]:
    """Yield what was found, and the export's entries in a store's tables and `questions`."""
    with tempfile.TemporaryDirectory() as folder:
        migrate(Path(folder) / "work.db")
        with closing(sqlite3.connect(Path(folder) / "work.db")) as db:
            db.execute("PRAGMA journal_mode = OFF")
            yield _Verifier(db, roots or trusted_roots()).run(_lines(path), expected_key), db


def _lines(path: Path) -> Iterator[tuple[int, bytes]]:
    """Yield numbered lines, without the byte-order mark and CRs that mail and editors add."""
    with path.open("rb") as file:
        for number, line in enumerate(iter(lambda: file.readline(_LONGEST_LINE), b""), 1):
            line = line.removeprefix(b"\xef\xbb\xbf") if number == 1 else line
            yield number, line[:-2] + b"\n" if line.endswith(b"\r\n") else line


def _parse(shape: type[L], line: bytes) -> L | None:
    try:
        parsed = shape.model_validate_json(line)
    except ValidationError:
        return None
    return parsed if parsed.encoded() == line.removesuffix(b"\n") + b"\n" else None


def _is_known_as(key: bytes, typed: str) -> bool:
    return typed.strip().lower() in (fingerprint(key), key.hex())


def _has_signed(key: bytes, signed: bytes, signature: str) -> bool:
    try:
        VerifyKey(key).verify(signed, bytes.fromhex(signature))
    except BadSignatureError:
        return False
    return True


class _Verifier:
    def __init__(self, db: sqlite3.Connection, roots: Roots) -> None:
        db.row_factory = sqlite3.Row
        db.execute("CREATE TABLE commits (sha256 PRIMARY KEY, artifact, is_revealed DEFAULT 0)")
        db.execute("CREATE TABLE questions (seq INTEGER PRIMARY KEY, question, note)")
        self._db = db
        self._time_prover = TimeProver(db, roots)
        self._head = NO_PREVIOUS
        self._hashes = Hashes()
        self._counts: Counter[str] = Counter()
        self._left_out: Counter[str] = Counter()
        self._off_record = 0
        self._withheld = self._never_thrown = self._questions_unsigned = self._revised = 0

    def run(self, lines: Iterator[tuple[int, bytes]], expected_key: str | None) -> Verified:
        first = next(lines, (1, b""))[1]
        self._begin(_parse(Header, first), expected_key)
        digest, is_past_the_chain = hashlib.sha256(first), False
        for number, line in lines:
            seq = self._counts.total() + 1
            if line.startswith(b'{"entries"'):
                if any(rest.strip() for _, rest in lines):
                    raise MeshError(f"Line {number} ends the export, but more follows it.")
                return self._end(_parse(Trailer, line), number, digest.hexdigest())
            if line.startswith(b'{"stamp"'):
                self._time_prover.take(_parse(StampLine, line), seq - 1, self._head)
                continue
            is_entry = not line.startswith(b'{"practice"')
            is_past_the_chain |= not is_entry
            try:
                if is_entry and is_past_the_chain:
                    # Or a reveal of a commit that is off the chain would cancel an unrevealed one.
                    raise MeshError("It follows a practice throw, and those come last.")
                if is_entry:
                    self._check(_parse(EntryLine, line), seq)
                else:
                    self._check_practice(_parse(PracticeLine, line))
            except MeshError as error:
                what = f"Entry {seq}" if is_entry else "A practice throw"
                raise MeshError(f"{what}, on line {number}, fails. {error}") from None
            digest.update(line)
        raise MeshError(f"The export is cut off after entry {self._counts.total()}.")

    def _begin(self, header: Header | None, expected_key: str | None) -> None:
        if header is None or BOOKKEEPER not in header.roster:
            raise MeshError(
                "Line 1 is not the header of an Oddsmesh record export, version 1 to 4."
            )
        if header.scoring_rule not in BRIERS:
            raise MeshError("It is scored by the rule of a newer Oddsmesh; upgrade to check it.")
        self._rule = header.scoring_rule
        try:
            self._roster = Roster(
                {name: bytes.fromhex(key) for name, key in header.roster.items()},
                {bytes.fromhex(key): name for key, name in header.retired.items()},
            )
        except MeshError:
            raise MeshError("Line 1 lists a key twice, or one that is not ed25519.") from None
        self._key = self._roster.keys[BOOKKEEPER]
        self._earlier = [key for key, name in self._roster.retired.items() if name == BOOKKEEPER]
        if expected_key is not None and not _is_known_as(self._key, expected_key):
            # Anybody can list another's key as their own retired one, so that proves nothing.
            is_earlier = any(_is_known_as(key, expected_key) for key in self._earlier)
            raise MeshError(
                f"It is signed by the key {fingerprint(self._key)}, not by the one expected."
                + " It says that this has replaced that one; ask its owner." * is_earlier
            )

    def _check(self, line: EntryLine | None, seq: int) -> None:
        if line is None:
            raise MeshError("It is damaged.")
        signed = link(line.seq, line.previous, line.type, line.content_sha256)
        if not any(_has_signed(key, signed, line.signature) for key in (self._key, *self._earlier)):
            raise MeshError("It was changed: the bookkeeper did not sign it.")
        if (line.seq, line.previous) != (seq, self._head):
            raise MeshError(f"It was removed or moved: entry {line.seq} stands in its place.")
        self._head = sha256(signed)
        self._hashes.append(self._head)
        self._counts[line.type] += 1
        if line.content is None:
            if line.type not in (("commit", "reveal") if line.is_practice else ("commit",)):
                raise MeshError("Its content was removed.")
            self._left_out[line.type] += line.is_practice
            self._withheld += not line.is_practice
            return
        if sha256(line.content.sealed) != line.content_sha256:
            raise MeshError("Its content was changed.")
        author, entry = self._open(line.content.sealed)
        if not isinstance(entry, Entry) or entry.type != line.type:
            raise MeshError("Its content is not what the chain says it is.")
        self._take_once(seq, entry, author)

    def _check_practice(self, line: PracticeLine | None) -> None:
        if line is None:
            raise MeshError("It is damaged.")
        shape = Commit if line.practice == "commit" else Reveal
        self._take_once(0, shape(chain=PRACTICE, **line.model_dump(exclude={"practice"})), PLANNER)
        self._off_record += line.practice == "reveal"

    def _take_once(self, seq: int, entry: Entry, author: str) -> None:
        try:
            self._take(seq, entry, author)
        except sqlite3.IntegrityError:
            raise MeshError("It repeats an earlier entry.") from None

    def _open(self, sealed: bytes) -> tuple[str, Message]:
        envelope = unseal(sealed, self._roster, is_stored=True)
        return envelope.signer, CATALOGUE.read(envelope)

    def _take(self, seq: int, entry: Entry, author: str) -> None:
        if isinstance(entry, Forecast):
            self._questions_unsigned += not require_authentic(entry, self._open)
            note = entry.submission and entry.submission.note
            self._db.execute("INSERT INTO questions VALUES (?, ?, ?)", [seq, entry.question, note])
        elif isinstance(entry, Resolution):
            self._check_resolution(entry, author)
        elif isinstance(entry, Commit):
            if sha256(entry.artifact.encode()) != entry.data_commit:
                raise MeshError("The commit does not hash to its data_commit.")
            self._db.execute(
                "INSERT INTO commits VALUES (?, ?, 0)", [entry.data_commit, entry.artifact]
            )
        elif isinstance(entry, Reveal):
            self._check_reveal(entry)
        for table, row in projection(seq, entry, author, self._rule):
            marks = ", ".join("?" * len(row))
            self._db.execute(
                f"INSERT INTO {table} ({', '.join(row)}) VALUES ({marks})", [*row.values()]
            )

    def _check_resolution(self, resolution: Resolution, author: str) -> None:
        """Check a result. Only a venue's can be revised, and only by reading the venue again."""
        due, was_self_reported = self._db.execute(
            "SELECT revision + 1, is_self_reported FROM resolutions WHERE market_id = ?",
            [resolution.market_id],
        ).fetchone() or (0, False)
        if resolution.revision != due:
            raise MeshError("It repeats or skips a result of its market.")
        if due and (was_self_reported or author == OPERATOR):
            raise MeshError("It revises a result by hand, or one that was given by hand.")
        if author == OPERATOR and not resolution.can_be_self_reported:
            raise MeshError("It gives by hand a result that only a venue can give.")
        self._revised += due > 0

    def _check_reveal(self, reveal: Reveal) -> None:
        closed = self._db.execute(
            "UPDATE commits SET is_revealed = 1 WHERE sha256 = ? AND NOT is_revealed",
            [reveal.data_commit],
        )
        if not closed.rowcount:
            raise MeshError("It reveals no earlier, unrevealed commit.")
        if reveal.artifact is None:
            self._never_thrown += 1
            return
        try:
            again = rescore(json.loads(reveal.artifact), reveal.data_commit, self._commit)
            is_same = abridged(again) == reveal.artifact
        except (
            ValueError,
            LookupError,
            TypeError,
            AttributeError,
            ArithmeticError,
            RecursionError,
        ):
            is_same = False
        if not is_same:
            raise MeshError("Its scores do not follow from its commit and the game's result.")

    def _commit(self, data_commit: str) -> Any:
        row = self._db.execute(
            "SELECT artifact FROM commits WHERE sha256 = ?", [data_commit]
        ).fetchone()
        return json.loads(row[0])

    def _end(self, trailer: Trailer | None, number: int, lines_sha256: str) -> Verified:
        count = self._counts.total()
        if trailer is None or not _has_signed(self._key, trailer.signed, trailer.signature):
            raise MeshError(f"Line {number}, which signs the export, is damaged or was changed.")
        if (trailer.entries, trailer.head) != (count, self._head):
            raise MeshError(f"Entry {count + 1} was removed: the export had {trailer.entries}.")
        if trailer.lines_sha256 != lines_sha256:
            raise MeshError("The header was changed, or a commit's content was removed.")
        brier = Briers(**self._db.execute(BRIERS[self._rule]).fetchone())
        for (name, claimed), (_, found) in zip(trailer.brier, brier, strict=True):
            if not math.isclose(claimed or 0, found or 0, abs_tol=1e-9):
                raise MeshError(f"It claims {claimed} for {name}, but its entries give {found}.")
        trust, time = self._trust(trailer, number)
        briers = {
            row["forecaster"]: Briers(**{name: row[name] for name in Briers.model_fields})
            for row in self._db.execute(BRIERS_BY_FORECASTER)
        }
        shown = self._counts - self._left_out
        # A commit that is left out without a reveal must not escape the count.
        unmatched = max(self._left_out["commit"] - self._left_out["reveal"], 0)
        return Verified(
            fingerprint=fingerprint(self._key),
            entries=count,
            is_whole=not self._left_out.total(),
            head=self._head,
            exported_at=trailer.exported_at,
            by_type=self._counts,
            questions_unsigned=self._questions_unsigned,
            results_revised=self._revised,
            commits_never_revealed=shown["commit"]
            - shown["reveal"]
            + self._never_thrown
            + unmatched,
            commits_withheld=self._withheld,
            commits_never_thrown=self._never_thrown,
            practice_left_out=self._left_out.total(),
            practice_off_record=self._off_record,
            scoring_rule=self._rule,
            brier=brier,
            brier_by_forecaster=briers,
            trust=trust,
            time=time,
            summaries=self._summaries(briers, trust, time),
            hashes=self._hashes,
        )

    def _summaries(
        self, briers: dict[str, Briers], trust: dict[str, Standing], time: TimeShown
    ) -> list[ForecasterSummary]:
        def results(id: str, made: int) -> Results:
            if (own := briers.get(id)) is None:
                return Results(id, made, trust.get(id))
            return Results(id, made, trust.get(id), own.markets, own.judge or 0, own.price or 0)

        found = summaries(results(*row) for row in self._db.execute(FORECASTS_MADE))
        for each in found:
            standing = trust.get(each.forecaster)
            if standing and standing.proven and each.forecaster not in time.proven:
                each.word, each.tone, each.sentence = _UNDATED
        return found

    def _trust(self, trailer: Trailer, number: int) -> tuple[dict[str, Standing], TimeShown]:
        try:
            # An export dated in the future must not bring its markets' ends forward.
            at = min(datetime.fromisoformat(trailer.exported_at), now())
        except ValueError:
            raise MeshError(f"Line {number} dates the export to no real time.") from None
        self._db.executemany(
            "INSERT OR REPLACE INTO marks VALUES (:market_id, :outcome, :backed, :opposed)",
            map(dict, trailer.marks),
        )
        bar = Bar().among(self._db.execute(FORECASTERS).fetchone()["count"])
        names = [name for (name,) in self._db.execute(NAMES_THAT_BET)]
        trusts = trust_by_forecaster(self._db.execute(CALLS), bar, names, at)
        standings = {name: Standing.of(trust, name) for name, trust in trusts.items()}
        return standings, self._time_prover.shown(bar, names, at, standings)

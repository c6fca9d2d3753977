"""Holding an unpacked backup to the limits of the home that it is restored into."""

import json
import sqlite3
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from decimal import Decimal
from pathlib import Path
from typing import Any

import tomli_w

from mesh.errors import MeshError
from mesh.files import replace_file
from shared.clock import now, stamp
from shared.collider.control import Control
from shared.collider.first_settings import stricter_limits
from shared.collider.play_mode import PRACTICE, settings_paths
from shared.collider.settings import read_settings, write_settings
from shared.config.home import Home
from shared.config.limits import BOOK_CEILINGS, is_stricter
from shared.config.loader import load_settings, stored_settings
from shared.config.settings import Settings
from shared.protocol.jobs import AUTOPILOT
from shared.services.limits import differing, tightened, with_planner_limits
from shared.services.upkeep.damage import opened

_WHAT_IS_STAKED = (
    *("asset", "amount", "allowed_assets", "blocked_assets", "keep_assets", "dispose_assets"),
    "reserve_balance_base",
)


@dataclass(frozen=True)
class KeptLimits:
    """An editor of an unpacked backup. Each method yields a sentence for each change."""

    staged: Home
    home: Home
    settings: Settings
    is_new_home: bool
    """A new home has no limits of its own, so it takes those in the backup's files."""

    def apply(self) -> list[str]:
        notes = [*self._settings_file()]
        for file in settings_paths(self.home, self.settings):
            notes += self._planner_file(file)
        with opened(self.staged.root / "data.db") as db:
            db.row_factory = sqlite3.Row
            notes += [*self._autopilot(db), *self._jobs(db), *self._planner(db), *self._books(db)]
            return [*notes, *self._todays_calls(db)]

    def _settings_file(self) -> Iterator[str]:
        if self.home.settings_file.exists():
            return
        stored, theirs = stored_settings(self.staged), load_settings(self.staged)
        ours = with_planner_limits(self.home, self.settings)
        looser = [n for n in differing(theirs, tightened(self.staged, theirs, ours)) if n in stored]
        names = ", ".join(looser).upper()
        if looser and self.is_new_home:
            yield f"The backup's mesh.toml allows more than the defaults, in {names}."
        elif looser:
            kept = {name: value for name, value in stored.items() if name not in looser}
            self.staged.settings_file.write_text(tomli_w.dumps(kept), "utf-8")
            yield f"Not restored, since the backup allows more than this home: {names}."

    def _planner_file(self, own_file: Path) -> Iterator[str]:
        file = self.staged.data / own_file.name
        if self.is_new_home or not (own_file.exists() or file.exists()):
            return
        try:
            ours, theirs = read_settings(own_file), read_settings(file)
        except MeshError as error:
            yield f"The planner's limits could not be compared, so check {own_file}: {error}"
            return
        if not file.exists():  # Its address may hold funds, so the whole file is kept.
            replace_file(file, own_file.read_bytes())
            return
        kept = stricter_limits(ours, theirs)
        if own_file.exists():
            kept += [n for n in _WHAT_IS_STAKED if getattr(ours, n) != getattr(theirs, n)]
        if changes := ours.model_dump(mode="json", by_alias=True, include=set(kept)):
            write_settings(file, changes)
            yield f"The planner keeps this home's {', '.join(changes)}."

    def _autopilot(self, db: sqlite3.Connection) -> Iterator[str]:
        query = f"SELECT * FROM jobs WHERE job_id = '{AUTOPILOT}'"
        if not (theirs := db.execute(query).fetchone()):
            return
        ours = next(iter(self._own(query)), None)
        spec = json.loads(theirs["spec"])
        for unit, own in json.loads(ours["spec"])["budget"].items() if ours else ():
            if is_stricter(str(own), str(spec["budget"][unit])):
                spec["budget"][unit] = spec.setdefault("order", {})[f"budget_{unit}"] = own
        if spec != json.loads(theirs["spec"]):
            db.execute("UPDATE jobs SET spec = ? WHERE job_id = ?", [json.dumps(spec), AUTOPILOT])
            yield "The autopilot keeps this home's lower budget."
        if theirs["status"] == "running" and not (ours and ours["status"] == "running"):
            self._stop(db, AUTOPILOT)
            db.execute(
                "UPDATE duels SET status = 'cancelled', failure_code = 'cancelled', ended_at = ?"
                " WHERE status = 'running' AND duel_id IN (SELECT duel_id FROM autopilot_picks)",
                [stamp(now())],
            )
            yield "The autopilot was on in the backup, and is off; `mesh autopilot on` starts it."

    def _jobs(self, db: sqlite3.Connection) -> Iterator[str]:
        for ours in self._own("SELECT job_id, kind FROM jobs WHERE status != 'running'"):
            if self._stop(db, ours["job_id"]):
                yield f"The {ours['kind']} {ours['job_id'][:8]} had ended here, and is not resumed."
        calls = (
            "SELECT scan_id, COUNT(*) AS calls FROM duels JOIN model_calls USING (duel_id)"
            " WHERE scan_id IS NOT NULL GROUP BY scan_id"
        )
        known = {row["scan_id"]: row["calls"] for row in db.execute(calls)}
        for ours in self._own(calls):
            scan_id = ours["scan_id"]
            if ours["calls"] > known.get(scan_id, 0) and self._stop(db, scan_id):
                yield f"The scan {scan_id[:8]} has spent since the backup, and is not resumed."

    def _stop(self, db: sqlite3.Connection, job_id: str) -> bool:
        change = "UPDATE jobs SET status = 'stopping' WHERE job_id = ? AND status = 'running'"
        return db.execute(change, [job_id]).rowcount > 0

    def _planner(self, db: sqlite3.Connection) -> Iterator[str]:
        """Pause the planner if paused here, or on an outside chain, where its stop-loss lags."""
        query = (
            "SELECT chain, control FROM collider_state"
            " WHERE json_extract(control, '$.state') = '{}'"
        )
        paused = {row["chain"] for row in self._own(query.format("paused"))}
        for chain, written in db.execute(query.format("live")).fetchall():
            if chain in paused or chain != PRACTICE:
                control = Control.model_validate_json(written).after("stop", "Paused by a restore.")
                change = "UPDATE collider_state SET control = ? WHERE chain = ?"
                db.execute(change, [control.model_dump_json(), chain])
                yield f"The planner is paused on {chain}, until `mesh collider resume`."

    def _books(self, db: sqlite3.Connection) -> Iterator[str]:
        query = "SELECT settings FROM book_settings"
        for row in self._own(query):
            ours, theirs = json.loads(row["settings"]), json.loads(db.execute(query).fetchone()[0])
            kept = {
                name: ours.get(name)
                for name in BOOK_CEILINGS
                if is_stricter(self._book_limit(ours, name), self._book_limit(theirs, name))
            }
            if ours.get("auto_bet") is False and theirs.get("auto_bet") is not False:
                kept["auto_bet"] = False
            if kept:
                db.execute("UPDATE book_settings SET settings = ?", [json.dumps(theirs | kept)])
                yield f"The paper book keeps this home's {', '.join(kept)}."

    def _book_limit(self, chosen: dict[str, Any], name: str) -> Decimal:
        usd = chosen.get(name)
        return Decimal(str(getattr(self.settings, f"mesh_{name}") if usd is None else usd))

    def _todays_calls(self, db: sqlite3.Connection) -> Iterator[str]:
        """Copy today's later calls into the backup, so that the day's budget does not restart."""
        today = f"SELECT * FROM model_calls WHERE reserved_at >= '{now():%Y-%m-%d}'"
        known = {row["call_id"] for row in db.execute(today)}
        later = [call for call in self._own(today) if call["call_id"] not in known]
        picks = self._own(
            f"SELECT * FROM autopilot_picks WHERE duel_id IN (SELECT duel_id FROM ({today}))"
        )
        picked = {pick["duel_id"] for pick in picks}
        db.execute("BEGIN")
        # A call counts against the autopilot's own budget by its duel's pick.
        for pick in picks:
            lost = {"status": "dropped", "trouble": "Its duel was lost in a restore."}
            _add_if_new(db, "autopilot_picks", pick | lost)
        for call in later:
            # Their answers are gone, so a duel that is run again must reserve its calls anew.
            call |= {"call_id": f"kept-{call['call_id']}", "step": "kept"}
            call["duel_id"] = call["duel_id"] if call["duel_id"] in picked else None
            call["status"] = "lost" if call["status"] == "reserved" else call["status"]
            _add_if_new(db, "model_calls", call)
        db.execute("COMMIT")
        if later:
            yield "What this home spent today still counts against the day's budgets."

    def _own(self, query: str) -> list[dict[str, Any]]:
        """Return rows of the home's own store, and none if it is missing, damaged or too old."""
        store = self.settings.database(self.home)
        with suppress(MeshError):
            if store.exists():
                with opened(store) as db:
                    db.row_factory = sqlite3.Row
                    return [*map(dict, db.execute(query))]
        return []


def _add_if_new(db: sqlite3.Connection, table: str, row: dict[str, Any]) -> None:
    names, marks = ", ".join(row), ", ".join("?" * len(row))
    db.execute(f"INSERT OR IGNORE INTO {table} ({names}) VALUES ({marks})", [*row.values()])

"""Scans, each a budget that many duels share. Only the scheduler writes this table."""

import json
from datetime import datetime

from pydantic import BaseModel

from shared.clock import Moment, now, stamp
from shared.money import Amount, from_micro_usd, to_micro_usd
from shared.protocol.jobs import ScanSpec
from shared.store.database import Transaction


class Scan(BaseModel):
    scan_id: str
    about: str
    budget_usd: Amount
    budget_tokens: int
    started_at: Moment
    candidates: int | None
    """How many markets passed its filters. Null until they have been listed."""
    stopped_at_budget: bool
    partial: dict[str, str]
    """By venue, why some or all of its markets were not read."""


async def open_scan(tx: Transaction, scan_id: str, recipe: str, about: str, spec: ScanSpec) -> None:
    """Store a scan. Opening one again changes only its budget."""
    await tx.rows(
        "INSERT INTO scans (scan_id, recipe, about, budget_micro_usd, budget_tokens, started_at)"
        " VALUES (?1, ?2, ?3, ?4, ?5, ?6)"
        " ON CONFLICT DO UPDATE SET budget_micro_usd = ?4, budget_tokens = ?5",
        *(scan_id, recipe, about, to_micro_usd(spec.budget_usd), spec.budget_tokens, stamp(now())),
    )


async def note(tx: Transaction, scan_id: str, candidates: int, *, stopped_at_budget: bool) -> None:
    await tx.rows(
        "UPDATE scans SET candidates = ?, stopped_at_budget = ? WHERE scan_id = ?",
        *(candidates, stopped_at_budget, scan_id),
    )


async def note_partial(tx: Transaction, scan_id: str, partial: dict[str, str]) -> None:
    await tx.rows("UPDATE scans SET partial = ? WHERE scan_id = ?", json.dumps(partial), scan_id)


async def newest_like(tx: Transaction, recipe: str, since: datetime) -> Scan | None:
    return await _newest(tx, "recipe = ? AND started_at > ?", recipe, stamp(since))


async def of_duel(tx: Transaction, duel_id: str) -> Scan | None:
    return await _newest(tx, "scan_id = (SELECT scan_id FROM duels WHERE duel_id = ?)", duel_id)


async def get(tx: Transaction, scan_id: str | None) -> Scan | None:
    """Return a scan, or with no id the newest."""
    return await _newest(tx, "?1 IS NULL OR scan_id = ?1", scan_id)


async def _newest(tx: Transaction, where: str, *values: object) -> Scan | None:
    row = await tx.row(
        f"SELECT * FROM scans WHERE {where} ORDER BY started_at DESC LIMIT 1", *values
    )
    if row is None:
        return None
    budget_usd, partial = from_micro_usd(row["budget_micro_usd"]), json.loads(row["partial"])
    return Scan.model_validate(row | {"budget_usd": budget_usd, "partial": partial})

"""Duels, their turns and their verdicts. Only the moderator writes these tables."""

import json
from collections.abc import Collection
from datetime import datetime
from typing import Any, Literal

from pydantic import BaseModel

from mesh.runtime_folder import SupervisorState
from shared.clock import Moment, now, stamp
from shared.config.settings import DuelDepth
from shared.duel.assessment import Assessment, Lean, Recommendation
from shared.duel.deliberation import Deliberation
from shared.duel.forecaster import Forecaster
from shared.duel.lineup import JUDGE_ROLES, Lineup
from shared.duel.model_answers import Ruling, Winner
from shared.duel.terms import REVIEW_STEP, VERDICT_STEPS, Framing, Role, is_final
from shared.llm.usage import Step
from shared.markets.market import Market
from shared.names import JUDGE, MODEL_USERS
from shared.protocol.duel import DuelReview, DuelVerdict, Turn
from shared.protocol.specialist import NOTE_STEP
from shared.store.database import Transaction

Status = Literal["running", "done", "failed", "cancelled"]
_JSON_COLUMNS = ("market", "framing", "models", "deliberation")
_SUMMARIES = """
SELECT duel_id, duels.market_id, status, error, failure_code, started_at, assessment,
       json_extract(market, '$.question') AS question,
       json_extract(market, '$.closes_at') AS closes_at,
       json_extract(models, '$.judge') AS model,
       EXISTS (SELECT 1 FROM resolutions WHERE market_id = duels.market_id) AS has_result
FROM duels LEFT JOIN assessments USING (duel_id)
"""


class Duel(BaseModel):
    duel_id: str
    request_id: str
    market_id: str
    market: Market
    framing: Framing
    models: Lineup
    depth: DuelDepth = "quick"
    turns: int
    status: Status = "running"
    error: str | None = None
    failure_code: str | None = None
    waiting: str | None = None
    attempt: int = 1
    asked_at: Moment
    started_at: Moment
    ended_at: Moment | None = None
    mode: Literal["live", "backtest"] = "live"
    mine: float | None = None
    is_recorded: bool = False
    scan_id: str | None = None
    previous_id: str | None = None
    """The last duel on the same question."""
    deliberation: Deliberation = Deliberation()
    is_unattended: bool = False
    """Whether a job started it, or last resumed it."""
    no_research: str | None = None
    """Why it went on without its research."""

    @property
    def judges(self) -> list[str]:
        """The model in each seat."""
        return self.models.judges(self.depth)

    @property
    def forecaster(self) -> Forecaster:
        """The forecaster, named by the models that did judge, since a resume can change them."""
        reached = self.deliberation
        seated = {JUDGE_ROLES[each.seat - 1]: each.model for each in reached.judges}
        lineup = self.models.model_copy(
            update=dict(zip(JUDGE_ROLES, self.judges, strict=False)) | seated
        )
        if not reached.review:
            return Forecaster.of(lineup, self.depth)
        return Forecaster(depth=self.depth, models=(*lineup.by_role.values(), reached.review.model))

    @property
    def warning(self) -> str | None:
        """What a reader must be told before anything else."""
        return self.no_research and f"This duel went without its research. {self.no_research}"

    @property
    def as_of(self) -> datetime:
        """The date that models are told. A backtest's is the day that its price was frozen."""
        return self.market.fetched_at if self.mode == "backtest" else self.asked_at


class TurnRecord(BaseModel):
    duel_id: str
    round: int
    role: Role
    market_id: str
    champion_outcome_idx: int
    probability: float
    confidence: float
    reasoning: str
    message_to_peer: str
    is_final: bool
    produced_at: str
    bull_outcome: str | None
    bear_outcome: str | None


class VerdictRecord(BaseModel):
    duel_id: str
    market_id: str
    winner: Winner
    confidence: float
    reasoning: str
    suggested_lean: Lean
    recommended_position: Recommendation
    produced_at: str
    outcome: str | None = None
    """The one that YES means. In a whole event, it is the contract that the advice is on."""
    probability: float
    """The final one: the review's, or else the judges'. It is for the bull's outcome."""
    bear_probability: float | None = None


async def add(tx: Transaction, duel: Duel) -> None:
    await tx.insert("duels", **_columns(duel))


async def update(tx: Transaction, duel: Duel, **changes: object) -> Duel:
    changed = duel.model_copy(update=changes)
    columns = _columns(changed, set(changes))
    assignments = ", ".join(f"{name} = ?" for name in columns)
    await tx.rows(
        f"UPDATE duels SET {assignments} WHERE duel_id = ?", *columns.values(), duel.duel_id
    )
    return changed


async def end(
    tx: Transaction, duel: Duel, status: Status, error: str | None = None, code: str | None = None
) -> None:
    await update(
        tx, duel, status=status, error=error, failure_code=code, waiting=None, ended_at=now()
    )


async def get(tx: Transaction, duel_id: str) -> Duel | None:
    row = await tx.row("SELECT * FROM duels WHERE duel_id = ?", duel_id)
    return _duel(row) if row else None


async def running(tx: Transaction, asked_before: Moment | None = None) -> list[Duel]:
    rows = await tx.rows(
        "SELECT * FROM duels WHERE status = 'running' AND asked_at < ? ORDER BY started_at DESC",
        stamp(asked_before) if asked_before else "~",
    )
    return [_duel(row) for row in rows]


async def asked_after(tx: Transaction, moment: Moment) -> list[Duel]:
    rows = await tx.rows(
        "SELECT * FROM duels WHERE status = 'running' AND asked_at > ?", stamp(moment)
    )
    return [_duel(row) for row in rows]


async def left_over(tx: Transaction, mesh: SupervisorState | None) -> list[Duel]:
    """Return the duels that an earlier mesh was running when it ended."""
    return await running(tx, mesh.started_at) if mesh else []


async def count_running(tx: Transaction) -> int:
    (row,) = await tx.rows("SELECT COUNT(*) AS count FROM duels WHERE status = 'running'")
    return int(row["count"])


async def count_on(tx: Transaction, market_id: str) -> int:
    (row,) = await tx.rows("SELECT COUNT(*) AS count FROM duels WHERE market_id = ?", market_id)
    return int(row["count"])


async def newest_summaries(tx: Transaction, most: int, offset: int) -> list[dict[str, Any]]:
    """Return a page of the live duels, each with the columns of `_SUMMARIES`."""
    return await tx.rows(
        f"{_SUMMARIES} WHERE mode = 'live' ORDER BY started_at DESC LIMIT ? OFFSET ?", most, offset
    )


async def summaries_in_scan(tx: Transaction, scan_id: str) -> list[dict[str, Any]]:
    return await tx.rows(f"{_SUMMARIES} WHERE scan_id = ?", scan_id)


async def unrecorded(tx: Transaction, most: int) -> list[str]:
    rows = await tx.rows(
        "SELECT duel_id FROM duels INDEXED BY duels_unrecorded"
        " WHERE NOT is_recorded AND status = 'done' LIMIT ?",
        most,
    )
    return [row["duel_id"] for row in rows]


async def mark_recorded(tx: Transaction, duel_id: str) -> None:
    await tx.rows("UPDATE duels SET is_recorded = 1 WHERE duel_id = ?", duel_id)


async def latest_on(tx: Transaction, market_id: str) -> Duel | None:
    row = await tx.row(
        "SELECT * FROM duels WHERE market_id = ? ORDER BY started_at DESC", market_id
    )
    return _duel(row) if row else None


async def judged_on(tx: Transaction, market_id: str, most: int) -> list[Duel]:
    """Return the duels with a verdict on a market, newest first."""
    rows = await tx.rows(
        "SELECT duels.* FROM verdicts CROSS JOIN duels USING (duel_id)"
        " WHERE verdicts.market_id = ? ORDER BY produced_at DESC LIMIT ?",
        *(market_id, most),
    )
    return [_duel(row) for row in rows]


async def statuses(tx: Transaction, duel_ids: Collection[str]) -> dict[str, Status]:
    """Return each duel's status. It is `done` here only once it is also on the record."""
    rows = await tx.rows(
        "SELECT duel_id, CASE WHEN status = 'done' AND NOT is_recorded THEN 'running' ELSE status"
        " END AS status FROM duels WHERE duel_id IN (SELECT value FROM json_each(?))",
        json.dumps(list(duel_ids)),
    )
    return {row["duel_id"]: row["status"] for row in rows}


async def newest_ids(tx: Transaction, most: int, starting_with: str = "") -> list[str]:
    """Return the newest live duels' ids, or those of any duels that start with a prefix."""
    # A range of ids can be found in their index. No id has a character as late as this one.
    which = "duel_id >= ?1 AND duel_id < ?1 || char(0x10FFFF)" if starting_with else "mode = 'live'"
    rows = await tx.rows(
        f"SELECT duel_id FROM duels WHERE {which} ORDER BY started_at DESC LIMIT ?2",
        *(starting_with, most),
    )
    return [row["duel_id"] for row in rows]


async def finished_in_scan(tx: Transaction, scan_id: str) -> int:
    rows = await tx.rows("SELECT 1 FROM duels WHERE scan_id = ? AND status = 'done'", scan_id)
    return len(rows)


async def resumable_by_scan(
    tx: Transaction, scan_id: str, failure_code: str, since: datetime
) -> list[Duel]:
    """Return the duels that like scans left with that failure, and then this scan's own."""
    rows = await tx.rows(
        "SELECT * FROM duels WHERE scan_id IN (SELECT scan_id FROM scans"
        "  WHERE recipe = (SELECT recipe FROM scans WHERE scan_id = ?1) AND (scan_id = ?1"
        "  OR started_at > ?3 AND scan_id NOT IN (SELECT job_id FROM jobs WHERE ended_at IS NULL)))"
        " AND (scan_id = ?1 OR failure_code = ?2 AND started_at > ?3)"
        " ORDER BY scan_id = ?1, started_at",
        *(scan_id, failure_code, stamp(since)),
    )
    return [_duel(row) for row in rows]


async def wants(tx: Transaction, step: Step, agent: str) -> bool:
    """Return whether this attempt is still running, and lacks this step from this agent."""
    if step.name.startswith(NOTE_STEP):
        lacks = (
            "EXISTS (SELECT 1 FROM notes WHERE duel_id = ?1 AND step = ?3 AND status = 'due'"
            " AND json_extract(note, '$.specialist') = ?4)"
        )
        values: tuple[object, ...] = (step.name.removeprefix(NOTE_STEP), agent)
    else:
        lacks = "?4 AND NOT EXISTS (SELECT 1 FROM signed_steps WHERE duel_id = ?1 AND step = ?3)"
        values = (step.name, agent in MODEL_USERS)
    row = await tx.row(
        "SELECT 1 FROM duels WHERE duel_id = ?1 AND attempt = ?2 AND status = 'running'"
        f" AND {lacks}",
        *(step.duel_id, step.attempt, *values),
    )
    return row is not None


async def add_turn(tx: Transaction, duel: Duel, turn: Turn, sealed: bytes) -> None:
    framing = duel.framing
    record = TurnRecord(
        duel_id=duel.duel_id,
        round=turn.round,
        role=turn.role,
        market_id=duel.market_id,
        champion_outcome_idx=framing.bull_index,
        is_final=is_final(turn.round, duel.turns),
        produced_at=stamp(turn.produced_at),
        bull_outcome=framing.bull_outcome if framing.is_head_to_head else None,
        bear_outcome=framing.bear_outcome if framing.is_head_to_head else None,
        **turn.argument.model_dump(),
    )
    await tx.insert("turns", **record.model_dump())
    await _add_signed(tx, str(turn.round), turn.role, turn, sealed)


async def turns_of(tx: Transaction, duel_id: str) -> list[TurnRecord]:
    rows = await tx.rows("SELECT * FROM turns WHERE duel_id = ? ORDER BY round", duel_id)
    return [TurnRecord.model_validate(row) for row in rows]


async def sealed_turns(tx: Transaction, duel_id: str) -> list[bytes]:
    rows = await tx.rows(
        "SELECT sealed FROM signed_steps WHERE duel_id = ? AND signer != ?"
        " ORDER BY CAST(step AS INTEGER)",
        *(duel_id, JUDGE),
    )
    return [row["sealed"] for row in rows]


async def add_judged(
    tx: Transaction,
    duel: Duel,
    message: DuelVerdict | DuelReview,
    sealed: bytes,
    deliberation: Deliberation,
) -> Duel:
    step = VERDICT_STEPS[message.seat - 1] if isinstance(message, DuelVerdict) else REVIEW_STEP
    await _add_signed(tx, step, JUDGE, message, sealed)
    return await update(tx, duel, deliberation=deliberation)


async def add_verdict(
    tx: Transaction,
    duel: Duel,
    ruling: Ruling,
    produced_at: datetime,
    assessment: Assessment,
    quote: Market | None,
) -> None:
    await tx.insert(
        "verdicts",
        duel_id=duel.duel_id,
        market_id=duel.market_id,
        winner=ruling.winner,
        confidence=ruling.confidence,
        reasoning=ruling.reasoning,
        suggested_lean=assessment.suggested_lean,
        recommended_position=assessment.recommended_position,
        produced_at=stamp(produced_at),
    )
    await tx.insert(
        "assessments",
        duel_id=duel.duel_id,
        assessment=assessment.model_dump_json(),
        quote=quote.model_dump_json() if quote else None,
    )


async def verdict_of(
    tx: Transaction, duel_id: str
) -> tuple[VerdictRecord | None, Assessment | None]:
    row = await tx.row(
        "SELECT verdicts.*, assessment FROM verdicts JOIN assessments USING (duel_id)"
        " WHERE duel_id = ?",
        duel_id,
    )
    if row is None:
        return None, None
    assessment = Assessment.model_validate_json(row["assessment"])
    odds = {
        "outcome": assessment.yes.outcome,
        "probability": assessment.yes.probability,
        "bear_probability": assessment.no.probability,
    }
    return VerdictRecord.model_validate(row | odds), assessment


async def probabilities(tx: Transaction, duel_ids: Collection[str]) -> dict[str, float]:
    """Return the final probability of each of these duels that has a verdict."""
    rows = await tx.rows(
        "SELECT duel_id, json_extract(assessment, '$.yes.probability') AS probability"
        " FROM assessments WHERE duel_id IN (SELECT value FROM json_each(?))",
        json.dumps(list(duel_ids)),
    )
    return {row["duel_id"]: row["probability"] for row in rows}


async def quote_of(tx: Transaction, duel_id: str) -> Market | None:
    row = await tx.row("SELECT quote FROM assessments WHERE duel_id = ?", duel_id)
    return Market.model_validate_json(row["quote"]) if row and row["quote"] else None


async def sealed_steps(tx: Transaction, duel_id: str) -> dict[str, bytes]:
    rows = await tx.rows("SELECT step, sealed FROM signed_steps WHERE duel_id = ?", duel_id)
    return {row["step"]: row["sealed"] for row in rows}


async def add_rejudging(tx: Transaction, id: str, duel_id: str, sealed: bytes) -> None:
    await tx.rows("INSERT OR IGNORE INTO rejudgings VALUES (?, ?, ?)", id, duel_id, sealed)


async def rejudging(tx: Transaction, id: str) -> bytes | None:
    row = await tx.row("SELECT sealed FROM rejudgings WHERE id = ?", id)
    return row["sealed"] if row else None


async def prompt_hashes(tx: Transaction, duel_id: str) -> dict[str, str]:
    rows = await tx.rows(
        "SELECT signer, step, prompt_sha256 FROM signed_steps"
        " WHERE duel_id = ? AND prompt_sha256 IS NOT NULL ORDER BY rowid",
        duel_id,
    )
    return {
        "reviewer" if row["step"] == REVIEW_STEP else row["signer"]: row["prompt_sha256"]
        for row in rows
    }


async def _add_signed(
    tx: Transaction, step: str, signer: str, message: Turn | DuelVerdict | DuelReview, sealed: bytes
) -> None:
    await tx.insert(
        "signed_steps",
        duel_id=message.duel_id,
        step=step,
        signer=signer,
        model=message.model,
        prompt_sha256=message.prompt_sha256,
        sealed=sealed,
    )


def _columns(duel: Duel, only: set[str] | None = None) -> dict[str, Any]:
    return {
        name: json.dumps(value, ensure_ascii=False) if name in _JSON_COLUMNS else value
        for name, value in duel.model_dump(mode="json", include=only).items()
    }


def _duel(row: dict[str, Any]) -> Duel:
    return Duel.model_validate(row | {name: json.loads(row[name]) for name in _JSON_COLUMNS})

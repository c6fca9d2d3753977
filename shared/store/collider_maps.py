"""What the planner has learnt of each map, by simulation and by play. Only it writes here."""

from typing import NamedTuple

from shared.clock import now, stamp
from shared.collider.chain import GameReport
from shared.collider.game_close import REMEMBERED_ATTEMPTS, Attempt, Stage, is_same_mass
from shared.collider.map_knowledge import MapKnowledge
from shared.collider.throws import Throw
from shared.store.database import Transaction

_MAPS_KEPT = 200


class WrongMass(NamedTuple):
    predicted: float
    given: float


async def knowledge(tx: Transaction, map_key: str) -> MapKnowledge | None:
    row = await tx.row("SELECT knowledge FROM collider_maps WHERE map_key = ?", map_key)
    return MapKnowledge.model_validate_json(row["knowledge"]) if row else None


async def keep(tx: Transaction, map_key: str, known: MapKnowledge) -> None:
    await tx.rows(
        "REPLACE INTO collider_maps VALUES (?, ?, ?)",
        map_key,
        known.model_dump_json(),
        stamp(now()),
    )
    await tx.rows(
        "DELETE FROM collider_maps WHERE rowid NOT IN"
        " (SELECT rowid FROM collider_maps ORDER BY learnt_at DESC LIMIT ?)",
        _MAPS_KEPT,
    )


async def add_attempt(
    tx: Transaction,
    chain: str,
    map_key: str,
    decision_id: str,
    stage: Stage,
    throws_seen: int,
    predicted_mass: float,
) -> None:
    await tx.insert(
        "collider_attempts",
        decision_id=decision_id,
        chain=chain,
        map_key=map_key,
        stage=stage,
        throws_seen=throws_seen,
        predicted_mass=predicted_mass,
        ts=stamp(now()),
    )
    await tx.rows(
        "DELETE FROM collider_attempts WHERE rowid IN (SELECT rowid FROM collider_attempts"
        " WHERE chain = ? AND map_key = ? ORDER BY ts DESC LIMIT -1 OFFSET ?)",
        *(chain, map_key, REMEMBERED_ATTEMPTS),
    )


async def attempts(tx: Transaction, chain: str, map_key: str) -> list[Attempt]:
    """Return the remembered attempts on a map, newest first."""
    rows = await tx.rows(
        "SELECT * FROM collider_attempts WHERE chain = ? AND map_key = ? ORDER BY ts DESC",
        *(chain, map_key),
    )
    return [Attempt.model_validate(row) for row in rows]


async def check_accepted_masses(tx: Transaction, chain: str) -> list[WrongMass]:
    """Check the predicted mass of each newly accepted throw, and return those that were wrong."""
    rows = await tx.rows(
        "SELECT decision_id, predicted_mass, accepted FROM collider_attempts a"
        " CROSS JOIN collider_throws USING (decision_id)"
        " WHERE a.chain = ? AND has_predicted_mass IS NULL AND accepted IS NOT NULL",
        chain,
    )
    wrong = []
    for row in rows:
        masses = row["predicted_mass"], Throw.model_validate_json(row["accepted"]).mass_usd
        await tx.rows(
            "UPDATE collider_attempts SET has_predicted_mass = ? WHERE decision_id = ?",
            *(is_same_mass(*masses), row["decision_id"]),
        )
        if not is_same_mass(*masses):
            wrong.append(WrongMass(*masses))
    return wrong


async def review_settled(tx: Transaction, chain: str) -> None:
    rows = await tx.rows(
        "SELECT decision_id, throws_seen, t.user, hole_type, report FROM collider_attempts a"
        " CROSS JOIN collider_throws t USING (decision_id) CROSS JOIN collider_games g"
        " ON (g.chain, g.game_id, g.user) = (t.chain, t.game_id, t.user)"
        " WHERE a.chain = ? AND was_last IS NULL AND result IS NOT NULL AND report != 'null'",
        chain,
    )
    for row in rows:
        report = GameReport.model_validate_json(row["report"])
        last = max(report.throws_raw, key=lambda throw: throw.enter_frame)
        landing = report.landings.get(last.id) if last.user != row["user"] else None
        await tx.rows(
            "UPDATE collider_attempts SET was_last = ?, hole = ?, last_hole = ?"
            " WHERE decision_id = ?",
            len(report.throws_raw) == row["throws_seen"] + 1,
            *(row["hole_type"], landing and landing.hole_type, row["decision_id"]),
        )

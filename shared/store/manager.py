"""Chat, proposals and their audit. Only the co-manager writes these tables."""

from typing import Any

from mesh.envelope import new_id
from mesh.errors import BAD_REQUEST, MeshError
from shared.clock import now
from shared.manager.conversation import Conversation, Said, Status
from shared.manager.proposal import AuditEntry, Event, Proposal
from shared.store.database import Transaction

SHOWN = 18
_MOST_UNDECIDED = 50
_STATUS = "json_extract(proposal, '$.status')"
_IS_UNDECIDED = f"{_STATUS} IN ('open', 'applying', 'reverting')"


async def status(tx: Transaction) -> Status:
    return Status.model_validate_json((await tx.rows("SELECT * FROM manager_status"))[0]["status"])


async def set_status(tx: Transaction, **changes: object) -> None:
    changed = (await status(tx)).model_copy(update=changes | {"last_updated_at": now()})
    await tx.rows("UPDATE manager_status SET status = ?", changed.model_dump_json())


async def conversation(tx: Transaction, *, running: bool) -> Conversation:
    rows = await tx.rows(
        f"SELECT proposal FROM manager_proposals WHERE {_IS_UNDECIDED} OR seq IN"
        " (SELECT seq FROM manager_proposals WHERE json_extract(proposal, '$.hiddenAt') IS NULL"
        " ORDER BY seq DESC LIMIT ?) ORDER BY seq DESC",
        SHOWN,
    )
    current = await status(tx)
    return Conversation(
        **dict(current) | {"busy": current.busy and running},
        running=running,
        history=await history(tx, SHOWN),
        pending_actions=[Proposal.model_validate_json(row["proposal"]) for row in reversed(rows)],
    )


async def history(tx: Transaction, most: int) -> list[Said]:
    rows = await tx.rows("SELECT message FROM manager_messages ORDER BY seq DESC LIMIT ?", most)
    return [Said.model_validate_json(row["message"]) for row in reversed(rows)]


async def add_message(tx: Transaction, said: Said) -> bool:
    """Store a chat message. Return False if it is there already."""
    return bool(
        await tx.rows(
            "INSERT OR IGNORE INTO manager_messages (id, message) VALUES (?, ?) RETURNING 1",
            *(said.id, said.model_dump_json()),
        )
    )


async def clear_chat(tx: Transaction) -> None:
    await tx.rows("DELETE FROM manager_messages")
    await set_status(tx, last_error=None, last_summary=None)


async def empty_queue(tx: Transaction) -> None:
    """Reject open proposals and hide the rest, with audit rows. One being carried out stays."""
    for row in await tx.rows(
        "SELECT proposal FROM manager_proposals"
        " WHERE approval IS NULL AND json_extract(proposal, '$.hiddenAt') IS NULL ORDER BY seq"
    ):
        proposal, why = Proposal.model_validate_json(row["proposal"]), "The queue was reset."
        proposal.hidden_at = now()
        if is_open := proposal.status == "open":
            proposal.status, proposal.rejected_at, proposal.rejection = "rejected", now(), why
        await log(tx, "rejected" if is_open else "hidden", proposal, why)


async def require_room(tx: Transaction) -> None:
    if (
        len(await tx.rows(f"SELECT 1 FROM manager_proposals WHERE {_IS_UNDECIDED}"))
        >= _MOST_UNDECIDED
    ):
        raise MeshError(
            f"{_MOST_UNDECIDED} proposals await a decision, which is the limit.", BAD_REQUEST
        )


async def find(tx: Transaction, action_id: str) -> Proposal | None:
    row = await tx.row("SELECT proposal FROM manager_proposals WHERE id = ?", action_id)
    return Proposal.model_validate_json(row["proposal"]) if row else None


async def existing(tx: Transaction, action_id: str) -> Proposal:
    if proposal := await find(tx, action_id):
        return proposal
    raise MeshError(f"There is no proposal with the actionId {action_id}.", BAD_REQUEST)


async def save(tx: Transaction, proposal: Proposal, approval: bytes | None = None) -> None:
    await tx.rows(
        "INSERT INTO manager_proposals (id, proposal, approval) VALUES (?1, ?2, ?3)"
        " ON CONFLICT (id) DO UPDATE SET proposal = ?2, approval = ?3",
        *(proposal.id, proposal.model_dump_json(), approval),
    )


async def log(
    tx: Transaction, event: Event, proposal: Proposal, note: str | None = None, **found: Any
) -> None:
    """Store the proposal as it now stands, with the audit row that says why."""
    await save(tx, proposal)
    entry = AuditEntry(
        id=new_id(),
        action_id=proposal.id,
        event=event,
        title=proposal.title,
        note=note,
        action=proposal,
        **found,
    )
    await tx.insert("manager_audit", entry=entry.model_dump_json())


async def in_flight(tx: Transaction) -> dict[str, bytes]:
    rows = await tx.rows("SELECT id, approval FROM manager_proposals WHERE approval IS NOT NULL")
    return {row["id"]: row["approval"] for row in rows}


async def audit(tx: Transaction, most: int, offset: int) -> list[AuditEntry]:
    rows = await tx.rows(
        "SELECT entry FROM manager_audit ORDER BY seq DESC LIMIT ? OFFSET ?", most, offset
    )
    return [AuditEntry.model_validate_json(row["entry"]) for row in rows]

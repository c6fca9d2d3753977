"""Writing the record out, from one snapshot of the store."""

import csv
import hashlib
import json
from base64 import b64encode
from collections.abc import AsyncIterator, Iterator
from datetime import UTC, datetime
from typing import IO, Any

from mesh.identity import Identity
from mesh.roster import Roster
from mesh.text import one_line
from shared.clock import now, stamp
from shared.collider.play_mode import PRACTICE
from shared.collider.reveal import abridged
from shared.markets.positions import side_name
from shared.names import OPERATOR
from shared.protocol.chain import NO_PREVIOUS, sha256
from shared.protocol.record import Forecast
from shared.record.export_lines import (
    Briers,
    Content,
    EntryLine,
    Header,
    Mark,
    PracticeLine,
    StampLine,
    Trailer,
)
from shared.record.scoring_rules import BRIERS
from shared.scoring.topics import SCORING_RULE
from shared.store import collider_scores, duels, export_rows, paper_bets, record
from shared.store.database import Transaction

_CSV_COLUMNS = (
    *("seq", "type", "mode", "time", "subject", "market_id", "question", "outcome", "model"),
    *("price", "judge", "blend", "bull_opening", "bear_opening", "mine", "result", "winner"),
    *("self_reported", "counts", "happened", "chain", "game_id", "honest_score", "hash"),
    *("contract", "untradable", "revision", "forecaster", "final", "event", "ends_at"),
    *("cost_to_back", "cost_to_oppose"),
    *("bet_book", "bet_on", "bet_stake", "bet_payout", "bet_status", "bet_profit"),
    *("bet_forecast", "bet_price", "note"),
)


async def _practice_lines(tx: Transaction) -> AsyncIterator[PracticeLine]:
    """Yield the scored throws that are off the record: all commits, then all reveals."""
    throws = await export_rows.practice_throws(tx)
    about = [{name: each[name] for name in ("game_id", "data_commit")} for each in throws]
    for each in about:
        commit = await collider_scores.artifact(tx, each["data_commit"])
        yield PracticeLine(practice="commit", **each, artifact=commit.decode())
    for each, throw in zip(about, throws, strict=True):
        reveal = json.loads(await collider_scores.artifact(tx, throw["reveal_cid"]))
        yield PracticeLine(practice="reveal", **each, artifact=abridged(reveal))


async def export(
    tx: Transaction, file: IO[bytes], keeper: Identity, roster: Roster, *, practice: bool = False
) -> Trailer:
    """Write the signed export. Without `practice`, practice entries keep only their links."""
    digest, previous, count = hashlib.sha256(), NO_PREVIOUS, 0

    def write(line: bytes) -> None:
        digest.update(line)
        file.write(line)

    header = Header(
        scoring_rule=SCORING_RULE,
        roster={name: key.hex() for name, key in sorted(roster.keys.items())},
        retired={key.hex(): name for key, name in roster.retired.items()},
    )
    write(header.encoded())
    async for row in export_rows.entries(tx):
        sealed, is_left_out = row["sealed"], bool(row["is_practice"]) and not practice
        content = Content(
            key=sealed[:32].hex(), signature=sealed[32:96].hex(), envelope=sealed[96:].decode()
        )
        line = EntryLine(
            seq=row["seq"],
            type=row["type"],
            previous=previous,
            content_sha256=sha256(sealed),
            signature=row["signature"].hex(),
            content=None if row["is_secret"] or is_left_out else content,
            is_practice=is_left_out,
        )
        write(line.encoded())
        previous, count = row["hash"], count + 1
        if row["stamp"]:
            reply = b64encode(row["stamp"]).decode()
            file.write(StampLine(stamp=reply, entry=row["seq"], hash=previous).encoded())
    if practice:
        async for off_record in _practice_lines(tx):
            write(off_record.encoded())
    at = now()
    trailer = Trailer(
        entries=count,
        head=previous,
        lines_sha256=digest.hexdigest(),
        brier=Briers(**(await tx.rows(BRIERS[SCORING_RULE]))[0]),
        marks=[Mark(**row) for row in await record.overdue_marks(tx, at)],
        exported_at=stamp(at),
    )
    trailer.signature = keeper.key.sign(trailer.signed).signature.hex()
    file.write(trailer.encoded())
    return trailer


async def export_csv(tx: Transaction, file: IO[str], *, practice: bool = False) -> int:
    """Write the record as CSV, without signatures, and return the number of entries."""
    writer, count = csv.DictWriter(file, _CSV_COLUMNS, extrasaction="ignore"), 0
    writer.writeheader()
    async for row in export_rows.entries(tx):
        if row["is_practice"] and not practice:
            continue
        cells = {name: row[name] for name in ("seq", "type", "subject", "hash")}
        lines = [{}] if row["is_secret"] else _cells(row, json.loads(row["sealed"][96:]))
        if row["type"] == "forecast" and (bet := await paper_bets.position_of(tx, lines[0]["id"])):
            # On one line only, so that a column's sum is the book's.
            its_line = next((e for e in lines if e["outcome"] == bet.outcome), lines[0])
            its_line.update(await _bet_cells(tx, bet))
        for more in lines:
            writer.writerow(
                {name: _escape_formula(value) for name, value in (more | cells).items()}
            )
        count += 1
    if practice:
        async for line in _practice_lines(tx):
            score = _honest_score(line.artifact) if line.practice == "reveal" else None
            about = {"type": line.practice, "subject": line.data_commit, "game_id": line.game_id}
            writer.writerow(about | {"chain": PRACTICE, "honest_score": score})
    return count


def _honest_score(reveal: str) -> Any:
    return json.loads(reveal)["headline"]["honestScore"]


def _cells(row: dict[str, Any], envelope: dict[str, Any]) -> list[dict[str, Any]]:
    """Return an entry's CSV lines. A forecast has one for each of its outcomes."""
    cells: dict[str, Any] = envelope["payload"]
    cells["time"] = stamp(datetime.fromtimestamp(envelope["sent_ms"] / 1000, UTC))
    if row["type"] == "forecast":
        forecast, happened = Forecast.model_validate(cells), json.loads(row["happened"])
        return [cells | each for each in _outcome_cells(forecast, happened)]
    if row["type"] == "resolution":
        cells["self_reported"] = envelope["sender"].startswith(OPERATOR)
    elif row["type"] == "reveal" and cells["artifact"]:
        cells["honest_score"] = _honest_score(cells["artifact"])
    return [cells]


def _outcome_cells(forecast: Forecast, results: dict[str, int]) -> Iterator[dict[str, Any]]:
    for outcome in forecast.outcomes:
        chances, happened = forecast.chances_of(outcome.name), results.get(outcome.name.casefold())
        yield {
            **chances,
            **outcome.model_dump(mode="json"),
            "outcome": outcome.name,
            "forecaster": forecast.forecaster.id,
            "model": " + ".join(forecast.forecaster.models),
            "final": chances[forecast.final],
            "note": forecast.submission and forecast.submission.note,
            "happened": happened,
            "counts": happened is not None,
        }


async def _bet_cells(tx: Transaction, bet: paper_bets.Position) -> dict[str, Any]:
    """Return a paper bet's cells, which are about the side bought and not the bull's outcome."""
    _, advice = await duels.verdict_of(tx, bet.duel_id)
    is_yes = advice and bet.backs and bet.outcome.casefold() == advice.yes.outcome.casefold()
    return {
        "bet_book": bet.book,
        "bet_on": side_name(bet.outcome, bet.backs),
        "bet_stake": bet.cost,
        "bet_payout": bet.payout,
        "bet_status": bet.status,
        "bet_profit": bet.worth - bet.cost,
        "bet_forecast": advice and float((advice.yes if is_yes else advice.no).probability),
        "bet_price": round(bet.cost / bet.payout, 4) if bet.payout else None,
    }


def _escape_formula(value: object) -> object:
    """Quote text that begins like a formula, which a spreadsheet would run."""
    if not isinstance(value, str):
        return value
    text = one_line(value)
    return f"'{text}" if text.startswith(("=", "+", "-", "@")) else text

"""Contracts that are, or may be, the same on two venues. Only the bookkeeper writes this table."""

import json
from collections import defaultdict
from collections.abc import Collection

from shared.markets.games import Game
from shared.markets.matches import Match
from shared.store.database import Transaction

_IDS = "(SELECT value FROM json_each(?1))"
_HAS_ONE_OF = f"market_id IN {_IDS} OR other_id IN {_IDS}"


async def of_markets(tx: Transaction, market_ids: Collection[str]) -> dict[str, list[Match]]:
    """Return each market's matches, with that market first in each."""
    ids, found = set(market_ids), defaultdict[str, list[Match]](list)
    query = f"SELECT body FROM matches WHERE {_HAS_ONE_OF} ORDER BY rowid"
    for row in await tx.rows(query, json.dumps([*ids])):
        match = Match.model_validate_json(row["body"])
        for each in (match, match.reversed()):
            if each.market.ref in ids:
                found[each.market.ref].append(each)
    return dict(found)


async def get(tx: Transaction, market_id: str, other_id: str) -> Match | None:
    found = (await of_markets(tx, [market_id])).get(market_id, [])
    return next((each for each in found if each.other.ref == other_id), None)


async def paired_with(tx: Transaction, market_ids: Collection[str]) -> list[str]:
    """Return the record's claims on any market that was paired with these, however doubtfully.

    Pairs are found for what is held, so to name any other in an entry would give a holding away.
    """
    query = f"SELECT market_id, other_id FROM matches WHERE {_HAS_ONE_OF}"
    rows = await tx.rows(query, json.dumps([*market_ids]))
    paired = {id for row in rows for id in row.values()} - {*market_ids}
    recorded = await tx.tuples(
        "SELECT DISTINCT claim FROM forecast_results"
        f" WHERE COALESCE(contract, market_id) IN {_IDS} ORDER BY claim",
        json.dumps([*paired]),
    )
    return [claim for (claim,) in recorded]


async def confirmed_pairs(tx: Transaction) -> list[tuple[str, str]]:
    """Return the ids of the pairs that the user has confirmed, each way round."""
    rows = await tx.tuples("SELECT market_id, other_id FROM matches WHERE state = 'confirmed'")
    return [*rows, *((other, one) for one, other in rows)]


async def same_sides(
    tx: Transaction, market_ids: Collection[str]
) -> dict[tuple[str, str], list[tuple[str, str]]]:
    """Return, by market id and outcome, the markets and outcomes that surely pay with it."""
    found = defaultdict[tuple[str, str], list[tuple[str, str]]](list)
    for id, matches in (await of_markets(tx, market_ids)).items():
        for match in matches:
            for ours, theirs in match.sides if match.is_sure else []:
                found[id, ours.name].append((match.other.ref, theirs.name))
    return dict(found)


async def games_of(tx: Transaction, market_ids: Collection[str]) -> list[Game]:
    """Return the games of those of these markets that are followed."""
    rows = await tx.rows(
        "SELECT json_extract(market, '$.game') AS game FROM followed_markets"
        f" WHERE market_id IN {_IDS} AND game IS NOT NULL",
        json.dumps([*market_ids]),
    )
    return [Game.model_validate_json(row["game"]) for row in rows]


async def save(tx: Transaction, match: Match) -> None:
    await remove(tx, match)
    ids = {"market_id": match.market.ref, "other_id": match.other.ref}
    await tx.insert("matches", **ids, state=match.state, body=match.model_dump_json())


async def remove(tx: Transaction, match: Match) -> None:
    await tx.rows(
        "DELETE FROM matches WHERE market_id IN (?1, ?2) AND other_id IN (?1, ?2)",
        *(match.market.ref, match.other.ref),
    )

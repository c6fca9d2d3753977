"""The links of the chain, and the tables that repeat its entries' figures."""

import hashlib
import json
from collections.abc import Iterator
from typing import Any

from mesh.identity import Identity
from shared.names import OPERATOR
from shared.protocol.record import Commit, Entry, Forecast, Resolution, Reveal
from shared.scoring.events import SAME_AS
from shared.scoring.topics import SCORING_RULE, topics_of

NO_PREVIOUS = "0" * 64

Insertion = tuple[str, dict[str, Any]]


def sha256(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()


def link(seq: int, previous: str, type: str, content_sha256: str) -> bytes:
    """Return the bytes that the bookkeeper signs. An entry's hash is their SHA-256."""
    return f"oddsmesh record entry\n{seq}\n{previous}\n{type}\n{content_sha256}".encode()


def game_of(entry: Entry) -> str | None:
    return f"{entry.chain} {entry.game_id}" if isinstance(entry, Commit | Reveal) else None


def chained(
    keeper: Identity, seq: int, previous: str, entry: Entry, sealed: bytes
) -> dict[str, Any]:
    """Sign an entry onto the chain, and return its row of the `record` table."""
    signed = link(seq, previous, entry.type, sha256(sealed))
    return {
        "seq": seq,
        "type": entry.type,
        "subject": entry.subject,
        "game": game_of(entry),
        "hash": sha256(signed),
        "signature": keeper.key.sign(signed).signature,
        "sealed": sealed,
    }


def projection(seq: int, entry: Entry, author: str, rule: int = SCORING_RULE) -> list[Insertion]:
    """Return the rows that repeat an entry's figures, with outcomes case-folded for SQL."""
    if isinstance(entry, Forecast):
        return [("forecasts", row) for row in _outcome_rows(seq, entry, rule)]
    if isinstance(entry, Resolution):
        figures = entry.model_dump(mode="json", exclude={"type", "payouts"})
        figures["winner"] = entry.winner and entry.winner.casefold()
        rows = [("resolutions", figures | {"seq": seq, "is_self_reported": author == OPERATOR})]
        for outcome, payout in entry.payouts.items():
            about = {"seq": seq, "outcome": outcome, "result": payout.result}
            rows.append(("payouts", about | payout.model_dump(mode="json")))
        return rows
    return []


def stored_topics(question: str, rule: int = SCORING_RULE) -> str:
    return ",".join(topics_of(question, rule))


def _links(forecast: Forecast) -> list[str]:
    """Return the topics that join a forecast to the same event on another venue."""
    of_game = forecast.game.topics if forecast.game else ()
    return [*of_game, *(SAME_AS + each for each in forecast.same_as)]


def _outcome_rows(seq: int, forecast: Forecast, rule: int) -> Iterator[dict[str, Any]]:
    same = {"id", "mode", "prompt_sha256", "market_id", "category", "made_at", "was_open"}
    about = forecast.model_dump(mode="json", include=same) | {
        "seq": seq,
        "lacked_research": forecast.lacked_research,
        "forecaster": forecast.forecaster.id,
        "play_money": not forecast.is_for_real_money,
        "event": forecast.event or forecast.market_id,
        "topics": ",".join([stored_topics(forecast.question, rule), *_links(forecast)]),
    }
    for outcome in forecast.outcomes:
        chances = forecast.chances_of(outcome.name)
        yield {
            **about,
            **outcome.model_dump(mode="json", exclude={"name"}),
            # This column is what keeps a row out of the scores and the wealth test.
            **({"untradable": "its duel had no research"} if forecast.lacked_research else {}),
            "outcome": outcome.name.casefold(),
            "final": chances[forecast.final],
            "named": json.dumps(chances),
        }

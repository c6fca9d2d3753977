"""The judge's score beside the price's, as the record grew."""

from typing import Any

from shared.llm.providers import BASELINE
from shared.store.database import Transaction

MOST_POINTS = 120


async def timeline(tx: Transaction) -> list[dict[str, Any]]:
    """Mean Brier scores so far, over the scoreboard's markets, in the order they were forecast."""
    return await tx.rows(
        """
        WITH firsts AS (
            SELECT MIN(seq) AS seq, made_at, judge - happened AS judge, price - happened AS price
            FROM scored_forecasts WHERE model != ?1 AND price IS NOT NULL AND NOT is_self_reported
            GROUP BY counts_as
        ), running AS (
            SELECT made_at, COUNT(*) OVER so_far AS n, AVG(judge * judge) OVER so_far AS judge,
                   AVG(price * price) OVER so_far AS price, (SELECT COUNT(*) FROM firsts) AS total
            FROM firsts WINDOW so_far AS (ORDER BY seq)
        )
        SELECT n, made_at, judge, price FROM running
        WHERE (total - n) % ((total + ?2 - 1) / ?2) = 0 ORDER BY n
        """,
        *(BASELINE, MOST_POINTS),
    )

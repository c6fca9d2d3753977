from shared.store.database import Database
from shared.store.forecast_rows import forecast_rows
from tests.support.record import Scribe


async def test_rows_are_paged_and_say_what_happened_and_whether_it_counts(tmp_path):
    with Scribe(tmp_path) as scribe:
        for market in ("won", "lost", "open", "void"):
            scribe.forecast(market, 0.8, question=f"¿{market}?")
        scribe.resolve("won", "Yes")
        scribe.resolve("lost", "No")
        scribe.resolve("void", None, result="void")
        scribe.forecast("won", 0.99, question="Too late?")
    async with Database.open(scribe.path) as database, database.reading() as tx:
        first = await forecast_rows(tx, 0, 3)
        last = await forecast_rows(tx, first.next_after, 3)
    assert last.next_after is None
    assert [
        (row.question, row.result, row.happened, row.counts)
        for row in first.forecasts + last.forecasts
    ] == [
        ("¿won?", "resolved", True, True),
        ("¿lost?", "resolved", False, True),
        ("¿open?", None, None, False),
        ("¿void?", "void", None, False),
        ("Too late?", "resolved", True, False),
    ]

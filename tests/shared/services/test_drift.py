"""Which shares of unreadable or declined markets count as a jump."""

from datetime import date, timedelta

import pytest

from shared.services.drift.jumps import jumps
from shared.store import drift
from shared.store.database import Database
from shared.store.drift import DriftCount
from shared.store.schema import migrate

TODAY = date(2026, 10, 23)


def count(days_ago, failed, formula="", read=100):
    day, reason = TODAY - timedelta(days=days_ago), "Why." if failed else None
    return DriftCount(
        day=day, venue="kalshi", formula=formula, read=read, failed=failed, reason=reason
    )


@pytest.mark.parametrize(
    ("formula", "failed_each_day", "is_jump"),
    [
        ("", [0, 1, 0, 6], True),
        ("", [5], True),
        ("", [20, 21, 22, 24], False),
        ("", [0, 90, 0], False),
        ("", [0, 0, 0, 90, 90], True),
        ("temperature", [2, 100], True),
        ("crypto", [50, 60, 55, 70], False),
        ("crypto", [100], False),
    ],
)
def test_the_latest_day_is_set_against_the_usual(formula, failed_each_day, is_jump):
    days = [count(ago, failed, formula) for ago, failed in enumerate(failed_each_day[::-1])]
    assert len([*jumps(days[::-1], TODAY)]) == is_jump


def test_a_few_markets_or_an_old_listing_make_no_jump():
    assert [*jumps([count(0, 4, read=4)], TODAY), *jumps([count(1, 100)], TODAY)] == []


async def test_a_days_listings_add_up_and_old_days_are_dropped(tmp_path):
    migrate(path := tmp_path / "data.db")
    async with Database.open(path) as database, database.writing() as tx:
        await drift.add(tx, [count(61, 1), count(1, 0, read=0), count(0, 30), count(0, 0)])
        assert await drift.history(tx) == [count(0, 30, read=200)]

"""What a person reads of counts, jobs, watches and the digest."""

from datetime import UTC, datetime, timedelta
from types import SimpleNamespace

import pytest
from rich.console import Console

from mesh.text import counted
from scripts.views.jobs import show_jobs, show_watchlist
from scripts.views.terminal import say
from shared.protocol.jobs import ScanFilters


@pytest.mark.parametrize(
    ("count", "said"), [(0, "0 entries"), (1, "1 entry"), (1200, "1,200 entries")]
)
def test_a_count_agrees_with_its_noun(count, said):
    assert counted(count, "entry", "entries") == said
    assert counted(count, "day") == said.split()[0] + (" day" if count == 1 else " days")


@pytest.mark.parametrize(("is_terminal", "lines"), [(True, 2), (False, 1)])
def test_a_long_error_is_wrapped_for_a_person_and_whole_for_a_log(capsys, is_terminal, lines):
    say("It failed. " * 10, console=Console(stderr=True, force_terminal=is_terminal, width=80))
    assert len(capsys.readouterr().err.splitlines()) == lines


def test_the_list_of_jobs_shortens_only_an_id_that_is_no_word(capsys):
    common = {"asked_at": datetime(2027, 1, 2, tzinfo=UTC), "status": "running", "total": None}
    show_jobs(
        [
            SimpleNamespace(job_id=job_id, kind=kind, about="kalshi", **common)
            for job_id, kind in (("autopilot", "autopilot"), ("3f2a91c0" * 4, "scan"))
        ]
    )
    rows = capsys.readouterr().out.splitlines()
    assert [row.split()[0] for row in rows] == ["Id", "autopilot", "3f2a91c0"]


def test_a_watch_that_has_not_been_checked_says_so(capsys):
    watch = SimpleNamespace(question="Rain?", market_id="polymarket:1", outcome="Yes", price=None)
    vars(watch).update(trouble=None, advice=None, every_s=43_200, move=0.05)
    show_watchlist(SimpleNamespace(watches=[watch], alerts=[]))
    assert capsys.readouterr().out.splitlines()[1:3] == [
        "  No verdict yet.",
        "  Watching Yes, with no price yet; debated every 12 h, or after a move of 5 points",
    ]


@pytest.mark.parametrize(("hours", "said"), [(2, "2 h"), (24, "24 h"), (168, "7 days")])
def test_a_short_wait_is_given_in_hours(hours, said):
    filters = ScanFilters(venues=["kalshi"], closes_within=timedelta(hours=hours))
    assert filters.describe() == f"kalshi; closing within {said}"

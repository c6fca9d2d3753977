import pytest


@pytest.fixture(scope="module")
def year():
    for needed in ("mcp", "playwright"):
        pytest.importorskip(needed, reason="the benchmark needs the `ci` group")
    from benchmarks.year import calls, registries

    return calls, registries


def test_all_that_a_user_can_call_is_timed_or_excused(year):
    calls, registries = year
    assert registries.faults(calls.CALLS, calls.EXCUSED) == []


def test_a_call_that_is_left_out_or_has_gone_is_named(year):
    calls, registries = year
    kept = [each for each in calls.CALLS if "league" not in each.text]
    assert registries.faults([*kept, calls.Route("GET /api/gone")], calls.EXCUSED) == [
        "command mesh league is neither timed nor excused",
        "route GET /api/league is neither timed nor excused",
        "client league is neither timed nor excused",
        "tool get_league is neither timed nor excused",
        "route GET /api/gone no longer exists",
    ]

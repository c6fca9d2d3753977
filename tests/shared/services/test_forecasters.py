import pytest

from mesh.errors import MeshError
from shared.config.settings import Settings
from shared.services.jobs.autopilot.forecasters import forecaster_from
from shared.services.jobs.autopilot.order import AutopilotOrder

SETTINGS = {"mesh_model": "local:a", "local_base_url": "http://127.0.0.1:1"}


def league(*written, earlier=None, **options):
    if written:
        options["forecasters"] = [*map(forecaster_from, written)]
    return AutopilotOrder(**options).spec(Settings(**SETTINGS), None, earlier)


def names(spec):
    return [each.id for each in spec.forecasters]


def test_forecasters_are_written_plainly_and_run_cheapest_first():
    assert names(league("Deep, local:b", "judge=local:c", "quick")) == [
        "local:a",
        "local:a + local:c (standard)",
        "local:b (deep)",
    ]


def test_the_orders_own_options_fill_in_what_a_forecaster_leaves_out():
    found = league("local:b", "standard", depth="quick", judge_model="local:j")
    assert names(found) == ["local:b", "local:a + local:j (standard)"]


def test_a_league_lasts_until_one_model_is_asked_for():
    earlier = league("local:a", "local:b")
    assert names(league(earlier=earlier, category="sport")) == names(earlier)
    assert names(league(earlier=earlier, model="local:c")) == ["local:c (standard)"]


@pytest.mark.parametrize(
    ("written", "complaint"),
    [
        ([" , "], "a model, a depth or both"),
        (["local:a,local:b"], "names its model twice"),
        (["umpire=local:a"], "a role is one of bull"),
        (["judge="], "is invalid"),
        (["baseline", "quick"], "needs a model"),
        (["standard", "local:a"], "both local:a"),
    ],
)
def test_a_league_that_cannot_run_says_why(written, complaint):
    with pytest.raises(MeshError, match=complaint):
        league(*written)

import pytest

from mesh.errors import MeshError
from shared.config.settings import Settings
from shared.duel.forecaster import Forecaster
from shared.duel.lineup import BASELINE_LINEUP
from shared.duel.options import DuelOptions


@pytest.mark.parametrize(
    ("settings", "asked", "sent", "pinned"),
    [
        ({}, {}, None, "standard"),
        ({"mesh_depth": "DEEP"}, {}, "deep", "deep"),
        ({"mesh_research": "off"}, {}, "quick", "quick"),
        ({"mesh_research": "off", "mesh_depth": "deep"}, {}, "quick", "quick"),
        ({"mesh_research": "off"}, {"depth": "standard"}, "standard", "standard"),
        ({"mesh_depth": "quick"}, {"third_judge_model": "openai"}, "deep", "deep"),
    ],
)
def test_a_flag_beats_the_settings_and_silence_leaves_the_depth_to_the_mesh(
    settings, asked, sent, pinned
):
    settings = Settings(mesh_model="local:a", **settings)
    setup = DuelOptions(**asked).settled(settings)
    assert (setup.depth, setup.pinned(settings).depth) == (sent, pinned)


@pytest.mark.parametrize(
    ("asked", "judges", "forecaster"),
    [
        ({"depth": "quick"}, "a", "local:a"),
        ({"depth": "standard"}, "a", "local:a (standard)"),
        ({"depth": "deep"}, "aba", "local:a + local:b (deep)"),
        ({"depth": "deep", "model": "local:c"}, "ccc", "local:c (deep)"),
        ({"third_judge_model": "local:c"}, "abc", "local:a + local:b + local:c (deep)"),
    ],
)
def test_only_a_deep_duel_seats_further_judges(asked, judges, forecaster):
    settings = Settings(mesh_model="local:a", mesh_second_judge_model="local:b")
    setup = DuelOptions(**asked).settled(settings)
    assert setup.lineup.judges(setup.depth) == [f"local:{name}" for name in judges]
    assert Forecaster.of(setup.lineup, setup.depth).id == forecaster


def test_a_judge_with_no_seat_is_refused():
    with pytest.raises(MeshError, match="A quick duel has one judge"):
        DuelOptions(depth="quick", second_judge_model="openai").settled(Settings())


def test_the_baseline_is_one_forecaster_with_one_judge():
    setup = DuelOptions(model="baseline", depth="deep").settled(Settings())
    assert setup.lineup == BASELINE_LINEUP
    assert setup.lineup.judges("deep") == ["baseline"]
    assert Forecaster.of(setup.lineup, "deep").id == "baseline"

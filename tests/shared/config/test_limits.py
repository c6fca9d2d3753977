from shared.collider.settings import PlannerSettings
from shared.config.limits import BOOK_CEILINGS, LIMITS, PLANNER_CEILINGS, PLANNER_FLOORS
from shared.config.settings import Settings


def test_each_limit_names_a_real_setting_or_field():
    assert {f"mesh_{name}" for name in BOOK_CEILINGS} <= LIMITS.keys()
    assert {name for name in Settings.model_fields if name.endswith("_margin")} <= LIMITS.keys()
    assert LIMITS.keys() <= Settings.model_fields.keys()
    assert {*PLANNER_CEILINGS, *PLANNER_FLOORS} <= PlannerSettings.model_fields.keys()
    for limit in (each for each in LIMITS.values() if each.planner_field):
        assert limit.planner_field in (
            PLANNER_FLOORS if limit.stricter == "higher" else PLANNER_CEILINGS
        )

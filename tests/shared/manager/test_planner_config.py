from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from mesh.errors import BAD_REQUEST, MeshError
from shared.collider.control import Control
from shared.collider.overlays import Overlay
from shared.collider.patch import SettingsPatch, patched
from shared.collider.settings import PlannerSettings
from shared.collider.units import CLC, USDC
from shared.manager.planner_config import PlannerConfig
from shared.manager.raised_limits import loosened
from shared.protocol.manager import Change

DEFAULTS = PlannerSettings()
LIMITS = ["stopLossUsd", "maxThrowUsd", "maxSingleThrowUsd", "maxGameExposureUsd"]


def having(**settings):
    return PlannerSettings.model_validate(settings)


@pytest.mark.parametrize(
    ("stored", "given", "merged"),
    [
        ({"profitMaxing": 0.5}, {"ladderMaxing": 40}, [50, 40]),
        ({"profitMaxing": 50}, {"ladderMaxing": 0.4}, [50, 40]),
        ({"profitMaxing": 50, "ladderMaxing": 9}, {"ladderMaxing": None}, [50, None]),
    ],
)
def test_goal_weights_merge_on_one_scale(stored, given, merged):
    weights = patched(having(goalWeights=stored), SettingsPatch(goalWeights=given))["goalWeights"]
    assert list(weights.values())[:2] == merged


@pytest.mark.parametrize(
    ("old", "new", "flagged"),
    [
        ({}, {"stopLossUsd": None}, ["stopLossUsd"]),
        ({"targetProfitUsd": None}, {"targetProfitUsd": 5}, []),
        ({}, {"minMillisBetweenLiveThrows": 0}, ["minMillisBetweenLiveThrows"]),
        ({}, {"doctrinePack": "nutjob"}, ["riskMode"]),
        ({}, {"allowedAssets": [], "asset": CLC}, ["allowedAssets"]),
        (
            {"reserveBalanceBase": 5},
            {"reserveBalanceBase": 5, "asset": CLC},
            ["reserveBalanceBase"],
        ),
        ({"blockedAssets": [USDC]}, {}, ["blockedAssets"]),
    ],
)
def test_a_loosened_limit_is_flagged(old, new, flagged):
    assert loosened(having(**old), having(**new)) == flagged


@pytest.mark.parametrize("patch", [{"maxThrowUsd": 1.5}, {"minThrowUsd": 13}])
def test_a_largest_throw_below_the_smallest_is_refused(patch):
    with pytest.raises(MeshError, match=r"largest throw, \$1.*below the smallest"):
        patched(DEFAULTS, SettingsPatch.model_validate(patch))
    assert patched(having(**patch), SettingsPatch(stopLossUsd=50)) == {"stopLossUsd": 50}


@pytest.mark.parametrize(
    "patch",
    [
        *({limit: 1.99} for limit in LIMITS),
        *({limit: 0, "minThrowUsd": 0} for limit in LIMITS),
        *({cap: 0} for cap in ("maxThrowsPerGame", "maxThrowsPerSession")),
        *({target: 0} for target in ("targetProfitUsd", "targetBalanceUsd")),
        {"minThrowUsd": 13, "maxThrowUsd": 20},
        {"blockedAssets": [USDC]},
        {"customStrategy": "peanut_safe_flo"},
    ],
)
def test_what_stops_all_play_or_names_no_strategy_is_refused_unless_it_was_stored(patch):
    with pytest.raises(MeshError) as refusal:
        patched(DEFAULTS, SettingsPatch.model_validate(patch))
    assert refusal.value.code == BAD_REQUEST
    again = SettingsPatch.model_validate(patch | {"pollMs": 500})
    assert patched(having(**patch), again)["pollMs"] == 500


@pytest.mark.parametrize(
    "overlay",
    [{"preferredHoleTypes": [99]}, {"blockedHoleTypes": [99]}, {"holeTypeScoreDeltas": {"99": 1}}],
)
def test_an_overlay_may_name_only_known_holes_unless_it_was_stored(overlay):
    stored = PlannerConfig("c", DEFAULTS, Control(), Overlay.model_validate(overlay), None)
    change = Change(kind="overlay", payload=overlay | {"id": "new"})
    with pytest.raises(MeshError, match=r"hole type 99.*3 \(WIN\)"):
        stored.difference(change)
    assert stored.difference(Change(kind="overlay", payload=None))[1] == {"overlay": None}
    assert replace(stored, hole_names={99: "ODD"}).difference(change)[1]["overlay"]["id"] == "new"


@pytest.mark.parametrize("pause", ["stop", "auto_pause_stop_loss"])
def test_a_finished_window_says_so_and_ends_during_a_pause_without_starting_play(pause):
    finished = Control().opening("full_clean", 1, 7, True).after_throw()
    assert "all made" in finished.last_message
    paused = finished.after(pause, "")
    ended = paused.after("end_window", "")
    assert (ended.window, ended.exclusive, ended.state) == (None, False, "paused")
    assert ended.is_session_over == paused.is_session_over


def test_steering_names_an_asset_by_its_symbol():
    assert Overlay(assetScoreDeltas={" usdc": 1, "CLC": 2}).asset_score_deltas == {USDC: 1, CLC: 2}


@pytest.mark.parametrize("pause", ["stop", "auto_pause_stop_loss"])
@pytest.mark.parametrize("is_finished", [False, True])
def test_a_window_outlasts_a_pause_and_ends_at_a_start_during_play(pause, is_finished):
    control = Control().opening("full_clean", 1 if is_finished else 20, 7, True).after_throw()
    resumed = control.after(pause, "").after("start", "")
    kept = {"window", "exclusive", "mode", "throws_target", "state"}
    assert resumed.model_dump(include=kept) == control.model_dump(include=kept)
    assert resumed.after("start", "").model_dump(include=kept) == Control().model_dump(include=kept)


@given(st.dictionaries(st.sampled_from(LIMITS), st.none() | st.decimals(1, 10**6, places=2)))
def test_a_change_flags_each_raised_cap_and_its_before_undoes_it(patch):
    levers = PlannerConfig(
        "c", having(stopLossUsd=None, minThrowUsd=0, maxThrowUsd=3), Control(), None, None
    )
    before, after = levers.difference(Change(kind="settings_patch", payload=patch))
    changed = levers.having("settings_patch", after)
    raised = {key for key in after if before[key] is not None and after[key] > before[key]}
    assert set(loosened(levers.settings, changed.settings)) == raised
    assert changed.having("settings_patch", before) == levers
    change = Change(kind="settings_patch", payload=patch)
    assert (changed.revision(change) == levers.revision(change)) == (not after)


@pytest.mark.parametrize(
    ("first", "second", "is_stale"),
    [
        ({"stopLossUsd": 50}, {"maxThrowsPerGame": 3}, False),
        ({"humanLearning": {"enabled": False}}, {"humanLearning": {"maxSeedsPerCycle": 3}}, False),
        ({"goalWeights": {"profitMaxing": 40}}, {"goalWeights": {"ladderMaxing": 9}}, False),
        ({"stopLossUsd": 50}, {"stopLossUsd": 70, "maxThrowsPerGame": 3}, True),
        # The second would now loosen the risk mode, of which its card gave no warning.
        ({"riskMode": None}, {"doctrinePack": "tough_nut"}, True),
    ],
)
def test_a_proposal_goes_stale_only_if_it_would_now_do_something_else(first, second, is_stale):
    levers = PlannerConfig("c", having(riskMode="defensive"), Control(), None, None)
    applied, waiting = (Change(kind="settings_patch", payload=each) for each in (first, second))
    later = levers.having("settings_patch", levers.difference(applied)[1])
    assert (later.revision(waiting) != levers.revision(waiting)) == is_stale

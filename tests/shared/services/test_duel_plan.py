"""The order in which a duel's steps fall due, with no mesh."""

from dataclasses import replace
from types import SimpleNamespace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from shared.duel import depths
from shared.duel.lineup import BASELINE_LINEUP, Lineup
from shared.duel.terms import is_final
from shared.services.duels.plan import Plan
from shared.specialists.declaration import Declaration, built_in

MODELS = Lineup(bull="local:a", bear="local:a", judge="local:a")
SPECIALISTS = {name: each.declaration for name, each in built_in().items()}


def plan_of(depth, turns=4, lineup=MODELS, venue="question", **own):
    return Plan.new(depth, lineup, turns, venue, SPECIALISTS | own)


def waves(plan):
    """What is asked together, up to and including the verdict."""
    asked = []
    while True:
        names = [task.name for task in plan.due]
        asked.append(" ".join(names))
        if "verdict" in names:
            return asked
        done = {"status": "done"}
        notes = [n.model_copy(update=done) if f"note-{n.step}" in names else n for n in plan.notes]
        spoken = [SimpleNamespace(round=int(name)) for name in names if name.isdigit()]
        plan = replace(plan, notes=notes, spoken=[*plan.spoken, *spoken])


@given(st.integers(2, 100))
def test_any_number_of_turns_is_played_in_pairs_with_one_final_turn_a_side(turns):
    rounds = list(range(turns))
    pairs = [" ".join(map(str, rounds[n : n + 2])) for n in rounds[::2]]
    assert waves(plan_of("quick", turns)) == [*pairs, "verdict"]
    assert [round for round in rounds if is_final(round, turns)] == rounds[-2:]


def test_a_deep_duel_asks_its_own_and_the_users_specialists_in_order():
    early, late = (Declaration(title="T", fires=at) for at in ("before_debate", "before_verdict"))
    assert waves(plan_of("deep", early=early, late=late)) == [
        "note-researcher note-quant note-calendar note-early",
        "0 1 note-second_search",
        "2 3",
        "note-factcheck note-late",
        "verdict verdict-2 verdict-3",
    ]


@pytest.mark.parametrize(
    ("terms", "steps"),
    [
        ({"venue": "example", "turns": 2}, "openings verdict review"),
        ({"venue": "backtest"}, "quant calendar openings rebuttals factcheck verdict review"),
        ({"venue": "example", "lineup": BASELINE_LINEUP}, "openings rebuttals verdict"),
    ],
)
def test_a_step_that_does_not_apply_is_left_out(terms, steps):
    assert [step.name for step in plan_of("deep", **terms).report()] == steps.split()


def test_the_follow_up_runs_beside_the_openings():
    assert waves(plan_of("standard"))[1:3] == ["0 1 note-second_search", "2 3"]


def test_a_stored_duel_keeps_a_step_that_its_depth_has_since_lost(monkeypatch):
    with monkeypatch.context() as earlier:
        earlier.setitem(depths.DEPTHS, "standard", [[depths.OPENINGS], [depths.FACT_CHECK]])
        stored = plan_of("standard")
    assert "note-factcheck" not in waves(plan_of("standard"))
    assert waves(stored)[-2:] == ["note-factcheck", "verdict"]

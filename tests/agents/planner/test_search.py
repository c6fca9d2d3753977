import math
import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import pytest

from agents.planner.choosing.choice import choose
from agents.planner.choosing.ranking import RISKS, Ranker
from agents.planner.search import simulator
from agents.planner.search.candidate import Candidate, Contender
from agents.planner.search.simulator import Valuer
from agents.planner.search.workers import Workers
from shared.clock import now
from shared.collider.board import Wager
from shared.collider.engines import Landings, load_engine
from shared.collider.overlays import Overlay
from shared.collider.settings import PlannerSettings
from shared.collider.throws import Controls
from shared.collider.units import CLC, E8, USDC
from tests.support.collider import EACH_ENGINE, ME, PRICES, crowded

WAGERS = [Wager(ME, USDC, usd * 10**6, usd * E8) for usd in (2, 12)]
BOARD = crowded()


def search(
    board=BOARD, wasm=None, workers=1, candidates=60, seconds=math.inf, seeds=(), seed=1, **settings
):
    profile = PlannerSettings(**settings).profile
    budget = RISKS[profile.effective.risk_mode].budget(candidates, seconds)
    with ThreadPoolExecutor(workers) as pool:
        ranker, valuer = Ranker(board, profile, now()), Valuer(ME, PRICES, [CLC])
        return choose(Workers(wasm, pool, workers), ranker, valuer, WAGERS, seeds, budget, seed)


def order(finalists, overlay=None, recent=(), **settings):
    ranker = Ranker(BOARD, PlannerSettings(**settings).profile, now(), overlay, recent)
    return ranker.rank(finalists)


@pytest.fixture(scope="module")
def finalists():
    return search(candidates=1200).searched.finalists


@EACH_ENGINE
def test_a_seed_fixes_the_choice_whatever_the_number_of_workers(wasm):
    one, three = search(wasm=wasm), search(wasm=wasm, workers=3)
    assert [each.figures() for each in one.ranked] == [each.figures() for each in three.ranked]
    assert one.chosen.base_prediction.hole_type == 3
    assert (one.searched.examined, one.searched.stopped_by) == (60, "complete")
    assert 80 < one.searched.simulations <= 90


def test_another_seed_tries_other_throws_in_every_direction(monkeypatch):
    launches, run_batch = [], simulator.run_batch
    monkeypatch.setattr(
        simulator, "run_batch", lambda *job: launches.extend(job[3]) or run_batch(*job)
    )
    assert search(candidates=400, seed=2).chosen.candidate != search().chosen.candidate
    assert len({(launch.vx > 0, launch.vy > 0) for launch in launches}) == 4


def test_the_deadline_stops_simulation_itself(monkeypatch):
    clock = iter(range(10**9))
    monkeypatch.setattr(time, "time", lambda: next(clock))
    searched = search(candidates=5000, seconds=300).searched
    assert searched.stopped_by == "search_budget_stop"
    assert 50 < searched.simulations < 300
    assert len({len(each.trials) for each in searched.finalists}) == 1


def test_it_passes_when_no_throw_can_gain():
    board = replace(BOARD, rules=dict.fromkeys(BOARD.rules, BOARD.rules[5]))
    choice = search(
        replace(board, game=board.game.model_copy(update={"no_winner_policy": "MostPlayed"}))
    )
    assert choice.ranked
    assert choice.chosen is None


def test_gain_is_measured_against_what_it_would_win_anyway():
    first = search().chosen.candidate
    again = search(BOARD.plus(first.wager, first.controls.launch(BOARD.physics))).ranked[0]
    assert again.base_prediction.pnl_usd - again.base_score.weighted_total / 1000 > 5


def test_seeds_are_simulated_first_and_a_managers_reaches_the_final():
    hopeless = Candidate(Controls(50, 50, -90, 0, 0), WAGERS[0], "manager")
    assert [each.candidate for each in search(candidates=1, seeds=[hopeless]).ranked] == [hopeless]
    ranked = search(seeds=[hopeless]).ranked
    assert ranked[-1].candidate == hopeless
    assert len({each.base_prediction.scenario_count for each in ranked}) == 1


def test_a_shortcut_that_lies_about_the_chosen_throw_is_caught(monkeypatch):
    engine, distrusted = load_engine(None), []
    honest = engine.vary

    def flattering(board, index, launches):
        for outcome in honest(board, index, launches):
            late = outcome._replace(end_frames=tuple(frame + 1 for frame in outcome.end_frames))
            yield outcome if distrusted else late

    monkeypatch.setattr(engine, "vary", flattering)
    monkeypatch.setattr(engine, "distrust_shortcuts", distrusted.append)
    assert search().chosen
    assert distrusted == [BOARD]


def test_an_engine_fault_costs_only_its_candidate(monkeypatch):
    engine = load_engine(None)
    honest = engine.vary

    def faulty(board, index, launches):
        for launch, outcome in zip(launches, honest(board, index, launches), strict=True):
            yield None if launch.spin > 10 else outcome

    monkeypatch.setattr(engine, "vary", faulty)
    choice = search()
    assert (choice.searched.faults > 0, choice.searched.examined, bool(choice.chosen)) == (
        True,
        60,
        True,
    )


def test_an_overlay_reorders_and_leaves_the_base_figures_alone(finalists):
    plain = [each for each in order(finalists) if each.is_worthwhile]
    favoured = order(finalists, Overlay(candidate_score_deltas={plain[-1].candidate.hash: 1e6}))[0]
    assert favoured.candidate == plain[-1].candidate
    assert (favoured.base_score, favoured.base_prediction) == (
        plain[-1].base_score,
        plain[-1].base_prediction,
    )


def test_no_delta_makes_a_losing_throw_worth_making():
    hopeless = Candidate(Controls(225, 250, 90, 100, 0), WAGERS[1], "manager")
    found = search(seeds=[hopeless]).searched.finalists
    ranked = order(found, Overlay(candidate_source_score_deltas={"manager": 1e9}))
    assert (ranked[-1].candidate, ranked[-1].is_worthwhile) == (hopeless, False)
    assert ranked[-1].adjusted_score.final > ranked[0].adjusted_score.final


def variant(contender, x, **changes):
    """The same finalist from another place, with its first trial changed."""
    candidate = replace(contender.candidate, controls=contender.candidate.controls._replace(x=x))
    return Contender(candidate, [replace(contender.trials[0], **changes), *contender.trials[1:]])


@pytest.mark.parametrize("goal", ["ladderMaxing", "selfAwarenessMaxing", "discoveryMapping"])
def test_a_goal_can_outweigh_a_little_profit(finalists, goal):
    best = order(finalists)[0].contender
    trial, recent = best.trials[0], []
    holes, frames = trial.outcome
    if goal == "ladderMaxing":  # Too slow to be a slammer.
        outcome = Landings(holes, (*frames[:-1], frames[-1] + 60))
    elif goal == "selfAwarenessMaxing":  # Less sure of its hole.
        outcome = Landings((*holes[:-1], 1), frames)
    else:  # Where it threw last time.
        outcome, recent = trial.outcome, [best.candidate.controls._replace(x=60)]
    richer = variant(best, 60, gain_e8=trial.gain_e8 + E8 // 10, outcome=outcome)

    def leader(profit):
        weights = dict.fromkeys(("ladderMaxing", "selfAwarenessMaxing", "discoveryMapping"), 0)
        weights |= {"profitMaxing": profit, goal: 100 - profit}
        return order([best, richer], recent=recent, goalWeights=weights)[0].contender

    assert (leader(100), leader(40)) == (richer, best)


@pytest.mark.parametrize("pack", ["tough_nut", "nutjob", "peanut", "prof_deez_nutz"])
def test_a_packs_strategy_moves_the_adjusted_score_only(finalists, pack):
    ranked = order(finalists, doctrinePack=pack, riskMode="balanced")
    for each in ranked:
        moved = each.adjusted_score.final - each.base_score.final - each.goal_delta
        assert moved == pytest.approx(each.strategy_delta) != 0
    assert {e.base_score.final for e in ranked} == {e.base_score.final for e in order(finalists)}
    renamed = order(finalists, doctrinePack=pack, customStrategy="my_own_idea")
    assert {each.strategy_delta for each in renamed} == {0}


def test_risk_mode_sets_the_scenarios_the_downside_and_the_least_edge(finalists):
    counts = [search(riskMode=mode).ranked[0].base_prediction.scenario_count for mode in RISKS]
    assert counts[0] > counts[1] > counts[2]
    best = order(finalists)[0].contender
    risky = variant(best, 60, gain_e8=-E8)
    penalties = [order([risky], riskMode=mode)[0].base_score.fragility_penalty for mode in RISKS]
    assert penalties[0] > penalties[1] > penalties[2] == 0
    slim = Contender(
        best.candidate, [replace(best.trials[0], gain_e8=best.candidate.wager.value_e8 // 20)]
    )
    assert [order([slim], riskMode=mode)[0].is_worthwhile for mode in RISKS] == [False, True, True]


def test_winning_a_kept_asset_counts_for_more(finalists):
    best = order(finalists)[0]
    indifferent = replace(
        best.contender, trials=[replace(t, kept_e8=0) for t in best.contender.trials]
    )
    assert best.goal_delta > order([indifferent])[0].goal_delta

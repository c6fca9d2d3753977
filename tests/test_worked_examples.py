"""The manual's worked figures are what the code gives, and so are the examples worked here."""

import math
from decimal import Decimal
from pathlib import Path
from statistics import fmean

import pytest

from shared.collider.performance import LAYERS, baseline
from shared.collider.reveal import CommittedThrow, build_reveal
from shared.config.settings import Settings
from shared.duel.advice import VerdictAnswer
from shared.duel.assessment import Margins, assess
from shared.duel.model_answers import Ruling
from shared.duel.terms import Choice, frame
from shared.markets.market import Market, Outcome
from shared.scoring import wealth
from shared.scoring.events import Call
from shared.scoring.metrics import calibration, difference, score
from shared.scoring.trust import Bar, Trust, in_dollars
from shared.scoring.trust_fit import fit_trust

DOCS = Path(__file__).parents[1] / "docs"
WIN, LOSE = 3, 1


def says(page, *phrases):
    text = " ".join((DOCS / page).read_text("utf-8").split())
    assert [phrase for phrase in phrases if phrase not in text] == []


def row(*cells):
    return f"| {' | '.join(cells)} |"


def trust_after(*results):
    """Of a forecaster that says 60% whenever the price is 40% and a share costs 42 cents."""
    calls = [
        Call(f"c{n}", f"e{n}", (), n, n + 1, 0.6, 0.4, 0.42, 0.62, n + 1, result, 1 - result)
        for n, result in enumerate(results)
    ]
    return fit_trust(calls, Bar(), now=len(results))


def test_brier_log_and_calibration():
    right, wrong = score([0.7], [1]), score([0.7], [0])
    says("record.md", f"70% scores {right.brier:.2f} if it happens, and {wrong.brier:.2f} if not")
    assert (right.log, score([0], [1]).log) == pytest.approx((-math.log(0.7), -math.log(0.001)))
    gap = difference([0.7, 0.2, 0.6], [0.6, 0.3, 0.5], [1, 0, 0], [0, 1, 2])
    assert (gap.mean, gap.interval_95) == (pytest.approx((0.49 - 0.5) / 3), None)
    (band,) = calibration([0.72, 0.74, 0.75, 0.76, 0.78], [1, 1, 1, 0, 0])
    assert (band.forecast, band.happened) == pytest.approx((0.75, 0.6))


def test_the_wealth_test(monkeypatch):
    won, lost = trust_after(1).wealth, trust_after(0).wealth
    says("proof.md", f"${won:.3f} if Yes wins, and ${lost:.3f} if No")
    for weight in wealth.WEIGHTS[:, None]:
        monkeypatch.setattr(wealth, "WEIGHTS", weight)
        kelly_share = max(0, (Trust(weight=weight[0]).blend(0.4, 0.6) - 0.42) / (1 - 0.42))
        assert 1 - trust_after(0).wealth == pytest.approx(kelly_share)


def test_the_weight_and_the_stake():
    trust = trust_after(*[1, 0] * 200)
    margins = Margins.of(Settings(), Settings().mesh_bankroll_usd)

    def advice(cents, trust):
        yes = Outcome(name="Yes", price="0.4", cost_to_back=cents / 100, cost_to_oppose="0.62")
        outcomes = [yes, Outcome(name="No", price="0.6")]
        market = Market(venue="file", id="m", question="Q?", outcomes=outcomes)
        ruling = Ruling(reasoning="Because.", winner="bull", confidence=0.5, probability=0.6)
        return assess(ruling, frame(market, Choice()), market, margins, trust)

    assert trust.is_proven
    for cents in map(Decimal, (42, 44, 46)):
        found = advice(cents, trust)
        edge = found.lead(found.yes)
        figures = f"{100 * edge:.1f}", VerdictAnswer.of(found).action, f"${found.stake_usd:.2f}"
        says("proof.md", row(f"{cents} cents", *figures))
    says(
        "proof.md",
        f"has become {in_dollars(trust.wealth)},",
        f"each must turn $1 into ${Bar().among(2).wealth}.",
        f"makes it {trust.weight:.2f} of the way",
        f"taken as {advice(Decimal(42), trust).yes.fair_probability:.1%}.",
    )
    assert advice(Decimal(42), Trust()).stake_usd == 0


def ball(throw_id, chances, returned, frame):
    likeliest = max(chances, key=chances.get)
    return {
        "subjectKey": throw_id,
        "actualThrowId": throw_id,
        "source": "existing",
        "user": throw_id,
        "enterFrame": 100,
        "sharpness": {},
        "submissionValueUsd": 5,
        "outcome": {
            "modeHoleType": likeliest,
            "probabilityOfMode": chances[likeliest],
            "holeTypeProbabilities": {str(hole): chance for hole, chance in chances.items()},
            "orderedHoleTypes": list(chances),
        },
        "value": {"expectedReturnedUsd": returned, "expectedPnlUsd": returned - 5},
        "temporal": {"expectedEndFrame": frame},
    }


def test_the_honest_performance_score():
    """Two $5 balls enter at frame 100, and the game ends at 250.

    The rival's is sure to lose at frame 150, with $1.50 expected back, and returns nothing. Ours is
    70% to win at frame 200, with $8.50 expected back, and wins $10 at frame 250.
    """
    snapshot = {
        "referenceFrame": 100,
        "throws": [ball("rival", {LOSE: 1}, 1.5, 150), ball("us", {WIN: 0.7, LOSE: 0.3}, 8.5, 200)],
        "users": [{"user": "us", "expectedPnlUsd": 3.5}],
        "game": {
            "expectedFinalFrame": 200,
            "expectedReturnedUsdSum": 10,
            "expectedStakeUsdSum": 10,
        },
    }
    ids = dict.fromkeys(("sessionId", "decisionId", "gameId", "createdAt"), "1")
    commit = ids | {"botUser": "us", "coverage": {}, "snapshots": [snapshot]}
    ends = [
        {"throwId": who, "user": who, "holeType": hole, "endFrame": frame}
        | {"stakeUsd": 5, "returnedUsd": usd, "pnlUsd": usd - 5}
        for who, hole, frame, usd in [("rival", LOSE, 150, 0), ("us", WIN, 250, 10)]
    ]
    actual = {"finalFrame": 250, "throws": ends, "users": ends}
    reveal = build_reveal(CommittedThrow(commit, "us"), [], actual, "2")

    # Each ball's mean error in hole, return and frame, times the share of its frames that had gone.
    near_landing = fmean([fmean([0.09, 0.15, 0.2]) * 100 / 250, fmean([0, 0.3, 0]) * 100 / 150])
    errors = {
        "outcome": fmean([0.3**2, 0]),
        "value": fmean([1.5 / 10, 1.5 / 5]),
        # The landing frames; no later commit; no wrong hole.
        "temporal": fmean([fmean([50 / 250, 0]), 0, 0, near_landing]),
        # The final frame, the total paid out, and our own profit.
        "game": fmean([50 / 250, 0, 1.5 / 5]),
    }
    assert {name: 1 - layer["score"] for name, layer in reveal["layers"].items()} == pytest.approx(
        errors
    )
    assert reveal["headline"]["honestScore"] == pytest.approx(89.6, abs=0.05)
    assert reveal["properScore"]["candidateBrier"] == pytest.approx(0.3**2 + 0.3**2)


def test_lift():
    scores = [dict.fromkeys(LAYERS) | {"headline": each} for each in [80] * 6 + [90] * 6]
    lift = baseline(scores).headline
    says(
        "planner.md",
        f"From {lift.baseline_score_pct:.0f}, a rise to {lift.current_score_pct:.0f}",
        f"a lift of {lift.lift_pct:+.0f}%.",
    )

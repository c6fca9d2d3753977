"""Every figure in docs/examples.md is what the code gives."""

from decimal import Decimal
from pathlib import Path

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

PAGE = " ".join((Path(__file__).parents[1] / "docs/examples.md").read_text("utf-8").split())
WIN, LOSE = 3, 1


def says(*phrases):
    assert [phrase for phrase in phrases if phrase not in PAGE] == []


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
    forecasts, prices, results = [0.7, 0.2, 0.6], [0.6, 0.3, 0.5], [1, 0, 0]

    def scores(forecasts, prices, results):
        own, market = score(forecasts, results), score(prices, results)
        return row(f"{own.brier:.4f}", f"{market.brier:.4f}", f"{own.log:.4f}")

    for forecast, price, result in zip(forecasts, prices, results, strict=True):
        given = f"| {forecast:.0%} | {price:.0%} | {'Yes' if result else 'No'} "
        says(given + scores([forecast], [price], [result]))
    gap = difference(forecasts, prices, results, [0, 1, 2])
    (band,) = calibration([0.72, 0.74, 0.75, 0.76, 0.78], [1, 1, 1, 0, 0])
    says(
        f"| Mean | | {scores(forecasts, prices, results)}",
        f"more than {score([0], [1]).log:.1f},",
        f"here is {gap.mean:+.4f}.",
        f"said {band.forecast:.0%} on average, and it happened {band.happened:.0%}",
    )
    assert gap.interval_95 is None


def test_the_wealth_test(monkeypatch):
    says(f"${trust_after(1).wealth:.3f} if Yes wins, and ${trust_after(0).wealth:.3f} if No")
    for weight in wealth.WEIGHTS[:, None]:
        monkeypatch.setattr(wealth, "WEIGHTS", weight)
        won, lost = trust_after(1).wealth, trust_after(0).wealth
        belief = Trust(weight=weight[0]).blend(0.4, 0.6)
        says(row(f"{weight[0]}", f"{belief:.1%}", f"{1 - lost:.1%}", f"{won:.3f}", f"{lost:.3f}"))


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
        share = margins.kelly_fraction * edge / (1 - cents / 100)
        figures = f"{100 * edge:.1f}", VerdictAnswer.of(found).action, f"{share:.1%}"
        says(row(f"{cents} cents", *figures, f"${found.stake_usd:.2f}"))
    cheapest = advice(Decimal(42), trust)
    says(
        f"becomes {in_dollars(trust.wealth)}.",
        f"each would need ${Bar().among(2).wealth}.",
        f"a weight of {trust.weight:.2f}.",
        f"a fair probability of {cheapest.yes.fair_probability:.1%}.",
        VerdictAnswer.of(cheapest).headline,
        VerdictAnswer.of(advice(Decimal(42), Trust())).headline,
        f"gets a stake of ${advice(Decimal(42), Trust()).stake_usd:.2f}.",
    )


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

    for name, layer in reveal["layers"].items():
        share = layer["score"]
        says(f"The mean is {1 - share:.3f}, so the {name} layer scores {100 * share:.1f}.")
    timing = reveal["layers"]["temporal"]
    says(
        f"is exact | {timing['endFrameMae']:.3f} |",
        f"one commit | {timing['dynamicShiftError']:.3f} |",
        f"likeliest hole | {1 - timing['horizonAccuracy']:.3f} |",
        f"/ 150` | {timing['certaintyBreach']:.3f} |",
        f"first three layers, {reveal['headline']['honestScore']:.1f}.",
        f"which is {reveal['properScore']['candidateBrier']:.2f}.",
    )


def test_lift():
    scores = [dict.fromkeys(LAYERS) | {"headline": each} for each in [80] * 6 + [90] * 6]
    lift = baseline(scores).headline
    says(
        f"baseline is {lift.baseline_score_pct:.0f} and",
        f"all twelve is {lift.current_score_pct:.0f}.",
        f"the lift is {lift.lift_pct:+.0f}%.",
    )

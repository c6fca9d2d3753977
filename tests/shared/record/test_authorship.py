import random

import pytest

from mesh.errors import MeshError
from shared.clock import now
from shared.duel.forecaster import Forecaster
from shared.duel.lineup import JUDGE_ROLES
from shared.duel.log_odds_pool import pool_each
from shared.duel.model_answers import EventRuling, Ruling
from shared.duel.terms import Asked, Framing
from shared.duel.whole_event import WholeEvent
from shared.protocol.duel import DuelReview, DuelVerdict
from shared.protocol.record import Estimate, Forecast, Probability, QuotedOutcome
from shared.record.authorship import require_authentic

AT = now()
ASKED = Asked(question="Rain?", outcomes=["Yes", "No"], outcome="Yes", is_rejudging=False)
ABOUT = {"duel_id": "d", "market_id": "m", "asked": ASKED, "produced_at": AT, "model": "a:one"}


def verdict(seat, chance):
    ruling = Ruling(reasoning="Why.", winner="bull", confidence=0.6, probability=chance)
    return {"Yes": chance}, DuelVerdict(**ABOUT, seat=seat, ruling=ruling, prompt_sha256="judge's")


def pooled(chance):
    return {"Yes": chance}, Estimate(**ABOUT, chances={"Yes": chance})


REVIEW = (
    {"Yes": 0.6},
    DuelReview(**ABOUT, reasoning="Why.", chances={"Yes": 0.6}, prompt_sha256="its own"),
)
HONEST = {"judge": verdict(1, 0.1), "second_judge": verdict(2, 0.5), "third_judge": verdict(3, 0.9)}
HONEST |= {"pool": pooled(0.5), "review": REVIEW}


def check(said, outcomes=("Yes",)):
    forecast = Forecast(
        id="d",
        mode="live",
        forecaster=Forecaster(depth="deep", models=["a:one"]),
        prompt_sha256="judge's",
        market_id="m",
        question="Rain?",
        category=None,
        made_at=AT,
        was_open=True,
        outcomes=[QuotedOutcome(name=name) for name in outcomes],
        probabilities=[
            Probability(name=name, chances=chances, signed=name.encode())
            for name, (chances, _) in said.items()
        ],
        final="review",
    )
    return require_authentic(forecast, lambda name: ("judge", said[name.decode()][1]))


def test_a_reviewed_forecast_goes_under_its_judges_prompt():
    assert check(HONEST)


@pytest.mark.parametrize(
    ("change", "complaint"),
    [
        ({"pool": pooled(0.8)}, "pool does not follow"),
        ({"second_judge": REVIEW}, "not those that"),
        ({"second_judge": verdict(3, 0.9)}, "not those that"),
    ],
    ids=["a flattering pool", "a review as a blind verdict", "one judge twice"],
)
def test_no_probability_is_passed_off_as_another(change, complaint):
    with pytest.raises(MeshError, match=complaint):
        check(HONEST | change)


@pytest.mark.parametrize("shape", ["exclusive", "with room", "ladder", "separate"])
def test_an_events_pool_must_follow_from_its_judges(shape):
    rng = random.Random(shape)
    for _ in range(40):
        names = [f"o{n}" for n in range(rng.randint(2, 12))]
        event = WholeEvent(
            kind="exclusive" if shape == "with room" else shape,
            outcomes=names,
            debated=names[0],
            ladders=[names] * (shape == "ladder"),
            leaves_room=shape == "with room",
        )
        framing = Framing(
            mode="event", bull_index=0, bull_outcome="o0", bear_outcome="", event=event
        )
        about = ABOUT | {"asked": ASKED.model_copy(update={"outcomes": names, "outcome": "o0"})}
        judged, said = [], {}
        for seat, role in enumerate(JUDGE_ROLES, 1):
            raw = {name: rng.choice([0, 1, *[rng.random() ** 3] * 4]) for name in event.asked_for}
            judged.append(chances := event.coherent(raw))
            fields = {"reasoning": "Why.", "winner": "bull", "confidence": 0.6}
            ruling = EventRuling(**fields, probability=chances["o0"], probabilities=chances)
            said[role] = (
                chances,
                DuelVerdict(**about, seat=seat, ruling=ruling, prompt_sha256="judge's"),
            )
        honest = pool_each(judged, framing)
        said["review"] = (
            honest,
            DuelReview(**about, reasoning="Why.", chances=honest, prompt_sha256="p"),
        )
        assert check(said | {"pool": (honest, Estimate(**about, chances=honest))}, names)
        flattering = honest | {"o1": (honest["o1"] + 0.37) % 1}
        with pytest.raises(MeshError, match="pool does not follow"):
            check(said | {"pool": (flattering, Estimate(**about, chances=flattering))}, names)

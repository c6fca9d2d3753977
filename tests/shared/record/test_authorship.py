import pytest

from mesh.errors import MeshError
from shared.clock import now
from shared.duel.forecaster import Forecaster
from shared.duel.model_answers import Ruling
from shared.duel.signed_question import Asked
from shared.protocol.duel import DuelReview, DuelVerdict
from shared.protocol.record import Estimate, Forecast, Probability, QuotedOutcome
from shared.record.authorship import require_authentic

AT = now()
ASKED = Asked(question="Rain?", outcomes=["Yes", "No"], outcome="Yes", is_rejudging=False)
ABOUT = {"duel_id": "d", "market_id": "m", "asked": ASKED, "produced_at": AT, "model": "a:one"}


def verdict(seat, chance):
    ruling = Ruling(reasoning="Why.", winner="bull", confidence=0.6, probability=chance)
    return chance, DuelVerdict(**ABOUT, seat=seat, ruling=ruling, prompt_sha256="judge's")


def pooled(chance):
    return chance, Estimate(**ABOUT, chances={"Yes": chance})


REVIEW = 0.6, DuelReview(**ABOUT, reasoning="Why.", chances={"Yes": 0.6}, prompt_sha256="its own")
HONEST = {"judge": verdict(1, 0.1), "second_judge": verdict(2, 0.5), "third_judge": verdict(3, 0.9)}
HONEST |= {"pool": pooled(0.5), "review": REVIEW}


def check(said):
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
        outcomes=[QuotedOutcome(name="Yes")],
        probabilities=[
            Probability(name=name, chances={"Yes": chance}, signed=name.encode())
            for name, (chance, _) in said.items()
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

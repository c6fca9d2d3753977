"""From entries on the chain to each forecaster's standing, in the store and in an export."""

import io
import sqlite3
from contextlib import closing
from datetime import timedelta
from decimal import Decimal

import pytest
from pydantic import ValidationError

from mesh.errors import MeshError
from shared.clock import now
from shared.config.settings import Settings
from shared.duel.forecaster import Forecaster
from shared.duel.model_answers import Ruling
from shared.duel.terms import Asked
from shared.markets.payout import Payout
from shared.protocol.duel import DuelVerdict
from shared.protocol.record import Estimate, Forecast, Probability, QuotedOutcome
from shared.record import forecaster_trust
from shared.record.export import export
from shared.record.verify import verify
from shared.services.overview import overview
from shared.store import record
from shared.store.database import Database
from shared.store.schema import migrate
from tests.released.test_released import HERE, shown_by, unpack
from tests.support.record import MODEL, Scribe, unrelated_question

FIRST_RELEASE = HERE / "83d9132"


async def shown(path):
    async with Database.open(path) as database:
        return (await overview(database, Settings())).duels


async def verified(scribe):
    async with Database.open(scribe.path) as database, database.reading() as tx:
        await export(tx, file := io.BytesIO(), scribe.keys["bookkeeper"], scribe.roster)
    (path := scribe.path.with_name("export")).write_bytes(file.getvalue())
    return verify(path)


async def test_a_good_forecaster_is_proven_by_name_and_an_export_shows_the_same(tmp_path):
    with Scribe(tmp_path) as scribe:
        scribe.history(100)
        scribe.forecast("other", 0.9, model="local:other", ends_at=now() + timedelta(days=1))
    board, found = await shown(scribe.path), await verified(scribe)
    trust = board.by_model[MODEL].trust
    assert board.sentence.startswith(f"An edge has been shown by {MODEL} (quick): ")
    assert (trust.proven, trust.bar.wealth, trust.weight) == (
        True,
        40,
        pytest.approx(0.5, abs=0.01),
    )
    assert [(each.n, each.happened) for each in board.calibration["judge"]] == [
        (50, 0.2),
        (50, 0.8),
    ]
    other = board.by_model["local:other"]
    assert (other.n, other.trust.open, other.trust.wealth) == (0, 1, 1)
    assert (found.scoring_rule, found.trust) == (3, {MODEL: trust, "local:other": other.trust})


async def test_forecasters_are_not_pooled_into_an_edge(tmp_path):
    with Scribe(tmp_path) as scribe:
        for number in range(120):
            model, question = f"local:m{number % 2}", unrelated_question(number)
            scribe.forecast(f"m{number}", 0.9, model=model, question=question)
            scribe.resolve(f"m{number}", "Yes")
    board = await shown(scribe.path)
    assert board.overall.against_price["judge"].interval_95[1] < 0
    assert board.sentence.startswith("Too few to tell")
    assert board.sentence.endswith("60 of 100 events counted.")


async def test_a_slow_loser_counts_at_its_mark_until_its_result_and_its_correction(tmp_path):
    with Scribe(tmp_path) as scribe:
        scribe.forecast("slow", 0.7)

    async def wealth():
        trust = (await shown(scribe.path)).by_model[MODEL].trust
        assert (await verified(scribe)).trust[MODEL] == trust
        return trust.wealth

    unread = await wealth()
    async with Database.open(scribe.path) as database, database.writing() as tx:
        await record.mark(tx, "slow", "yes", Decimal(0), Decimal("0.98"))
        await record.mark(tx, "slow", "yes", None, None)
    sunk, ended = await wealth(), []
    half = {"yes": Payout(per_share=Decimal("0.5"))}
    endings = [("No", {}), (None, {"result": "split", "payouts": half}), ("Yes", {})]
    for revision, (winner, more) in enumerate(endings):
        with scribe:
            scribe.resolve("slow", winner, revision=revision, **more)
        ended.append(await wealth())
    assert sunk == ended[0] < unread < ended[1] < 1 < ended[2]


async def test_a_correction_leaves_the_later_bets_on_its_topic_standing(tmp_path, monkeypatch):
    today = now()
    with Scribe(tmp_path) as scribe:
        for days in (3, 2):
            then = today - timedelta(days=days)
            monkeypatch.setattr("tests.support.record.now", lambda then=then: then)
            scribe.forecast(f"gold{days}", 0.7, question=f"Gold above {days}?")
            scribe.resolve(f"gold{days}", "Yes", read_at=then)
        scribe.resolve("gold3", "No", revision=1, read_at=today)
        scribe.resolve("gold3", "Yes", revision=2, read_at=today)
    assert (await shown(scribe.path)).by_model[MODEL].trust.counted == 2
    assert (await verified(scribe)).trust[MODEL].counted == 2


async def test_an_export_dated_in_the_future_brings_no_end_forward(tmp_path, monkeypatch):
    with Scribe(tmp_path) as scribe:
        scribe.forecast("early", 0.9, ends_at=now() + timedelta(days=1))
        scribe.resolve("early", "Yes")
    monkeypatch.setattr("shared.record.export.now", lambda: now() + timedelta(days=2))
    trust = (await verified(scribe)).trust[MODEL]
    assert (trust.counted, trust.waiting) == (0, 1)


async def test_a_venues_result_given_by_hand_does_not_verify(tmp_path):
    with Scribe(tmp_path) as scribe:
        scribe.forecast("polymarket:1", 0.9)
        scribe.resolve("polymarket:1", "Yes", author="operator")
    with pytest.raises(MeshError, match="only a venue can give"):
        await verified(scribe)


async def test_only_an_overdue_mark_makes_kept_trust_be_worked_out_again(tmp_path):
    with Scribe(tmp_path) as scribe:
        scribe.forecast("open", 0.9, ends_at=now() + timedelta(days=1))
        scribe.forecast("overdue", 0.9)
    quick = Forecaster(models=[MODEL])
    async with Database.open(scribe.path) as database, database.writing() as tx:
        before = await forecaster_trust.trust_for_advice(tx, quick, Settings())
        await record.mark(tx, "open", "yes", Decimal("0.1"), Decimal("0.8"))
        assert await forecaster_trust.trust_for_advice(tx, quick, Settings()) is before
        await record.mark(tx, "overdue", "yes", Decimal("0.1"), Decimal("0.8"))
        assert (
            await forecaster_trust.trust_for_advice(tx, quick, Settings())
        ).wealth < before.wealth


async def test_kept_trust_moves_when_only_the_clock_has(tmp_path, monkeypatch):
    with Scribe(tmp_path) as scribe:
        scribe.forecast("early", 0.9, ends_at=now() + timedelta(days=1))
        scribe.resolve("early", "Yes")
    quick = Forecaster(models=[MODEL])
    async with Database.open(scribe.path) as database, database.reading() as tx:
        before = await forecaster_trust.trust_for_advice(tx, quick, Settings())
        assert await forecaster_trust.trust_for_advice(tx, quick, Settings()) is before
        monkeypatch.setattr(forecaster_trust, "now", lambda: now() + timedelta(days=2))
        after = await forecaster_trust.trust_for_advice(tx, quick, Settings())
        deep = await forecaster_trust.trust_for_advice(
            tx, Forecaster(depth="deep", models=[MODEL]), Settings()
        )
    assert [(each.waiting, each.counted) for each in (before, after, deep)] == [
        (1, 0),
        (0, 1),
        (0, 0),
    ]


@pytest.mark.parametrize(
    ("market", "changes"),
    [
        ("m", {"ends_at": None}),
        ("m", {"untradable": "its event is in play"}),
        ("m", {"mode": "backtest"}),
        ("m", {"model": "baseline"}),
        ("m", {"was_open": False}),
        ("file:m", {}),
        ("example", {}),
    ],
)
async def test_what_makes_no_bet_and_raises_no_bar(tmp_path, market, changes):
    with Scribe(tmp_path) as scribe:
        scribe.forecast(market, 0.9, **changes)
    async with Database.open(scribe.path) as database, database.reading() as tx:
        assert (await tx.rows(record.CALLS), await record.count_forecasters(tx)) == ([], 0)


def whole_event(scribe, **changes):
    """Three outcomes at once, by a formula, a panel and a final reviewer."""
    made_at, names = now() - timedelta(hours=1), ["Cut", "Hold", "Hike"]
    asked = Asked(question="Fed?", outcomes=names, outcome=None, is_rejudging=False)

    def probability(name, author, model, *chances):
        chances = dict(zip(names, chances, strict=True))
        about = {"duel_id": "d", "market_id": "fed", "asked": asked, "produced_at": made_at}
        signed = scribe.sealed(author, Estimate(**about, chances=chances, model=model))
        return Probability(name=name, chances=chances, signed=signed)

    quote = {"price": 1 / 3, "blend": 1 / 3, "cost_to_back": 0.35, "cost_to_oppose": 0.68}
    ends_at = made_at + timedelta(minutes=1)
    return {
        "id": "d",
        "mode": "live",
        "market_id": "fed",
        "question": "Fed?",
        "category": None,
        "made_at": made_at,
        "was_open": True,
        "prompt_sha256": None,
        "final": "reviewer",
        "forecaster": Forecaster(depth="deep", models=["b:two", "a:one", "a:one"]),
        "outcomes": [QuotedOutcome(name=name, ends_at=ends_at, **quote) for name in names],
        "probabilities": [
            probability("formula", "bull", "rates", 0.4, 0.4, 0.2),
            probability("panel", "moderator", None, 0.6, 0.3, 0.1),
            probability("reviewer", "judge", "a:one", 0.8, 0.1, 0.1),
            probability("mine", "operator", None, 0.0, 1.0, 0.0),
        ],
    } | changes


async def test_any_named_probabilities_of_several_outcomes_are_scored_and_verified(tmp_path):
    with Scribe(tmp_path) as scribe:
        scribe.append("moderator", Forecast(**whole_event(scribe)))
        scribe.resolve("fed", "Cut")
    board, found = await shown(scribe.path), await verified(scribe)
    errors = {"formula": 0.56, "panel": 0.26, "reviewer": 0.06, "final": 0.06, "mine": 2}
    assert {name: 3 * board.overall.scores[name].brier for name in errors} == pytest.approx(errors)
    trust = found.trust["a:one + b:two (deep)"]
    assert (trust.counted, trust.wealth > 1, found.brier.judge) == (1, True, pytest.approx(0.02))


@pytest.mark.parametrize(
    ("change", "complaint"),
    [
        ({"chances": {"Cut": 1.0, "Hold": 0.0, "Hike": 0.0}}, "not those that"),
        ({"signed": None}, "not those that"),
        ({"name": "bull_opening"}, "not those that"),
    ],
)
async def test_a_probability_must_be_its_authors_own(tmp_path, change, complaint):
    with Scribe(tmp_path) as scribe:
        fields = whole_event(scribe)
        fields["probabilities"][1] = fields["probabilities"][1].model_copy(update=change)
        scribe.append("moderator", Forecast(**fields))
    with pytest.raises(MeshError, match=complaint):
        await verified(scribe)


async def test_a_forecast_cannot_be_credited_to_another_forecaster(tmp_path):
    with Scribe(tmp_path) as scribe:
        scribe.forecast("m", 0.9, forecaster=Forecaster(models=["local:other"]))
    with pytest.raises(MeshError, match="signed its verdict for a different forecaster"):
        await verified(scribe)


async def test_a_pool_cannot_be_credited_to_models_that_did_not_judge(tmp_path):
    with Scribe(tmp_path) as scribe:
        fields = whole_event(scribe, final="panel")
        about = {"duel_id": "d", "market_id": "fed", "produced_at": fields["made_at"]}
        ruling = Ruling(reasoning="Why.", winner="bull", confidence=0.6, probability=0.6)
        verdict = DuelVerdict(**about, model="c:three", prompt_sha256=None, ruling=ruling)
        signed = scribe.sealed("judge", verdict)
        fields["probabilities"] += [Probability(name="judge", chances={"Cut": 0.6}, signed=signed)]
        scribe.append("moderator", Forecast(**fields))
    with pytest.raises(MeshError, match="signed its verdict for a different forecaster"):
        await verified(scribe)


async def test_a_forecaster_cannot_be_credited_with_the_traders_own_forecast(tmp_path):
    with Scribe(tmp_path) as scribe:
        scribe.append("moderator", Forecast(**whole_event(scribe, final="mine")))
    with pytest.raises(MeshError, match="credits its forecaster with the probability named mine"):
        await verified(scribe)


def test_a_forecast_needs_a_final_probability(tmp_path):
    with pytest.raises(ValidationError, match="leaves out an outcome"):
        Forecast(**whole_event(Scribe(tmp_path), final="nobody"))


def test_an_export_is_checked_by_its_own_rule(tmp_path):
    assert verify(FIRST_RELEASE / "export.jsonl").scoring_rule == 1
    newer = (FIRST_RELEASE / "export.jsonl").read_bytes()
    newer = newer.replace(b'"version":1,', b'"version":2,"scoring_rule":99,', 1)
    (tmp_path / "export").write_bytes(newer)
    with pytest.raises(MeshError, match="newer Oddsmesh; upgrade"):
        verify(tmp_path / "export")


async def test_a_ladder_counts_once_but_an_older_export_keeps_its_count(tmp_path, monkeypatch):
    with Scribe(tmp_path) as scribe:
        at = now() - timedelta(hours=1)
        for market, level in enumerate(("6 inches", '8"', "1 ft")):
            scribe.forecast(f"m{market}", 0.9, question=f"Snow above {level}?", at=at)
            scribe.resolve(f"m{market}", "Yes")
    assert (await shown(scribe.path)).by_model[MODEL].trust.counted == 1
    assert (await verified(scribe)).trust[MODEL].counted == 1
    monkeypatch.setattr("shared.record.export.SCORING_RULE", 2)
    assert (await verified(scribe)).trust[MODEL].counted == 3


async def test_a_formula_that_scored_worse_than_the_price_says_so(tmp_path):
    with Scribe(tmp_path) as scribe:
        for name in ("temperature", "crypto"):
            scribe.forecast(name, 0.9, forecaster=Forecaster.formula(name))
    panels = (await shown(scribe.path)).by_model
    assert "scored worse than the price" in panels["temperature (formula)"].trust.caveat
    assert panels["crypto (formula)"].trust.caveat is None


async def test_the_first_releases_forecasts_keep_their_scores_and_enter_the_test(tmp_path):
    unpack(FIRST_RELEASE, tmp_path)
    then = shown_by(FIRST_RELEASE)["/api/record"]["duels"]
    board = await shown(tmp_path / "data.db")
    for name, scores in then["overall"]["scores"].items():
        assert board.overall.scores[name].model_dump() == pytest.approx(scores)
    (trust,) = (panel.trust for panel in board.by_model.values() if panel.trust)
    assert (trust.counted, trust.waiting + trust.open) == (0, 2)
    with closing(sqlite3.connect(tmp_path / "data.db")) as db:
        terms = db.execute(
            "SELECT topics, ends_at, price, cost_to_back, cost_to_oppose, backed_worth FROM calls"
        ).fetchone()
    assert terms == ("lisbon rain", "2099-01-01T00:00:00.000Z", 0.437, 0.447, 0.573, 1)


async def test_play_money_is_scored_but_earns_no_trust_and_raises_no_bar(tmp_path):
    with Scribe(tmp_path) as scribe:
        for number in range(100):
            scribe.forecast(f"manifold:m{number}", 0.9, question=unrelated_question(number))
            scribe.resolve(f"manifold:m{number}", "Yes")
        scribe.forecast("manifold:other", 0.9, model="local:other")
        scribe.forecast("kalshi:REAL", 0.9, question=unrelated_question(1))
        scribe.resolve("kalshi:REAL", "Yes")
    panel, found = (await shown(scribe.path)).by_model[MODEL], await verified(scribe)
    assert (panel.n, found.brier.markets) == (101, 101)
    assert (panel.trust.counted, panel.trust.proven, panel.trust.bar.wealth) == (1, False, 20)
    assert found.trust == {MODEL: panel.trust}


async def test_what_is_signed_decides_whether_money_is_play_and_doubt_earns_nothing(tmp_path):
    markets = {"0x01": None, "0x02": True, "0x03": False, "kalshi:DEMO": True, "kalshi:OLD": None}
    with Scribe(tmp_path) as scribe:
        for number, (market, is_play) in enumerate(markets.items()):
            scribe.forecast(market, 0.9, question=unrelated_question(number), play_money=is_play)
            scribe.resolve(market, "Yes")
    trust = (await shown(scribe.path)).by_model[MODEL].trust
    assert (trust.counted, (await verified(scribe)).trust) == (2, {MODEL: trust})


@pytest.mark.parametrize(
    ("market_id", "url", "counts"),
    [
        ("polymarket:1", None, True),
        ("manifold:m", None, False),
        ("0x01", "https://app.delphi.fyi/market/a", True),
        ("0x01", "https://testnet.delphi.fyi/market/a", False),
        ("0x01", None, False),
    ],
)
def test_a_released_stores_forecast_counts_only_if_its_money_was_real(
    tmp_path, market_id, url, counts
):
    unpack(HERE / "c44b40d", tmp_path)
    with closing(sqlite3.connect(tmp_path / "data.db")) as db, db:
        ((seq, old),) = db.execute("SELECT seq, market_id FROM calls ORDER BY seq LIMIT 1")
        db.execute("UPDATE forecasts SET market_id = ? WHERE seq = ?", (market_id, seq))
        db.execute(
            "UPDATE duels SET market_id = ?, market = json_set(market, '$.url', ?)"
            " WHERE market_id = ?",
            (market_id, url, old),
        )
    migrate(tmp_path / "data.db")
    with closing(sqlite3.connect(tmp_path / "data.db")) as db:
        assert (seq in {row[-2] for row in db.execute(record.CALLS)}) == counts

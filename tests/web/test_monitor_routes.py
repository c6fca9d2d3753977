"""The monitor's files, and the readings that were added for it."""

import re
import sqlite3
from contextlib import closing
from datetime import UTC, datetime, timedelta
from decimal import Decimal
from types import SimpleNamespace

import pytest

from mesh.roster import enrol
from shared.clock import stamp
from shared.collider.patch import SettingsPatch, patched
from shared.collider.settings import PlannerSettings
from shared.collider.units import CLC
from shared.config.settings import Settings
from shared.record.timeline import MOST_POINTS
from shared.services.commands import DUEL_AGENTS
from shared.services.settings_list import settings_list
from shared.store.database import Database
from shared.store.model_calls import spend_history
from shared.store.score_range import cached_score_range, score_range
from tests.support.product import CLAUDE, MODEL_KEY, Product
from tests.support.record import Scribe
from web.pages import STATIC
from web.routes.duels import mesh_status

TODAY = datetime(2031, 3, 31, 12, tzinfo=UTC)


@pytest.fixture(scope="module")
def mesh(tmp_path_factory):
    with Product(tmp_path_factory.mktemp("home")) as product:
        with Scribe(product.home) as scribe:
            scribe.forecast("only-baseline", 0.99, model="baseline")
            scribe.forecast("m1", 0.3)
            scribe.history(301)
            scribe.resolve("only-baseline", "No")
        product.start(env=CLAUDE)
        yield product


def test_the_settings_in_force_show_no_key_and_no_address_with_a_token(mesh, monkeypatch):
    assert MODEL_KEY not in mesh.get("/api/setup/settings").text
    secret = "s3cret-0123456789-abcdef"
    given = {name: secret for name in Settings.model_fields if name.endswith(("_key", "_token"))}
    given |= {"mesh_webhook_url": "http://127.0.0.1/s3cret", "mesh_notify_urls": "ntfy://s3cret"}
    addresses = {name for name in Settings.model_fields if name.endswith(("_url", "_urls"))}
    for form in ("me:s3cret@127.0.0.1", "127.0.0.1/?key=s3cret", f"127.0.0.1/v2/{secret}"):
        values = dict.fromkeys(addresses, f"http://{form}") | given
        for name, value in values.items():
            monkeypatch.setenv(name.upper(), value)
        shown = settings_list(Settings())
        assert "s3cret" not in shown.model_dump_json()
        assert {each.name.lower() for each in shown.settings if each.is_secret} == values.keys()


def test_the_page_may_load_only_its_own_files(mesh):
    page = mesh.get("/")
    policy = page.headers["content-security-policy"]
    assert {"default-src 'none'", "script-src 'self'", "trusted-types 'none'"} <= set(
        policy.split("; ")
    )
    assert "unsafe" not in policy
    linked = re.findall(r'(?:href|src)="([^"]+)"', page.text)
    assert {mesh.get(path).status_code for path in linked} == {200}
    assert "javascript" in mesh.get("/static/js/main.js").headers["content-type"]
    for path in ("/static/nothing.js", "/static/%2e%2e/pages.py"):
        assert mesh.get(path).status_code == 404


def test_no_script_names_another_site():
    scripts = "".join(path.read_text("utf-8") for path in STATIC.rglob("*.js"))
    assert re.findall(r"https?://[\w./]+", scripts) == ["http://www.w3.org/2000/svg"]


def test_setup_and_mesh_describe_the_mesh_and_hold_no_secret(mesh):
    setup, seen = mesh.get("/api/setup"), mesh.get("/api/mesh")
    assert setup.json()["desks"] == {"duel": True, "collider": False}
    assert (setup.json()["models"].split(":")[0], setup.json()["baseline"]) == ("anthropic", False)
    states = {agent["name"]: agent["state"] for agent in seen.json()["agents"]}
    assert (states["router"], states["judge"]) == ("running", "running")
    assert MODEL_KEY not in setup.text + seen.text


def test_the_timeline_is_thinned_and_ends_on_the_scoreboards_figures(mesh):
    points = mesh.get("/api/record/timeline").json()["points"]
    overall = mesh.get("/api/record").json()["duels"]["overall"]
    assert MOST_POINTS / 2 <= len(points) <= MOST_POINTS
    assert points[-1]["n"] == overall["n"] == 301
    for name in ("judge", "price"):
        assert points[-1][name] == pytest.approx(overall["scores"][name]["brier"])


@pytest.mark.parametrize("reserve", ["7", {CLC: str(10**26)}])
def test_a_patched_reserve_is_written_as_it_was_given(reserve):
    patch = {"reserveBalanceBase": reserve}
    assert patched(PlannerSettings(), SettingsPatch.model_validate(patch)) == patch


async def test_spend_is_summed_by_day_and_model_and_unpriced_tokens_are_kept_apart(tmp_path):
    calls = [("a", 0, 1500), ("a", 0, 2500), ("b", 29, None), ("a", 30, 10**6)]
    async with Database.open(tmp_path / "data.db") as database, database.writing() as tx:
        for id, (model, days_ago, micro_usd) in enumerate(calls):
            at = stamp(TODAY - timedelta(days=days_ago))
            await tx.insert(
                "model_calls",
                call_id=id,
                agent="bull",
                model=model,
                status="ok",
                charged_tokens=7,
                cost_micro_usd=micro_usd,
                reserved_at=at,
                ends_by=at,
            )
        history = await spend_history(tx, TODAY, 30)
    assert list(history.days)[::29] == ["2031-03-02", "2031-03-31"]
    assert history.days["2031-03-31"].priced_usd == Decimal("0.004")
    assert (history.models["a"].calls, history.models["a"].unpriced_tokens) == (2, 0)
    assert (history.models["b"].priced_usd, history.models["b"].unpriced_tokens) == (0, 7)


def day(number):
    return number and TODAY + timedelta(days=number)


def score_a_throw(home, seq, game):
    about = (seq, "live" if game == "z" else "practice", game)
    with closing(sqlite3.connect(home / "data.db")) as db, db:
        db.execute(
            "INSERT INTO collider_throws (seq, chain, game_id, ts, decision_id,"
            " data_commit, session_id, map_name, user, asset, amount, value_e8, controls,"
            " fate, is_open, entry)"
            " VALUES (?1, ?2, ?3, ?4, ?1, ?1, '', '', '', '', '', 0, '', 'placed', 0, '')",
            (*about, stamp(day(seq))),
        )
        db.execute(
            "INSERT INTO collider_scores (throw_seq, chain, game_id, headline, reveal_cid)"
            " VALUES (?1, ?2, ?3, 10 * ?1, '')",
            about,
        )


async def test_a_score_range_is_kept_until_a_throw_settles_or_another_is_asked_for(tmp_path):
    async def read(games=None):
        async with database.reading() as tx:
            return await cached_score_range(tx, "practice", None, None, games)

    async with Database.open(tmp_path / "data.db") as database:
        score_a_throw(tmp_path, 1, "a")
        assert await read() is await read()
        score_a_throw(tmp_path, 2, "b")
        assert [(await read(games)).honest_score for games in (None, 1)] == [15, 20]


@pytest.mark.parametrize(
    ("since", "until", "games", "scores"),
    [
        (None, None, None, [10, 20, 30, 40]),
        (2, None, None, [20, 30, 40]),
        (None, 3, None, [10, 20]),
        (None, None, 2, [10, 30, 40]),
        (None, 3, 1, [20]),
    ],
)
async def test_a_score_range_is_by_time_and_then_by_newest_games(
    tmp_path, since, until, games, scores
):
    async with Database.open(tmp_path / "data.db") as database:
        for seq, game in enumerate("abcaz", 1):
            score_a_throw(tmp_path, seq, game)
        async with database.reading() as tx:
            found = await score_range(tx, "practice", day(since), day(until), games)
    assert [point.honest_score for point in found.points] == scores
    assert found.honest_score == pytest.approx(sum(scores) / len(scores))


async def test_mesh_status_still_answers_once_the_judges_key_is_revoked(tmp_path):
    async def connected_agents():
        return {"bull"}

    roster = enrol(tmp_path, set(DUEL_AGENTS) - {"judge"})
    operator = SimpleNamespace(
        connected_agents=connected_agents, node=SimpleNamespace(roster=roster)
    )
    status = await mesh_status(SimpleNamespace(operator=operator))
    assert (status.bull, status.judge, status.detail["judge"].public_key) == (True, False, "")

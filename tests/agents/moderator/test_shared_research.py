from datetime import timedelta

import pytest

from agents.moderator.shared_research import share_research
from mesh.envelope import new_id
from shared.clock import now
from shared.config.settings import Settings
from shared.duel.lineup import Lineup
from shared.duel.terms import Choice, frame
from shared.markets.venues import Venues
from shared.specialists.notes import NoteRecord
from shared.specialists.research import RESEARCHER
from shared.store import duels, model_calls, notes
from shared.store.database import Database
from tests.support.venues import Gamma, gamma_market


@pytest.fixture
async def market():
    with Gamma() as gamma:
        gamma.markets = [gamma_market()]
        addresses = {f"polymarket_{api}_url": gamma.url for api in ("gamma", "clob", "data")}
        async with Venues.open(Settings(**addresses)) as venues:
            return await venues.find("polymarket:1")


async def begin(tx, market, research, model="anthropic:one", age=timedelta(), **changes):
    duel = duels.Duel(
        duel_id=new_id(),
        request_id=new_id(),
        market_id=market.ref,
        market=market.model_copy(update=changes),
        framing=frame(market, Choice()),
        models=Lineup(bull=model, bear=model, judge=model),
        turns=4,
        asked_at=now() - age,
        started_at=now() - age,
    )
    await duels.add(tx, duel)
    terms = {"fires": "before_debate", "timeout_s": 60, "sees_prices": False}
    note = NoteRecord(specialist=RESEARCHER, title="Research", status=research, **terms)
    await notes.save(tx, duel.duel_id, note)
    return duel


@pytest.mark.parametrize(
    ("lender", "has_answered", "is_lent"),
    [
        ({}, True, True),
        ({"model": "openai:other", "age": timedelta(minutes=29)}, True, True),
        ({"age": timedelta(minutes=31)}, True, False),
        ({"model": "local:cannot-search"}, True, False),
        ({"question": "Will it snow?"}, True, False),
        ({"research": "due"}, True, False),
        ({"research": "skipped"}, True, False),
        ({}, False, False),
    ],
)
async def test_only_sound_research_on_the_same_question_is_borrowed(
    tmp_path, monkeypatch, market, lender, has_answered, is_lent
):
    async def has_ok_call(*_):
        return has_answered

    monkeypatch.setattr(model_calls, "has_ok_call", has_ok_call)
    async with Database.open(tmp_path / "data.db") as database, database.writing() as tx:
        first = await begin(tx, market, **{"research": "done"} | lender)
        second = await begin(tx, market, "due", "anthropic:two")
        await share_research(tx, Settings(), second, ["never-began", first.duel_id])
        note = await notes.get(tx, second.duel_id, RESEARCHER)
        loans = await tx.rows("SELECT lender_id FROM shared_research")
    assert (note.status, len(loans)) == (("done", 1) if is_lent else ("due", 0))

from types import SimpleNamespace

import pytest

from agents.moderator.search_keeper import SearchKeeper
from mesh.errors import TryAgain
from mesh.node import Delivery
from shared.llm.usage import Step
from shared.markets.offline import example_market
from shared.protocol.specialist import KeepSearches, RecallSearches
from shared.specialists.research import RESEARCHER
from shared.specialists.searches import ResearchSearch
from shared.store import notes
from shared.store.database import Database
from tests.agents.moderator.test_shared_research import begin


def delivered(message, signer=RESEARCHER):
    return Delivery(message, SimpleNamespace(signer=signer, id=message.step.duel_id), b"", b"")


async def test_a_search_that_the_database_has_not_yet_taken_is_recalled(tmp_path, monkeypatch):
    async def full(*_):
        raise TryAgain("The database is unavailable: database or disk is full.")

    async with Database.open(tmp_path / "data.db") as database:
        async with database.writing() as tx:
            own, other = [await begin(tx, example_market(), "due") for _ in range(2)]
        step, others = (
            Step(duel_id=each.duel_id, attempt=1, name="note-researcher") for each in (own, other)
        )
        paid = ResearchSearch(id="latest", about="The latest news", engine="Exa", status="done")
        forged = paid.model_copy(update={"id": "forged"})
        keeper = SearchKeeper(database)
        retried = [
            delivered(KeepSearches(step=step, searches=[paid])),
            delivered(KeepSearches(step=others, searches=[forged])),
            delivered(KeepSearches(step=step, searches=[forged]), "quant"),
        ]
        monkeypatch.setattr(notes, "get", full)
        for delivery in retried:
            with pytest.raises(TryAgain):
                await keeper.keep(delivery)
        monkeypatch.undo()
        resumed = RecallSearches(step=step.model_copy(update={"attempt": 2}))
        assert (await keeper.recall(delivered(resumed))).searches == [paid]

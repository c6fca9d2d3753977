"""What the outside services saw, and what the store already held at that moment."""

import json
from dataclasses import dataclass

from shared.config.home import Home
from tests.support.server import Reply, StandIn
from tests.support.web_search import OUTLOOK, claude_search, message

_DUELS_THAT_LACK_IT = """
SELECT attempt FROM duels WHERE json_extract(market, '$.question') = ? AND NOT EXISTS (
    SELECT 1 FROM notes, json_each(note, '$.searches') WHERE notes.duel_id = duels.duel_id
    AND json_extract(value, '$.fact') = ? AND (json_extract(value, '$.status') = 'done'
        OR json_extract(value, '$.status') = 'failed'
        AND json_extract(value, '$.attempt') >= duels.attempt))
"""
"""A search that failed in an earlier attempt at its duel is still lacking."""


@dataclass(frozen=True)
class Search:
    question: str
    fact: str
    researcher_pid: int | None
    was_needed: bool
    attempt: int


class Searches(list):
    """As a model server's script, it notes each search for a market of the storm's own."""

    def __init__(self, product):
        super().__init__()
        self._product = product

    def __call__(self, call):
        if "look_for" not in call.dossier:
            return None
        question, fact = call.dossier["market"]["question"], call.dossier["look_for"]
        if any(each["question"] == question for each in self._product.gamma.markets):
            pid = self._researcher()  # First, since one that is killed is soon replaced.
            lacking = [row[0] for row in self._product.sql(_DUELS_THAT_LACK_IT, question, fact)]
            attempt = max(lacking, default=0)
            self.append(Search(question, fact, pid, bool(lacking), attempt))
        # No fee, so that searching goes on after the spender has reached the budget.
        return message(claude_search([OUTLOOK]), searches=0)

    def _researcher(self):
        # Not through `Runtime.supervisor`, whose lock a frozen process may hold.
        folder = Home(self._product.home).runtime.folder
        children = json.loads((folder / "supervisor.json").read_bytes())["children"]
        return next((each["pid"] for each in children if each["name"] == "researcher"), None)


class Webhook(StandIn):
    def __init__(self, product):
        super().__init__()
        self._product, self.received, self.needless = product, set(), []

    def answer(self, request):
        id = request.body["id"]
        self.received.add(id)
        self.needless += self._product.sql(
            "SELECT id FROM alerts WHERE id = ? AND due_at ISNULL", id
        )
        return Reply({})

"""A record written straight into a home, signed by that home's own keys."""

import sqlite3
from contextlib import closing
from datetime import timedelta

from mesh.envelope import Envelope, seal
from mesh.identity import Identity
from mesh.roster import enrol
from shared.clock import now
from shared.duel.answers import Argument, Ruling
from shared.duel.asked import Asked
from shared.names import IDENTITIES
from shared.protocol.chain import NO_PREVIOUS, chained, projection
from shared.protocol.duel import DuelVerdict, Turn
from shared.protocol.record import Forecast, Resolution
from shared.store.schema import migrate

MODEL = "local:scripted"


class Scribe:
    def __init__(self, home):
        self.roster = enrol(home / "keys", IDENTITIES)
        self.keys = {name: Identity.load(home / "keys", name) for name in IDENTITIES}
        self.path = home / "data.db"
        migrate(self.path)
        self._seq, self._head = 0, NO_PREVIOUS

    def __enter__(self):
        self._db = sqlite3.connect(self.path)
        return self

    def __exit__(self, *_):
        with closing(self._db):
            self._db.commit()

    def sealed(self, author, message):
        payload = message.model_dump(mode="json", exclude={"type"})
        about = {
            "id": "1",
            "sender": author,
            "recipient": "bookkeeper",
            "sent_ms": 0,
            "expires_ms": 1,
        }
        return seal(Envelope(**about, type=message.type, payload=payload), self.keys[author])

    def append(self, author, entry):
        self._seq += 1
        row = chained(
            self.keys["bookkeeper"], self._seq, self._head, entry, self.sealed(author, entry)
        )
        self._head = row["hash"]
        for table, values in [("record", row), *projection(self._seq, entry, author)]:
            marks = ", ".join("?" * len(values))
            self._db.execute(
                f"INSERT INTO {table} ({', '.join(values)}) VALUES ({marks})", [*values.values()]
            )

    def forecast(
        self, market, judge, price=0.5, openings=(0.6, 0.2), model=MODEL, told=None, **changes
    ):
        """`told` changes what the judge signs, and `changes` what the entry says."""
        id, made_at = f"duel-{self._seq}", now() - timedelta(hours=1)
        about = {"duel_id": id, "market_id": market, "model": model, "produced_at": made_at}
        about["prompt_sha256"] = None if model == "baseline" else "ab" * 32
        ruling = Ruling(reasoning="Why.", winner="bull", confidence=0.6, probability=judge)
        question = changes.get("question", f"{market}?")
        asked = Asked(question=question, outcomes=["Yes", "No"], outcome="Yes", is_rejudging=False)
        verdict = DuelVerdict(**about | {"asked": asked} | (told or {}), ruling=ruling)
        signed = [self.sealed("judge", verdict)]
        for round, (role, chance) in enumerate(zip(("bull", "bear"), openings, strict=False)):
            argument = Argument(
                reasoning="r", message_to_peer="m", probability=chance, confidence=0.5
            )
            signed.append(
                self.sealed(role, Turn(**about, round=round, role=role, argument=argument))
            )
        fields = {
            "id": id,
            "mode": "live",
            "market_id": market,
            "question": question,
            "outcome": "Yes",
            "category": None,
            "made_at": made_at,
            "was_open": True,
            "model": model,
            "judge": judge,
            "price": price,
            "blend": price,
            "prompt_sha256": about["prompt_sha256"],
            "signed": signed,
            **dict(zip(("bull_opening", "bear_opening"), openings, strict=False)),
        }
        self.append("moderator", Forecast(**fields | changes))

    def resolve(self, market, winner, author="bookkeeper", **changes):
        fields = {"market_id": market, "result": "resolved", "winner": winner}
        self.append(author, Resolution(**fields | changes))

    def history(self, count):
        """A judge that calls four markets in five, where the price calls none."""
        for number in range(count):
            is_yes, is_right = number % 2 == 0, number % 5 != 0
            self.forecast(
                f"m{number}", 0.8 if is_yes == is_right else 0.2, price=0.45 + number % 11 / 100
            )
            self.resolve(f"m{number}", "Yes" if is_yes else "No")

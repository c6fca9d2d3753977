"""A record written straight into a home, signed by that home's own keys."""

import sqlite3
from contextlib import closing
from datetime import timedelta

from mesh.envelope import Envelope, seal
from mesh.identity import Identity
from mesh.roster import enrol
from shared.clock import now
from shared.duel.forecaster import Forecaster
from shared.duel.model_answers import Argument, Ruling
from shared.duel.terms import Asked
from shared.names import IDENTITIES
from shared.protocol.chain import NO_PREVIOUS, chained, projection
from shared.protocol.duel import DuelVerdict, Turn
from shared.protocol.record import Estimate, Forecast, Probability, QuotedOutcome, Resolution
from shared.store.schema import migrate

MODEL = "local:scripted"


def unrelated_question(number):
    """Each is about a town of its own, since questions that differ only in a number are joined."""
    town = "".join("bcdfghjklm"[int(digit)] + "o" for digit in str(number))
    return f"Will Z{town} flood?"


class Scribe:
    def __init__(self, home):
        self.roster = enrol(home / "keys", IDENTITIES)
        self.keys = {name: Identity.load(home / "keys", name) for name in IDENTITIES}
        self.path = home / "data.db"
        migrate(self.path)
        with closing(sqlite3.connect(self.path)) as db:
            last = db.execute("SELECT seq, hash FROM record ORDER BY seq DESC LIMIT 1").fetchone()
        self._seq, self._head = last or (0, NO_PREVIOUS)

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
        self,
        market,
        judge,
        price=0.5,
        openings=(0.6, 0.2),
        model=MODEL,
        told=None,
        at=None,
        **changes,
    ):
        """It was made `at`, or an hour ago, and its market ended soon after. Gives its id.

        A side costs a cent more than its price. `told` changes what the judge signs. `changes` are
        to what the entry says: of itself, of its outcome, or of a probability by name.
        """
        id, made_at = f"duel-{self._seq}", at or now() - timedelta(hours=1)
        about = {"duel_id": id, "market_id": market, "model": model, "produced_at": made_at}
        about["prompt_sha256"] = None if model == "baseline" else "ab" * 32
        question, outcome = changes.get("question", f"{market}?"), changes.get("outcome", "Yes")
        about["asked"] = Asked(
            question=question, outcomes=["Yes", "No"], outcome="Yes", is_rejudging=False
        )
        ruling = Ruling(reasoning="Why.", winner="bull", confidence=0.6, probability=judge)
        stated = [("judge", judge, "judge", DuelVerdict(**about | (told or {}), ruling=ruling))]
        for round, (role, chance) in enumerate(zip(("bull", "bear"), openings, strict=False)):
            argument = Argument(
                reasoning="r", message_to_peer="m", probability=chance, confidence=0.5
            )
            turn = Turn(**about, round=round, role=role, argument=argument)
            stated.append((f"{role}_opening", chance, role, turn))
        if mine := changes.get("mine"):
            stated.append(("mine", mine, "moderator", Estimate(**about, chances={"Yes": mine})))
        quoted = {"price": price, "blend": price, "ends_at": made_at + timedelta(minutes=1)}
        quoted |= {"cost_to_back": price + 0.01, "cost_to_oppose": 1.01 - price} if price else {}
        fields = {
            "id": id,
            "mode": "live",
            "forecaster": Forecaster(models=[model]),
            "prompt_sha256": about["prompt_sha256"],
            "market_id": market,
            "question": question,
            "category": None,
            "made_at": made_at,
            "was_open": True,
            "outcomes": [QuotedOutcome(**quoted | changes, name=outcome)],
            "probabilities": [
                Probability(
                    name=name,
                    chances={outcome: changes.get(name, chance)},
                    signed=self.sealed(author, message),
                )
                for name, chance, author, message in stated
            ],
        }
        self.append("moderator", Forecast(**fields | changes))
        return id

    def outside(self, name, market, chance, at=None, **changes):
        """A forecast from outside, on the same terms as `forecast`."""
        at, chances = at or now() - timedelta(hours=1), {"Yes": chance}
        question = changes.get("question", f"{market}?")
        asked = Asked(question=question, outcomes=["Yes"], outcome=None, is_rejudging=False)
        about = {"duel_id": f"duel-{self._seq}", "market_id": market, "asked": asked}
        estimate = Estimate(**about, chances=chances, model=name, produced_at=at)
        stated = Probability(
            name="outside", chances=chances, signed=self.sealed("moderator", estimate)
        )
        fields = {"forecaster": Forecaster.outside(name), "prompt_sha256": None}
        fields |= {"probabilities": [stated], "final": "outside"}
        self.forecast(market, chance, openings=(), at=at, **fields | changes)

    def resolve(self, market, winner, author="bookkeeper", **changes):
        fields = {"market_id": market, "result": "resolved", "winner": winner}
        self.append(author, Resolution(**fields | changes))

    def history(self, count):
        """A judge that calls four markets in five, where the price calls none."""
        for number in range(count):
            is_yes, is_right = number % 2 == 0, number % 5 != 0
            judge, price = 0.8 if is_yes == is_right else 0.2, 0.45 + number % 11 / 100
            self.forecast(f"m{number}", judge, price, question=unrelated_question(number))
            self.resolve(f"m{number}", "Yes" if is_yes else "No")

"""What Manifold's questions and answers mean. Nothing here touches the network."""

from collections.abc import Mapping
from decimal import Decimal
from typing import Annotated, Any, Self

from pydantic import BaseModel, ConfigDict, Field
from pydantic.alias_generators import to_camel

from mesh.errors import MeshError
from mesh.text import one_line
from shared.clock import Moment, now
from shared.markets.contracts import event_of
from shared.markets.costs import complement, order_book_cost
from shared.markets.market import BAD_MARKET, UNKNOWN_MARKET, Market, Outcome, Status
from shared.markets.order_books import MarketMaker
from shared.markets.parse import IfReadable, Listed, Price, Size
from shared.markets.payout import Payout
from shared.markets.rules import rules_from
from shared.markets.sides import books_of, distinct_names, yes_and_no
from shared.markets.tradable import Halt, first_of, halt_from_clock

KEY = r"[A-Za-z0-9_-]{1,150}"
WITH_ANSWERS = ("MULTIPLE_CHOICE", "FREE_RESPONSE")
WITH_RANGES = ("MULTI_NUMERIC", "DATE")
"""Types whose answers are either ranges, which add up to 1, or thresholds, which do not."""

_EVEN = Decimal("0.5")
_TOLERANCE = Decimal("0.001")


class _Traded(BaseModel):
    """A question or one of its answers. Either can be a Yes-or-No market."""

    model_config = ConfigDict(alias_generator=to_camel, coerce_numbers_to_str=True)

    id: Annotated[str, Field(pattern=f"^{KEY}$")]
    probability: Price | None = None
    pool: IfReadable[dict[str, Size]] = None
    p: IfReadable[Price] = None
    volume: IfReadable[Size] = None
    created_time: IfReadable[Moment] = None
    resolution: str | None = None
    resolution_time: IfReadable[Moment] = None
    resolution_probability: IfReadable[Price] = None

    def curve(self, buys_yes: bool) -> MarketMaker | None:
        """Return the pool's curve, or None if the pool does not give the quoted probability.

        It ignores resting limit orders, which could only improve the price.
        """
        yes, no = ((self.pool or {}).get(side) for side in ("YES", "NO"))
        weight = _EVEN if self.p is None else self.p
        if not (yes and no and 0 < weight < 1) or self.probability is None:
            return None
        maker = MarketMaker(yes, no, weight)
        if abs(maker.probability - self.probability) > _TOLERANCE:
            return None
        return maker if buys_yes else MarketMaker(no, yes, 1 - weight)


class ManifoldAnswer(_Traded):
    text: str
    is_other: bool = False


class Question(_Traded):
    question: str
    outcome_type: str
    url: str | None = None
    text_description: str | None = None
    group_slugs: Listed[str] = []
    close_time: IfReadable[Moment] = None
    sports_start_timestamp: IfReadable[Moment] = None
    is_resolved: bool = False
    should_answers_sum_to_one: bool | None = None
    listed: Listed[IfReadable[ManifoldAnswer]] = Field([], alias="answers")

    @property
    def answers(self) -> list[ManifoldAnswer]:
        return list(filter(None, self.listed))

    @property
    def has_answers(self) -> bool:
        is_told = self.should_answers_sum_to_one is not None
        return self.outcome_type in WITH_ANSWERS or (self.outcome_type in WITH_RANGES and is_told)

    @property
    def has_separate_answers(self) -> bool:
        return self.has_answers and self.should_answers_sum_to_one is False

    def answer(self, id: str) -> ManifoldAnswer:
        found = next((each for each in self.answers if each.id == id), None)
        if found is None:
            self._require_every_answer()
            raise MeshError(f'"{self._title}" has no answer {id}.', UNKNOWN_MARKET)
        return found

    def split_by(self, shares: Mapping[str, Decimal]) -> Self:
        """Return it with each answer's share of the payout as that answer's probability."""
        listed = [
            each and each.model_copy(update={"probability": shares.get(each.id, Decimal(0))})
            for each in self.listed
        ]
        return self.model_copy(update={"listed": listed})

    def market(self, answer_id: str = "") -> Market:
        if answer_id:
            if not self.has_separate_answers:
                raise MeshError(
                    f'"{self._title}" is one market; give manifold:{self.id}.', BAD_MARKET
                )
            return self._separate(self.answer(answer_id))
        if self.outcome_type == "BINARY":
            return self._binary(self, self.resolution, id=self.id, question=self.question)
        if not self.has_answers:
            raise MeshError(
                f'"{self._title}" is a Manifold market of type {one_line(self.outcome_type, 40)}; '
                "only Yes-or-No and multiple-choice ones can be debated.",
                BAD_MARKET,
            )
        # A winner or a cancellation settles the other answers, whatever is wrong with one.
        if self.resolution not in ("CANCEL", *(each.id for each in self.answers)):
            self._require_every_answer()
        return self._event() if self.has_separate_answers else self._exclusive()

    def _require_every_answer(self) -> None:
        if None in self.listed:
            raise MeshError(f'"{self._title}" has an answer that cannot be read.', BAD_MARKET)

    @property
    def _title(self) -> str:
        return one_line(self.question, 200)

    @property
    def _has_closed(self) -> bool:
        return self.is_resolved or (self.close_time is not None and self.close_time <= now())

    @property
    def _halt(self) -> Halt | None:
        """Why it cannot be traded. Until someone bets, its probability is only its author's."""
        untraded: Halt | None = "untraded" if self.volume == 0 else None
        return first_of(halt_from_clock(self.sports_start_timestamp, None), untraded)

    def _event(self) -> Market:
        contracts = [self._separate(each) for each in self.answers]
        if not contracts:
            raise MeshError(f'"{self._title}" has no answers yet.', BAD_MARKET)
        if len(contracts) == 1:
            return contracts[0]
        # An answer means nothing without the question, whose blank it may fill.
        asked = [each.model_copy(update={"question": self.question}) for each in contracts]
        return event_of(
            asked,
            {f"{self.id}/{each.id}": each.text for each in self.answers},
            id=self.id,
            **contracts[0].model_dump(include={"category", "url"}),
            question=self.question,
        )

    def _separate(self, answer: ManifoldAnswer) -> Market:
        return self._binary(
            answer,
            answer.resolution or ("CANCEL" if self.resolution == "CANCEL" else None),
            id=f"{self.id}/{answer.id}",
            question=f"{self.question} ({one_line(answer.text, 300)})",
            event_id=f"manifold:{self.id}",
        )

    def _binary(self, traded: _Traded, result: str | None, **fields: Any) -> Market:
        part = traded.resolution_probability
        payout = _payout(result, traded.probability if part is None else part)
        winner = {"YES": "Yes", "NO": "No"}.get(result or "")
        status = self._status(result, winner)
        price = _price(traded, result, payout)
        # A separate answer opens at 50%. Its volume alone may be 0 for want of a record.
        untraded: Halt | None = "untraded" if traded.volume == 0 and price == _EVEN else None
        halt = first_of(self._halt, untraded) if status == "open" else "closed"
        yes = _outcome("Yes", traded, price, status, halt).model_copy(update={"payout": payout})
        return self._market(traded, status, outcomes=yes_and_no(yes), resolution=winner, **fields)

    def _exclusive(self) -> Market:
        names = distinct_names({each.id: each.text for each in self.answers})
        winner = names.get(self.resolution or "")
        status = self._status(self.resolution, winner)

        def outcome(answer: ManifoldAnswer) -> Outcome:
            # `split_by` has made an answer's probability its share of a split. The old parimutuel
            # markets, whose split is `MKT`, give no shares.
            share = answer.probability if self.resolution != "MKT" else None
            payout = _payout(self.resolution, share)
            if winner:
                payout = Payout.of(has_won=answer.id == self.resolution)
            price = _price(answer, self.resolution, payout)
            about = {"is_catch_all": answer.is_other, "added_at": answer.created_time}
            return _outcome(names[answer.id], answer, price, status, self._halt).model_copy(
                update=about | {"payout": payout}
            )

        return self._market(
            self,
            status,
            id=self.id,
            question=self.question,
            outcomes=list(map(outcome, self.answers)),
            resolution=winner,
        )

    def _status(self, result: str | None, winner: str | None) -> Status:
        if winner:
            return "resolved"
        if result in ("CANCEL", "MKT", "CHOOSE_MULTIPLE"):
            return "void" if result == "CANCEL" else "split"
        return "closed" if result or self._has_closed else "open"

    def _market(self, traded: _Traded, status: Status, **fields: Any) -> Market:
        ends = filter(None, [self.close_time, traded.resolution_time])
        is_own_link = (self.url or "").startswith("https://manifold.markets/")
        return Market(
            venue="manifold",
            rules=rules_from([self.text_description]),
            status=status,
            opened_at=traded.created_time,
            starts_at=self.sports_start_timestamp,
            closes_at=self.close_time,
            closed_at=None if status == "open" else min(ends, default=None),
            category=next((one_line(slug, 100) for slug in self.group_slugs), None),
            url=self.url if is_own_link else None,
            fee_rate=Decimal(0),
            **fields,
        )


def _payout(resolution: str | None, probability: Decimal | None) -> Payout | None:
    """Return what Yes paid, which is `probability` if the resolution names no side."""
    paid = {"YES": Decimal(1), "NO": Decimal(0), "CANCEL": None}
    if probability is not None:
        paid |= dict.fromkeys(("MKT", "CHOOSE_MULTIPLE"), probability)
    return Payout(per_share=paid[resolution]) if resolution in paid else None


def _price(traded: _Traded, result: str | None, payout: Payout | None) -> Decimal | None:
    """Return the probability or, after a result, what was paid."""
    if payout:
        return payout.per_share
    return None if result else traded.probability


def _outcome(
    name: str, traded: _Traded, price: Decimal | None, status: Status, halt: Halt | None
) -> Outcome:
    """Build an outcome that costs its probability, since there is no fee and no spread."""
    offer = price if status == "open" else None
    return Outcome(
        name=name,
        price=price,
        cost_to_back=order_book_cost(offer),
        cost_to_oppose=order_book_cost(complement(offer)),
        books=books_of(traded.id),
        halt="closed" if traded.resolution else halt,
    )

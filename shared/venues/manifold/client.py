"""Manifold, a play-money venue, through its public API, which needs no key to read."""

import math
import re
from collections.abc import Sequence
from contextlib import aclosing, suppress
from datetime import datetime
from decimal import Decimal
from typing import Any

import httpx2
from pydantic import BaseModel, Field

from mesh.errors import MeshError
from mesh.text import one_line
from shared.clock import Moment
from shared.markets.client import VenueClient, paced
from shared.markets.links import MarketLink
from shared.markets.market import BAD_MARKET, UNKNOWN_MARKET, Market, Outcome
from shared.markets.order_books import MarketMaker
from shared.markets.paging import (
    Batches,
    Cursor,
    ListingQuery,
    MarketPage,
    OutOfReach,
    Page,
    ReadMarkets,
    UnparsedRow,
    after_offset,
    pages,
    readable,
    unreadable,
)
from shared.markets.parse import Price, field_of, read_market, rows_of
from shared.markets.price_history import Point
from shared.markets.sides import side_of
from shared.venues.manifold import SPEC, ManifoldSettings, accounts
from shared.venues.manifold.records import KEY, WITH_ANSWERS, WITH_RANGES, Question

NAME = SPEC.title
PER_S = 400 / 60
"""400 requests a minute, of the 500 that an address is allowed."""
_PAGE = 1000
_SMALLEST_PAGE = 100
_LAST_OFFSET = 1000
_MOST_BETS = 5000
_SECTIONS = ("browse", "dashboard", "group", "leagues", "news", "post", "topic")


class _Bet(BaseModel):
    placed_at: Moment = Field(alias="createdTime")
    probability: Price = Field(alias="probAfter")
    answer_id: str | None = Field(None, alias="answerId")


class _Shares(BaseModel):
    by_answer: dict[str, Price] = Field(alias="answerProbs", min_length=1)


class Client(VenueClient):
    account_name = staticmethod(accounts.name_in)

    def __init__(self, settings: ManifoldSettings, http: httpx2.AsyncClient) -> None:
        self._api = paced(NAME, http, settings.manifold_api_url, PER_S)
        self.accounts = accounts.Users(self._api)

    def id_in(self, link: MarketLink) -> str | None:
        """Return a link's slug, followed by an answer's id if it has one."""
        match link.path[1:] if link.path[:1] == ["embed"] else link.path:
            case [user, slug, *answer] if user not in _SECTIONS and len(answer) <= 1:
                return "/".join([slug, *answer])
        return None

    async def market(self, id: str) -> Market:
        """Fetch by id or slug; for one of a set of separate answers, add `/` and its id."""
        if not re.fullmatch(f"{KEY}(/{KEY})?", id):
            raise MeshError(f'"{one_line(id, 80)}" is not a Manifold id or slug.', BAD_MARKET)
        key, _, answer_id = id.partition("/")
        return read_market(NAME, (await self._question(key)).market, answer_id)

    async def batch(self, markets: Sequence[Market]) -> dict[str, Market]:
        """Fetch each question once for all its answers. No documented call reads more."""
        unread: list[UnparsedRow] = []
        answers = [each.id.partition("/") for each in markets if "/" in each.id]
        with suppress(MeshError):
            for key in dict.fromkeys(key for key, _, _ in answers):
                question = await self._question(key)
                unread += [(question.market, answer) for of, _, answer in answers if of == key]
        return readable(NAME, unread)

    def lists(self, query: ListingQuery) -> list[ReadMarkets]:
        """Return the list of Yes-or-No markets. Each other market's answers would take a call."""
        sort = "close-date" if query.ends_by else "24-hour-vol"
        last_ms = query.ends_by.timestamp() * 1000 if query.ends_by else math.inf

        async def read_page(offset: Cursor) -> MarketPage:
            rows, following = await self._open(
                offset, query.page_size, term="", sort=sort, contractType="BINARY"
            )
            reached = field_of(rows[-1], "closeTime") if rows else None
            is_past_the_dates = isinstance(reached, int | float) and reached > last_ms
            return [(_binary, row) for row in rows], None if is_past_the_dates else following

        return [read_page]

    async def matching(self, text: str, most: int) -> Batches:
        async for rows in pages(NAME, lambda offset: self._open(offset, most, term=text)):
            yield []  # It has answered, even if no row can be debated.
            for row in rows:
                if (kind := field_of(row, "outcomeType")) in (*WITH_ANSWERS, *WITH_RANGES):
                    yield await self._markets_in(row)
                elif kind in ("BINARY", None):
                    yield [(_binary, row)]

    async def depth(self, market: Market, outcome: Outcome, backs: bool) -> MarketMaker | None:
        """Fetch the market maker's curve. Exclusive answers have none, as a bet moves them all."""
        if outcome.books is None:
            return None
        traded_id, buys_yes = side_of(outcome.books, backs)
        question = await self._question(market.id.partition("/")[0])
        if traded_id == question.id:
            return question.curve(buys_yes)
        return question.answer(traded_id).curve(buys_yes) if question.has_separate_answers else None

    async def history(self, market: Market, outcome: Outcome, since: datetime) -> list[Point]:
        if outcome.books is None:
            return []
        traded_id, is_yes = side_of(outcome.books)
        question_id = market.id.partition("/")[0]
        answer_id = None if traded_id == question_id else traded_id

        async def read_page(before: Cursor) -> Page:
            page = await self._api.get(
                "/bets",
                contractId=question_id,
                answerId=answer_id,
                afterTime=max(0, int(since.timestamp() * 1000)),
                before=before,
                limit=_PAGE,
                # These record how a bet on one answer moved the others.
                includeZeroShareRedemptions="true",
            )
            rows = rows_of(NAME, page or [])
            return rows, str(field_of(rows[-1], "id")) if len(rows) >= _PAGE else None

        bets: list[_Bet] = []
        async with aclosing(pages(NAME, read_page)) as newest_first:
            async for rows in newest_first:
                bets += [read_market(NAME, _Bet.model_validate, row) for row in rows]
                if len(bets) >= _MOST_BETS:
                    break
        return [
            (bet.placed_at, bet.probability if is_yes else 1 - bet.probability)
            for bet in reversed(bets)
            if bet.answer_id == answer_id
        ]

    async def price_at(
        self, market: Market, outcome: Outcome, since: datetime, at: datetime
    ) -> Decimal | None:
        """Fetch the price after the last bet, however old: nothing else moves it."""
        if outcome.books is None:
            return None
        traded_id, is_yes = side_of(outcome.books)
        question_id = market.id.partition("/")[0]
        page = await self._api.get(
            "/bets",
            contractId=question_id,
            answerId=None if traded_id == question_id else traded_id,
            beforeTime=int(at.timestamp() * 1000),
            limit=1,
            includeZeroShareRedemptions="true",
        )
        for row in rows_of(NAME, page or []):
            price = read_market(NAME, _Bet.model_validate, row).probability
            return price if is_yes else 1 - price
        return None

    async def _question(self, key: str) -> Question:
        for kind in ("slug", "market") if "-" in key else ("market", "slug"):
            if (raw := await self._api.get(f"/{kind}/{key}")) is not None:
                question = read_market(NAME, Question.model_validate, raw)
                is_split = question.resolution == "CHOOSE_MULTIPLE"
                return await self._with_shares(question) if is_split else question
        raise MeshError(f"Manifold has no market {key}.", UNKNOWN_MARKET)

    async def _with_shares(self, question: Question) -> Question:
        """Fetch each answer's share of a split. The question itself has only their last prices."""
        raw = await self._api.get(f"/market/{question.id}/prob")
        return question.split_by(read_market(NAME, _Shares.model_validate, raw).by_answer)

    async def _markets_in(self, row: Any) -> list[UnparsedRow]:
        """Fetch a search result's whole question, since the result has no answers."""
        try:
            question = await self._question(read_market(NAME, Question.model_validate, row).id)
        except MeshError as error:
            return [unreadable(error)]
        ids = [each.id for each in question.answers] if question.has_separate_answers else []
        return [(question.market, answer_id) for answer_id in ["", *ids]]

    async def _open(self, offset: Cursor, most: int, **filters: str) -> Page:
        if int(offset or 0) > _LAST_OFFSET:
            raise OutOfReach(f"{NAME} lists only its first {int(offset or 0):,} markets.")
        size = min(max(most, _SMALLEST_PAGE), _PAGE)
        page = await self._api.get(
            "/search-markets", filter="open", limit=size, offset=offset, **filters
        )
        rows = rows_of(NAME, page)
        return rows, after_offset(offset, rows, size)


def _binary(row: Any) -> Market:
    return Question.model_validate(row).market()

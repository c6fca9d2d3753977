"""Stand-ins for Polymarket's Gamma API, Delphi's REST API and its chain.

Their own markets are made up. Recorded ones are read from beside the checkout, where present.
"""

import json
from datetime import timedelta
from pathlib import Path

import pytest

from shared.clock import now, stamp
from tests.support.server import NOT_FOUND, Reply, StandIn

RECORDINGS = Path(__file__).parents[3] / "shared" / "data" / "venues"

DELPHI_KEY = "delphi-secret-key-0123456789"
RPC_TOKEN = "rpc-secret-token-0123456789"
CURRENT_GATEWAY = "0x982a67aE92D8de361957249fB2BB4a62BCc6A8d5"
LEGACY_GATEWAY = "0x4e4e85c52E0F414cc67eE88d0C649Ec81698d700"
RAIN_LINK = "https://polymarket.com/event/weather/rain"


def recording(name):
    path = RECORDINGS / name
    if not path.exists():
        pytest.skip(f"the recording {name} is not in ../shared/data/venues")
    return json.loads(path.read_text("utf-8"))


def page_of(rows, query, cursor_name, largest):
    start = int(query.get(cursor_name, 0))
    end = start + min(int(query["limit"]), largest)
    return rows[start:end], str(end) if end < len(rows) else ""


def hours_on(hours):
    return stamp(now() + timedelta(hours=hours))


def prices(market):
    return {each.name: each.price and float(each.price) for each in market.outcomes}


def gamma_market(**changes):
    return {
        "id": "1",
        "slug": "rain",
        "conditionId": "0x" + "ab" * 32,
        "question": "Will it rain in Lisbon on New Year's Day?",
        "description": "Resolves Yes on 1 mm or more.",
        "outcomes": '["Yes", "No"]',
        "outcomePrices": '["0.437", "0.563"]',
        "clobTokenIds": '["11", "22"]',
        "bestBid": 0.427,
        "bestAsk": 0.447,
        "endDate": "2099-01-01T00:00:00Z",
        "active": True,
        "closed": False,
    } | changes


def quoted_at(price, spread=0.02):
    """The fields of a Gamma market that give its price."""
    return {
        "outcomePrices": [str(round(price, 3)), str(round(1 - price, 3))],
        "bestBid": round(price - spread / 2, 3),
        "bestAsk": round(price + spread / 2, 3),
    }


def polymarket_position(market, index, size, price=0.4, **changes):
    """A row of `/v2/positions`, with the fields that the official client reads."""
    return {
        "token_id": json.loads(market["clobTokenIds"])[index],
        "condition_id": market["conditionId"],
        "current_size": size,
        "avg_price": price,
        "entry_cost_usdc": size * price,
        "entry_fees_usdc": 0,
        "current_price": 0.5,
        "status": "OPEN",
        "redeemable": False,
        "title": market["question"],
        "slug": market["slug"],
        "outcome": json.loads(market["outcomes"])[index],
        "outcome_index": index,
    } | changes


def _is_within(row, query):
    """Gamma's filters on the end date and the liquidity. A row with no date passes neither."""
    first, last = query.get("end_date_min"), query.get("end_date_max")
    end = (row.get("endDate") or "")[:19]
    is_liquid = float(row.get("liquidity") or 0) >= float(query.get("liquidity_num_min", 0))
    return is_liquid and (not first or end >= first[:19]) and (not last or "" < end <= last[:19])


class Gamma(StandIn):
    def __init__(self):
        super().__init__()
        self.reset()

    def reset(self):
        self.markets, self.events, self.upcoming = [gamma_market()], [], []
        self.books, self.histories = {}, {}
        self.trades = {}
        self.wallets, self.positions = {}, {}
        """The wallet that holds for each address with a profile, and what each wallet holds."""

    def answer(self, request):
        if request.path == "/public-profile":
            wallet = self.wallets.get(request.query["address"])
            return Reply({"proxyWallet": wallet}) if wallet else NOT_FOUND
        if request.path == "/v2/positions":
            held = self.positions.get(request.query["user"], [])
            rows, cursor = page_of(held, request.query, "cursor", 1000)
            more = {"has_more": bool(cursor), "next_cursor": cursor or None}
            return Reply({"data": rows, "pagination": more})
        if request.path == "/v2/trades":
            return Reply({"data": self.trades.get(request.query["user"], [])})
        if request.path == "/v2/prices-history" and "as_of" in request.query:
            past = self.histories.get(request.query["token_id"], [])
            known = [each for each in past if each["t"] <= int(request.query["as_of"])][-1:]
            rows = [{"timestamp": e["t"], "price": e["p"], "resolution_seconds": 60} for e in known]
            return Reply({"data": rows})
        return self._of_markets(request)

    def _of_markets(self, request):
        match request.path.strip("/").split("/"):
            case ["book"] if (token := request.query["token_id"]) in self.books:
                asks = [
                    {"price": str(price), "size": str(size)} for price, size in self.books[token]
                ]
                return Reply({"asset_id": token, "bids": [], "asks": asks})
            case ["markets" | "events" as kind, "keyset"]:
                rows, cursor = page_of(
                    self._listed(kind, request), request.query, "after_cursor", 100
                )
                return Reply({kind: rows} | ({"next_cursor": cursor} if cursor else {}))
            case ["public-search"]:
                query, size = request.query, int(request.query["limit_per_type"])
                hits = [row for row in self.events if query["q"].lower() in row["title"].lower()]
                end = int(query["page"]) * size
                more = {"hasMore": end < len(hits)}
                return Reply({"events": hits[end - size : end], "pagination": more})
            case ["prices-history"]:
                return Reply({"history": self.histories.get(request.query["market"], [])})
            case [kind, "slug", slug]:
                return self._find(kind, "slug", slug)
            case [kind, id]:
                return self._find(kind, "id", id)
        return NOT_FOUND

    def _listed(self, kind, request):
        """Only open markets of version 1, unless others are asked for."""
        ids, versions = request.all("id"), request.all("version") or ["v1"]
        conditions = request.all("condition_ids")
        return [
            row
            for row in (self.events if kind == "events" else self.markets)
            if not isinstance(row, dict)
            or (
                (not ids or str(row["id"]) in ids)
                and (not conditions or row.get("conditionId") in conditions)
                and row.get("version", "v1") in versions
                and _is_within(row, request.query)
                and bool(row.get("closed")) == (request.query.get("closed") == "true")
            )
        ]

    def _find(self, kind, field, value):
        rows = self.events if kind == "events" else self.markets
        return next((Reply(row) for row in rows if row.get(field) == value), NOT_FOUND)


class Delphi(StandIn):
    """REST under /api and JSON-RPC under /rpc. Probabilities follow from shares: q² / Σq²."""

    def __init__(self):
        super().__init__()
        self.reset()

    def reset(self):
        self.markets, self.pools, self.upcoming = {}, {}, []
        self.terms = {}
        """Words of `getMarket` to change: 3 is the trading deadline, and 7 the fees taken."""

    def add(self, address, question, outcomes, shares, gateway=CURRENT_GATEWAY, **changes):
        self.markets[address] = {
            "id": address,
            "appMarketId": f"00000000-0000-4000-8000-{len(self.markets):012d}",
            "status": "open",
            "category": "crypto",
            "resolvesAt": "2099-05-31T22:00:00.000Z",
            "winningOutcomeIdx": None,
            "tradingFee": "20000000000000000",
            "dataSources": ["a public ledger"],
            "metadata": {
                "question": question,
                "outcomes": outcomes,
                "model": {"model_identifier": "settler", "prompt_context": "Settle by the book."},
            },
        } | changes
        self.pools[address] = (gateway, shares)

    def answer(self, request):
        if request.path == f"/rpc/{RPC_TOKEN}":
            return Reply({"jsonrpc": "2.0", "id": request.body["id"], **self._call(request.body)})
        if request.headers.get("x-api-key") != DELPHI_KEY:
            return Reply({"error": "missing X-API-Key header"}, 401)
        if request.path == "/api/markets":
            wanted = request.query.get("status")
            rows = [row for row in self.markets.values() if wanted in (None, row["status"])]
            skip, limit = int(request.query["skip"]), min(int(request.query["limit"]), 50)
            return Reply({"markets": rows[skip : skip + limit] or None})
        market = self.markets.get(request.path.removeprefix("/api/markets/"))
        return Reply(market) if market else NOT_FOUND

    def _call(self, body):
        call = body["params"][0]
        selector, data = call["data"][:10], bytes.fromhex(call["data"][10:])
        words = [int.from_bytes(data[at : at + 32]) for at in range(0, len(data), 32)]
        gateway, shares = self.pools[f"0x{words[0]:040x}"]
        if (selector, call["to"]) == ("0xd59c9eb6", gateway):
            is_open = self.markets[f"0x{words[0]:040x}"]["status"] == "open"
            return {"result": f"0x{int(not is_open):064x}"}
        if (selector, call["to"]) == ("0xd4dfadbf", gateway):
            pool = round(10**6 * sum(share**2 for share in shares) ** 0.5)
            terms = {3: 4083948000, 6: pool, 7: 20_000} | self.terms.get(f"0x{words[0]:040x}", {})
            return {"result": "0x" + "".join(f"{terms.get(at, 0):064x}" for at in range(11))}
        if (body["method"], selector, call["to"]) != ("eth_call", "0xb8abeeec", gateway):
            return {"error": {"code": 3, "message": "execution reverted"}}
        count, *indexes = words[words[1] // 32 :]
        total = sum(share**2 for share in shares)
        values = [10**18 * shares[index] ** 2 // total for index in indexes[:count]]
        return {"result": "0x" + "".join(f"{word:064x}" for word in [32, len(values), *values])}

"""A stand-in for Manifold's API. Its own markets are made up."""

from tests.support.server import NOT_FOUND, Reply, StandIn

_ONLY_IN_FULL = ("answers", "shouldAnswersSumToOne", "textDescription")


def manifold_market(id="rain1", **changes):
    return {
        "id": id,
        "slug": f"will-it-{id}",
        "url": f"https://manifold.markets/ana/will-it-{id}",
        "question": "Will it rain in Porto?",
        "textDescription": "Resolves Yes on 1 mm or more.",
        "outcomeType": "BINARY",
        "mechanism": "cpmm-1",
        "probability": 0.25,
        "pool": {"YES": 300, "NO": 100},
        "p": 0.5,
        "totalLiquidity": 100,
        "volume": 900,
        "closeTime": 4070908800000,
        "isResolved": False,
    } | changes


def manifold_choice(chances, exclusive=True, id="city1", **changes):
    answers = [
        {
            "id": f"a{index}",
            "text": text,
            "probability": chance,
            "pool": {"YES": 400 * (1 - chance), "NO": 400 * chance},
        }
        for index, (text, chance) in enumerate(chances.items())
    ]
    market = manifold_market(id, outcomeType="MULTIPLE_CHOICE", mechanism="cpmm-multi-1")
    del market["probability"], market["pool"], market["p"]
    about = {"question": "Where will it rain?", "shouldAnswersSumToOne": exclusive}
    return market | about | {"answers": answers} | changes


def manifold_metric(answer_id=None, **shares):
    """Each share cost a quarter."""
    spent = {side: count / 4 for side, count in shares.items()}
    return {"answerId": answer_id, "totalShares": shares, "totalSpent": spent}


class Manifold(StandIn):
    def __init__(self):
        super().__init__()
        self.reset()

    def reset(self):
        self.markets, self.bets, self.upcoming = [], [], []
        self.users, self.metrics = {}, {}
        """Each name's id, and each id's metrics by market."""
        self.shares = {}
        """What a split paid, by answer id. The market's own record keeps the last prices."""

    def answer(self, request):
        match request.path.removeprefix("/v0/").split("/"):
            case ["market" | "slug" as kind, key]:
                field = "id" if kind == "market" else "slug"
                return next(
                    (Reply(row) for row in self.markets if row.get(field) == key), NOT_FOUND
                )
            case ["market", id, "prob"]:
                answers = next(row["answers"] for row in self.markets if row["id"] == id)
                prices = {each["id"]: each["probability"] for each in answers}
                return Reply({"answerProbs": prices | self.shares})
            case ["search-markets"]:
                return self._search(request.query)
            case ["bets"]:
                return self._bets(request.query)
            case ["user", name] if name in self.users:
                return Reply({"id": self.users[name], "username": name})
            case ["get-user-contract-metrics-with-contracts"]:
                return self._positions(request.query)
        return NOT_FOUND

    def _positions(self, query):
        """Without `perAnswer`, a market with answers gives only the summary of them all."""
        held, offset = self.metrics.get(query["userId"], {}), int(query.get("offset", 0))
        rows = [row for row in self.markets if row["id"] in held][offset:][: int(query["limit"])]
        is_whole = query.get("perAnswer") == "true"
        metrics = {
            row["id"]: [each for each in held[row["id"]] if is_whole or not each["answerId"]]
            for row in rows
        }
        shown = ("id", "question", "slug", "outcomeType", "mechanism", "isResolved", "answers")
        contracts = [{name: row[name] for name in shown if name in row} for row in rows]
        return Reply({"metricsByContract": metrics, "contracts": contracts})

    def _search(self, query):
        offset, limit = int(query.get("offset", 0)), int(query["limit"])
        if max(offset, limit) > 1000:
            return Reply({"message": "offset and limit are at most 1000"}, 400)
        rows = [
            {name: value for name, value in row.items() if name not in _ONLY_IN_FULL}
            for row in self.markets
            if query.get("term", "").lower() in row["question"].lower()
            and query.get("contractType") in (None, row["outcomeType"])
        ]
        return Reply(rows[offset : offset + limit])

    def _bets(self, query):
        rows = [
            bet
            for bet in sorted(self.bets, key=lambda bet: -bet["createdTime"])
            if int(query.get("afterTime", 0)) < bet["createdTime"]
            and bet["createdTime"] < float(query.get("beforeTime", "inf"))
            and query.get("userId") in (None, bet.get("userId"))
            and query.get("answerId") in (None, bet.get("answerId"))
        ]
        if "before" in query:
            rows = rows[[bet["id"] for bet in rows].index(query["before"]) + 1 :]
        return Reply(rows[: int(query["limit"])])

"""The bookkeeper's holdings, asked as the services ask them but with no mesh between."""

from types import SimpleNamespace

from shared.services.holdings import orders
from shared.services.holdings.report import holdings_report
from tests.support.venues import gamma_market

SIGNER, WALLET = "0x" + "a1" * 20, "0x" + "b2" * 20
HANDLERS = {"set_holdings": "set", "follow_account": "follow", "remove_holdings": "remove"}


class Bench:
    def __init__(self, database, venues, keeper):
        self.database, self.venues, self.keeper = database, venues, keeper

    async def request(self, _, message, *__):
        sent = type(message).model_validate_json(message.model_dump_json())
        return await getattr(self.keeper, HANDLERS[sent.type])(SimpleNamespace(message=sent))

    async def add(self, market, outcome, shares, **paid):
        order = orders.HoldingOrder(market_id=market, outcome=outcome, shares=shares, **paid)
        return await orders.change_holdings(self, order.message())

    async def load(self, *rows, header="market,outcome,shares", name=None):
        order = orders.ImportOrder(text="\n".join([header, *rows]), name=name)
        return await orders.import_holdings(self, self.database, self.venues, order)

    async def follow(self, account):
        return await orders.change_holdings(self, orders.AccountOrder(account=account).message())

    async def remove(self, **which):
        order = await orders.removal(self.database, self.venues, **which)
        return await orders.change_holdings(self, order)

    async def report(self):
        async with self.database.reading() as tx:
            return await holdings_report(tx)

    async def held(self):
        lines = (await self.report()).holdings
        return sorted((each.market_id, each.side, each.shares) for each in lines)


def numbered(product, id, **changes):
    about = {"id": str(id), "slug": f"m{id}", "conditionId": f"0x{id:064x}"}
    row = gamma_market(**about, clobTokenIds=f'["{id}1", "{id}2"]', **changes)
    product.gamma.markets.append(row)
    return row

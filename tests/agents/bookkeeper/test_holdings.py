"""Holdings, from the service to a real store and the venues' stand-ins, with no mesh between."""

import asyncio
from datetime import UTC, datetime
from decimal import Decimal

import pytest

from mesh.errors import MeshError
from scripts.views.holdings import show_holdings
from shared.markets.venues import account_in
from tests.support.holdings import SIGNER, WALLET, numbered
from tests.support.kalshi import kalshi_market
from tests.support.manifold import manifold_choice, manifold_market, manifold_metric
from tests.support.server import Reply
from tests.support.venues import polymarket_position, quoted_at


async def test_a_holding_is_worth_what_the_bids_would_pay_after_fees(bench, product):
    product.gamma.markets[0] |= {"bestBid": 0.4, "bestAsk": 0.44, "feeSchedule": {"rate": 0.05}}
    product.gamma.books["22"] = [(0.6, 100), (0.7, 50)]
    await bench.add("polymarket:1", "yes", 500, price="30c")
    await bench.add("polymarket:1", "not No", 200, price="30c")
    (line,) = (await bench.report()).holdings
    proceeds = 100 * Decimal("0.388") + 50 * Decimal("0.2895")
    assert (line.shares, line.unsold_shares, line.worth) == (200, 50, proceeds)
    assert (line.profit, line.advice) == (proceeds - 60, None)
    product.gamma.markets[0] |= {"closed": True, "outcomePrices": [1, 0]}
    await bench.keeper.poll_once()
    (line,) = (await bench.report()).holdings
    assert (line.status, line.worth, line.profit) == ("won", 200, 140)


@pytest.mark.parametrize("is_followed", [False, True])
async def test_a_slow_round_does_not_undo_the_price_read_for_a_verdict(
    bench, product, monkeypatch, is_followed
):
    (row,), requote_many = product.gamma.markets, bench.venues.requote_many
    product.gamma.wallets[WALLET] = WALLET
    product.gamma.positions[WALLET] = [polymarket_position(row, 0, 100)]
    await (bench.follow(WALLET) if is_followed else bench.add("polymarket:1", "Yes", 100))

    async def overtaken(markets):
        monkeypatch.setattr(bench.venues, "requote_many", requote_many)
        quotes = await requote_many(markets)
        await asyncio.sleep(0.002)  # Times are kept to the millisecond.
        row.update(quoted_at(0.71))
        await bench.keeper.price_for_card(markets[0])
        return quotes

    monkeypatch.setattr(bench.venues, "requote_many", overtaken)
    await bench.keeper.poll_once()
    assert [each.worth for each in (await bench.report()).holdings] == [70]


async def test_an_import_names_its_bad_lines_and_replaces_the_last(bench, product):
    product.kalshi.add(kalshi_market(), kalshi_market("KXRAIN-99-OPO"), mutually_exclusive=True)
    product.gamma.wallets[SIGNER] = WALLET
    change = await bench.load(
        *("polymarket:1,Yes,5,", "polymarket:404,Yes,5,", "polymarket:1,Yse,5,"),
        *("kalshi:event/KXRAIN-99,not Opo,7,", f",,,0x{'0' * 40}", "polymarket:rain,YES,6,"),
        *("Will it rain?,Yes,1,", f",,,{SIGNER}"),
        header="market,outcome,shares,account",
    )
    assert change.skipped == [
        "line 3: Polymarket has no market 404.",
        'line 4: This market has no outcome "Yse"; did you mean "Yes"?',
        f"line 6: Polymarket knows no account at 0x{'0' * 40}.",
        'line 8: "Will it rain?" is not a market; give its link or its id.',
    ]
    assert change.notes == [f"Following polymarket:{WALLET}, which has 0 now."]
    assert await bench.held() == [("kalshi:KXRAIN-99-OPO", "No", 7), ("polymarket:1", "Yes", 11)]
    with pytest.raises(MeshError, match="No row can be used"):
        await bench.load("polymarket:404,Yes,5")
    assert (await bench.load("polymarket:1,No,3")).removed == 2
    assert "some of the same" in (await bench.load("polymarket:1,No,4", name="Bo")).notes[0]
    await bench.remove(source="bo")
    assert await bench.held() == [("polymarket:1", "No", 3)]


async def test_no_change_of_spelling_doubles_a_holding(bench, product):
    product.manifold.markets = [row := manifold_choice({"Faro": 0.5, "Lima": 0.3, "Oslo": 0.2})]
    await bench.add("manifold:city1", "Lima", 10)
    row["answers"][1]["text"] = "Lima, Peru"
    await bench.add("manifold:city1", "Lima, Peru", 12)
    await bench.load("polymarket:1,Yes,5", name="Main")
    await bench.load("polymarket:1,Yes,6", name="main")
    assert await bench.held() == [("manifold:city1", "Lima, Peru", 12), ("polymarket:1", "Yes", 6)]


async def test_a_skipped_row_cannot_command_the_terminal(bench, capsys):
    rows = ["polymarket:1,Yes,5,", "polymarket:1,No,5,\x1b[2J", "polymarket:1,\x1b[2J,5,"]
    await bench.load(*rows, header="market,outcome,shares,side")
    show_holdings(await bench.report())
    shown = capsys.readouterr().out
    assert (shown.count("[2J"), shown.count("\x1b[2J")) == (2, 0)


async def test_a_venue_that_is_down_costs_no_holding(bench, product):
    product.kalshi.add(kalshi_market())
    await bench.load("polymarket:1,Yes,5", "kalshi:KXRAIN-99-LIS,Yes,7")
    product.kalshi.answer = lambda _: Reply({}, 400)
    change = await bench.load("polymarket:1,Yes,6", "kalshi:KXRAIN-99-LIS,Yes,8")
    await bench.keeper.poll_once()
    assert change.skipped[0].startswith("line 3: Kalshi answered HTTP 400")
    assert [shares for *_, shares in await bench.held()] == [7, 6]
    assert [bool(each.trouble) for each in (await bench.report()).holdings] == [True, False]


async def test_a_polymarket_address_is_followed_through_its_wallet(bench, product):
    live, won, small = numbered(product, 2), numbered(product, 3), numbered(product, 4)
    won |= {"closed": True, "outcomePrices": [0, 1]}
    lost = polymarket_position(small, 0, 9, redeemable=True, current_price=0)
    product.gamma.wallets[SIGNER] = WALLET
    product.gamma.positions[WALLET] = held = [
        *(lost | {"token_id": str(number)} for number in range(600)),
        polymarket_position(live, 1, 50, outcome="Renamed", entry_fees_usdc=1),
        polymarket_position(won, 1, 20, redeemable=True, current_price=1),
        polymarket_position(small, 0, 0.004),
        {"title": "Odd"},
    ]
    change = await bench.follow(f"https://polymarket.com/profile/{SIGNER.upper()}?tab=positions")
    assert change.notes == [
        "Left out 600 positions already lost.",
        "Left out 1 position of less than one share.",
    ]
    assert change.skipped[0].startswith('"Odd": token_id')
    await bench.follow(WALLET)
    lines = [(e.side, e.shares, e.cost, e.status) for e in (await bench.report()).holdings]
    assert lines == [("No", 50, 21, "open"), ("No", 20, 8, "won")]
    with pytest.raises(MeshError, match="stop following"):
        await bench.remove(market="polymarket:2")
    held[:] = [polymarket_position(live, 1, 70)]
    await bench.keeper.poll_once()
    product.gamma.upcoming = [Reply({"error": "moved"}, 404)]
    await bench.keeper.poll_once()
    assert await bench.held() == [("polymarket:2", "No", 70)]
    assert "did not answer with a list" in (await bench.report()).sources[0].trouble
    stuck = {"data": [polymarket_position(won, 1, 20)], "pagination": {"next_cursor": "1"}}
    product.gamma.upcoming = [Reply(stuck), Reply(stuck)]
    await bench.keeper.poll_once()
    assert await bench.held() == [("polymarket:2", "No", 70)]
    assert "the same page twice" in (await bench.report()).sources[0].trouble
    await bench.remove(source=WALLET)
    assert ((await bench.report()).sources, await bench.held()) == ([], [])


async def test_a_manifold_name_gives_each_answers_shares(bench, product):
    venue, chances = product.manifold, {"Faro": 0.5, "Lima": 0.3, "Oslo": 0.2}
    separate = manifold_choice(chances, exclusive=False, id="each")
    for answer in separate["answers"]:
        answer["id"] += "e"
    separate["answers"][0]["resolution"] = "YES"
    venue.markets = [manifold_market(f"old{n}", isResolved=True) for n in range(500)]
    venue.markets += [manifold_market(), manifold_choice(chances), separate]
    venue.markets.append(manifold_market("perp", outcomeType="STONK"))
    venue.users["Ana"] = "u1"
    venue.metrics["u1"] = {row["id"]: [manifold_metric(YES=8, NO=-1e-13)] for row in venue.markets}
    venue.metrics["u1"]["city1"] += [manifold_metric("a1", NO=40), manifold_metric("a2", YES=0.2)]
    venue.metrics["u1"]["each"] += [manifold_metric("a0e", YES=9), manifold_metric("a2e", NO=12)]
    change = await bench.follow("@Ana")
    await bench.keeper.poll_once()
    assert await bench.held() == [
        ("manifold:city1", "Not Lima", 40),
        ("manifold:each/a2e", "No", 12),
        ("manifold:rain1", "Yes", 8),
    ]
    assert (len(change.skipped), (await bench.report()).totals.count) == (1, 0)
    with pytest.raises(MeshError, match="no user ana"):
        await bench.follow("manifold.markets/ana")


async def test_a_mistyped_row_costs_no_holding(bench, product):
    numbered(product, 2, question="Snow?")
    await bench.load("polymarket:1,Yes,5", "polymarket:2,No,7")
    for typo in ("polymarket:22,No,7", "polymarket:2,Noo,7", "polymarket:2,No,7o", 'a,"No,7'):
        change = await bench.load("polymarket:1,Yes,6", typo)
        assert change.notes[0].startswith('Kept 7 No in "Snow?" from the last import')
        assert await bench.held() == [("polymarket:1", "Yes", 6), ("polymarket:2", "No", 7)]
    assert (await bench.load("polymarket:1,Yes,6")).notes == ['Removed 7 No in "Snow?".']


def day(number):
    return 1_800_000_000 + number * 86400


def game(product, id, question, created=0, closed=None):
    times = {"createdAt": created} | ({"closedTime": closed} if closed else {})
    times = {name: datetime.fromtimestamp(day(at), UTC).isoformat() for name, at in times.items()}
    row = numbered(product, id, question=question, closed=bool(closed), **times)
    product.gamma.events.append({"id": str(id), "title": question, "markets": [row]})


async def polymarket_file(bench, *rows):
    rows = [f"{row},{at if isinstance(at, str) else day(at)},0x" for row, at in rows]
    header = '"marketName","action","usdcAmount","tokenAmount","tokenName","timestamp","hash"'
    return await bench.load(*rows, header=header)


async def test_polymarkets_history_is_played_through(bench, product):
    for id, question in enumerate(("Rain?", "Both?", "Old?", "When?"), 2):
        game(product, id, question)
    change = await polymarket_file(
        bench,
        *(("Rain?,Sell,30,50,Yes", 3), ("Rain?,Buy,60,100,Yes", 2), ("Rain?,Buy,20,100,Yes", 1)),
        *(("Deposited funds,Deposit,500,500,USDC", 0), ("Rain?,Maker Rebate,1,1,", 4)),
        *(("Over?,Buy,5,10,No", 1), ("Over?,Redeem,0,0,", 5)),
        *(("Dust?,Buy,5,10,No", 1), ("Dust?,Sell,5,9.996,No", 2)),
        *(("Both?,Buy,5,10,No", 1), ("Both?,Merge,5,5,", 2), ("Old?,Sell,5,10,No", 1)),
        *(("When?,Buy,5,10,No", "1.8E+09"), ("Rain,Buy,4,10,No", 1)),
    )
    (line,) = (await bench.report()).holdings
    assert (line.market_id, line.side, line.shares, line.cost) == ("polymarket:2", "Yes", 150, 60)
    assert change.skipped == [
        'line 12: "Both?" is left out: there is no telling what "merge" did to each side',
        'line 13: "Old?" is left out: the file is incomplete, and sells more than it buys',
        'line 14: "When?" is left out: its timestamp is not a number of seconds',
        'line 15: Polymarket has no open market called "Rain".',
    ]
    assert change.notes[0] == "Ignored the column hash."
    late = await polymarket_file(bench, ("Old?,Buy,5,10,No", 9))
    assert '"Old?" opened before the file begins' in late.notes[1]
    assert late.notes[-1].startswith('Kept 150 Yes in "Rain?"')
    await polymarket_file(bench, ("Rain?,Redeem,150,150,", 9), ("Old?,Buy,5,10,No", 9))
    assert await bench.held() == [("polymarket:4", "No", 10)]


async def test_a_rematch_holds_only_what_was_bought_in_it(bench, product):
    for id, question in enumerate(("Otters vs. Herons", "Redeemed late", "A series"), 2):
        game(product, id, question, created=38)
        game(product, id + 10, question, closed=39.5 if question == "A series" else 1)
    change = await polymarket_file(
        bench,
        *(("Otters vs. Herons,Buy,90,200,Yes", 0), ("Otters vs. Herons,Buy,9,30,Yes", 40)),
        *(("Redeemed late,Buy,5,10,Yes", 0), ("Redeemed late,Buy,5,12,Yes", 40)),
        *(("Redeemed late,Redeem,10,10,", 41), ("A series,Buy,5,10,Yes", 39)),
    )
    assert await bench.held() == [("polymarket:2", "Yes", 30), ("polymarket:3", "Yes", 12)]
    assert change.notes[1] == (
        'Left out 200 Yes (line 2), bought in an earlier market called "Otters vs. Herons".'
    )
    assert change.skipped[0].startswith('line 7: "A series" is left out: an earlier market')


async def test_kalshis_history_counts_only_what_it_reaches_back_to(bench, product):
    header = (
        "type,Market_Ticker,Original_Date,Price_In_Cents,Amount_In_Dollars,Fee_In_Dollars,"
        "Direction,Filled"
    )
    old, new = "KXRAIN-99-LIS", "KXRAIN-99-OPO"
    product.kalshi.add(
        kalshi_market(old, open_time="2026-01-01T00:00:00Z"),
        kalshi_market(new, open_time="2026-12-02T00:00:00Z"),
    )
    sale = f"Trade,{old},2026-12-01T10:00:00Z,70,100,0,No,"
    (why,) = (await bench.load(sale, header=header)).skipped
    assert why.startswith(f'line 2: "{old}" is left out: the file is incomplete')
    rows = [
        sale,
        f'Trade,{new},2026-12-04T10:00:00Z,70,"1,500",3.00,No,',
        f'Trade,{new},2026-12-03T10:00:00Z,50,"1,000",0,Yes,',
        "Order,B,2026-12-01T10:00:00Z,,,,,10",
        "Trade,C,2026-12-01T10:00:00Z,50,10,,Yes,",
        "Settlement,C,2026-12-03T10:00:00Z,,,,,",
    ]
    change = await bench.load(*rows, header=header)
    (line,) = (await bench.report()).holdings
    assert (line.market_id, line.side, line.shares, line.cost) == (f"kalshi:{new}", "No", 500, 151)
    assert [each.split('"')[1] for each in change.skipped] == [old, "B"]
    await bench.load(*rows, "Deposit,,2026-11-01T10:00:00Z,,900,,,", header=header)
    assert [shares for *_, shares in await bench.held()] == [100, 500]
    with pytest.raises(MeshError, match="No position is certain while line 2"):
        await bench.load(f'Trade,"{new}', header=header)


@pytest.mark.parametrize("typed", ["0x" + "c3" * 32, "c3" * 32, f"polymarket:0x{'c3' * 32}"])
def test_a_private_key_is_refused_and_not_repeated(typed):
    with pytest.raises(MeshError, match="Never give a private key") as refusal:
        account_in(typed)
    assert "c3c3" not in str(refusal.value)

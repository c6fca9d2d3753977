"""The later price, from a call to its sentence, on a real store and the venues' stand-ins."""

from datetime import timedelta
from types import SimpleNamespace

import pytest

from agents.bookkeeper.later_price_reader import LaterPriceReader
from scripts.views.holdings import show_holdings
from scripts.views.league import show_league
from scripts.views.record import show_in_full
from shared.clock import now, stamp
from shared.config.settings import Settings
from shared.config.venues import VENUES
from shared.duel.forecaster import Forecaster
from shared.protocol.record import Forecast
from shared.services.digest.builder import read_digest
from shared.services.forecaster_record import forecaster_record
from shared.services.league import league
from shared.services.overview import overview, short_answer
from shared.store import followed_markets, later_prices, record
from tests.support.holdings import WALLET, numbered
from tests.support.kalshi import kalshi_market
from tests.support.manifold import manifold_market
from tests.support.record import Scribe, unrelated_question
from tests.support.server import Reply

DAY, HOUR = timedelta(days=1), timedelta(hours=1)
WON = {"closed": True, "outcomePrices": '["1", "0"]', "umaResolutionStatus": "resolved"}


@pytest.fixture
def desk(bench, product):
    scribe, entries = Scribe(product.home), []
    product.gamma.markets = []
    scribe.append = lambda _, entry: entries.append(entry)

    async def call(market, said=0.7, ago=2 * DAY, **changes):
        """At 50 cents, where each side costs 51."""
        changes.setdefault("question", unrelated_question(len(entries)))
        scribe.forecast(market, said, at=now() - ago, id=f"call-{len(entries)}", **changes)
        entry, quote = Forecast.model_validate(entries[-1]), await bench.venues.named(market)
        async with bench.database.writing() as tx:
            sealed = scribe.sealed("moderator", entry)
            await record.append(tx, scribe.keys["bookkeeper"], entry, sealed, "moderator")
            await followed_markets.follow(tx, quote, {})

    async def read():
        for venue in VENUES:
            await LaterPriceReader(bench.database, bench.venues).read_due(venue)
        async with bench.database.reading() as tx:
            rows = await tx.tuples(
                "SELECT read_from, ROUND(worth, 3) FROM later_prices ORDER BY id"
            )
            return [tuple(row) for row in rows]

    async def figures():
        async with bench.database.reading() as tx:
            return await later_prices.of_forecasters(tx)

    return SimpleNamespace(call=call, read=read, figures=figures, bench=bench)


def seconds(ago):
    return int((now() - ago).timestamp())


def samples(*pairs):
    return [{"t": seconds(hours * HOUR), "p": price} for hours, price in pairs]


async def test_each_call_is_read_at_the_time_that_was_fixed(desk, product):
    rows = [numbered(product, id) for id in range(1, 10)]
    for token in ("21", "31", "51"):
        product.gamma.histories[token] = samples((45, 0.52), (25, 0.56), (2, 0.9))
    product.gamma.histories["61"] = samples((49, 0.9))
    await desk.call("polymarket:1", ago=DAY)
    await desk.call("polymarket:2", said=0.3)
    await desk.call("polymarket:3", starts_at=now() - 44 * HOUR)
    for id in (4, 5, 6, 7):
        await desk.call(f"polymarket:{id}")
    await desk.call("polymarket:8", ago=HOUR)
    await desk.call("polymarket:9", untradable="its event is in play")
    rows[3] |= WON | {"closedTime": stamp(now() - 30 * HOUR)}
    rows[4] |= WON | {"closedTime": stamp(now() - HOUR)}
    product.gamma.markets.remove(rows[6])
    assert await desk.read() == [
        ("quote", 0.437),
        ("history", 0.44),
        ("history", 0.52),
        ("payout", 1),
        ("history", 0.56),
        ("late", 0.437),
        (None, None),
        (None, None),
    ]
    (figure,) = await desk.figures()
    assert (figure.events, figure.late, figure.overdue, figure.waiting) == (6, 1, 1, 1)
    assert "Read late" in figure.sentence
    assert "Overdue, and to be read once Oddsmesh runs: 1" in figure.sentence


async def test_the_middle_of_a_wide_book_is_no_later_price(desk, product):
    row = numbered(product, 1)
    await desk.call("polymarket:1", ago=DAY)
    row |= {"bestBid": 0.41, "bestAsk": 0.99, "lastTradePrice": 0.5, "volume": "100"}
    product.gamma.histories["11"] = samples((1, 0.7))
    assert await desk.read() == [("quote", 0.5)]


async def test_each_outside_name_widens_the_range_of_the_others(desk, product):
    async def call_as(name, id):
        numbered(product, id)
        await desk.call(
            f"polymarket:{id}",
            ago=DAY,
            forecaster=Forecaster.outside(name),
            ends_at=now() + 900 * DAY,
        )
        await desk.read()

    for id in range(1, 31):
        await call_as("first", id)
    (alone,) = await desk.figures()
    await call_as("second", 31)
    rivalled, _ = await desk.figures()
    assert rivalled.range[0] < alone.range[0] < alone.points == rivalled.points


async def test_kalshis_archive_and_manifolds_bets_give_a_past_price(desk, product):
    product.kalshi.add(kalshi_market("KXRAIN-99-LIS"))
    quoted = {"yes_bid": {"close": "0.60"}, "yes_ask": {"close": "0.62"}}
    candles = Reply({"candlesticks": [{"end_period_ts": seconds(25 * HOUR), **quoted}]})
    live = product.kalshi.answer

    def archived(request):
        if not request.path.endswith("/candlesticks"):
            return live(request)
        return candles if "/historical/markets/" in request.path else Reply({}, 404)

    product.kalshi.answer = archived
    product.manifold.markets = [manifold_market()]
    product.manifold.bets = [
        {"id": str(hours), "createdTime": 1000 * seconds(hours * HOUR), "probAfter": price}
        for hours, price in ((90, 0.5), (3, 0.9))
    ]
    await desk.call("kalshi:KXRAIN-99-LIS")
    await desk.call("manifold:rain1")
    assert await desk.read() == [("history", 0.61), ("history", 0.5)]
    real, play = await desk.figures()
    assert (real.points, play.points) == pytest.approx((10, -1))
    assert "in play money" in play.sentence


async def test_an_event_counts_once_by_its_first_call_that_favours_a_side(desk, product):
    numbered(product, 1), numbered(product, 2), numbered(product, 3)
    await desk.call("polymarket:1", said=0.505)
    await desk.call("polymarket:1", question="Will Bitcoin pass $100,000?", ago=47 * HOUR)
    await desk.call("polymarket:2", question="Will Bitcoin pass $110,000?", ago=46 * HOUR)
    await desk.call("polymarket:1", said=0.1, ago=DAY)
    await desk.call("polymarket:3", model="baseline")
    assert len(await desk.read()) == 4
    (figure,) = await desk.figures()
    assert (figure.events, figure.points) == (1, pytest.approx(43.7 - 51))


async def test_a_good_sign_is_shown_everywhere_and_outlasts_no_unread_calls(desk, product, capsys):
    for id in range(1, 41):
        numbered(product, id, outcomePrices='["0.56", "0.44"]', bestBid=0.55, bestAsk=0.57)
        await desk.call(f"polymarket:{id}", ago=DAY, ends_at=now() + 900 * DAY)
    await desk.read()
    shown = await overview(desk.bench.database, Settings())
    async with desk.bench.database.reading() as tx:
        answer = await short_answer(tx, Settings(), None)
        show_in_full(answer, await forecaster_record(tx, Settings(), answer.chosen), shown)
        show_league(await league(tx, Settings()))
        print((await read_digest(tx, Settings(), None)).text)
    said = "the price moved their way by 5.0 points, net of costs, over 40 events"
    assert " ".join(capsys.readouterr().out.split()).count(said) == 3
    assert shown.later_prices[0].sign == "good"
    assert not any(each.trust.proven for each in shown.duels.by_model.values())

    for id in range(41, 46):
        numbered(product, id)
        await desk.call(f"polymarket:{id}", ends_at=now() + 900 * DAY)
    (figure,) = await desk.figures()
    assert (figure.sign, figure.overdue) == ("unclear", 5)


async def test_a_venue_that_is_down_is_asked_again(desk, product):
    numbered(product, 1)
    await desk.call("polymarket:1")
    product.gamma.histories["11"], live = samples((25, 0.56)), product.gamma.answer
    product.gamma.answer = lambda asked: Reply({}, 400) if "history" in asked.path else live(asked)
    assert await desk.read() == [(None, None)]
    product.gamma.answer = live
    product.sql("UPDATE later_prices SET try_at = due_at")
    assert await desk.read() == [("history", 0.56)]


async def test_a_history_that_fails_for_days_gives_way_to_a_late_price(desk, product):
    numbered(product, 1)
    await desk.call("polymarket:1", ago=5 * DAY)
    live = product.gamma.answer
    product.gamma.answer = lambda asked: Reply({}, 400) if "history" in asked.path else live(asked)
    assert await desk.read() == [(None, None)]
    product.sql("UPDATE later_prices SET try_at = ?", stamp(now()))
    assert await desk.read() == [("late", 0.437)]


async def test_an_accounts_purchases_count_once_whether_or_not_they_are_held(desk, product, capsys):
    row, bench = numbered(product, 1, **WON, closedTime=stamp(now())), desk.bench
    product.gamma.histories["12"], product.gamma.wallets[WALLET] = samples((25, 0.46)), WALLET
    trade = {"token_id": "12", "condition_id": row["conditionId"], "side": "BUY", "size": 10}
    trade |= {"title": row["question"], "outcome": "No", "timestamp": seconds(2 * DAY)}
    again = {"price": 0.1, "timestamp": seconds(DAY)}
    product.gamma.trades[WALLET] = [trade | again, trade | {"price": 0.4}, trade | {"price": 0.44}]
    for _ in range(2):
        await bench.follow(WALLET)
    assert await desk.read() == [("history", 0.46)]
    show_holdings(await bench.report())
    said = "After its purchases the price moved their way by 4.0 points"
    assert said in " ".join(capsys.readouterr().out.split())
    async with bench.database.reading() as tx:
        digest = await read_digest(tx, Settings(), None)
    assert f"Your Polymarket account: {said}" in " ".join(digest.text.split())
    assert WALLET[2:].lower() not in digest.model_dump_json().lower()
    await bench.remove(source=WALLET)
    assert await desk.read() == []


async def test_a_manifold_bet_gets_no_credit_for_the_move_that_it_made(desk, product):
    product.manifold.markets, product.manifold.users = [manifold_market()], {"ana": "u1"}
    bet = {"id": "b", "userId": "u1", "contractId": "rain1", "outcome": "NO", "probAfter": 0.25}
    bet |= {"amount": 60, "shares": 100, "createdTime": 1000 * seconds(2 * DAY)}
    product.manifold.bets = [bet]
    await desk.bench.follow("manifold:ana")
    assert await desk.read() == [("history", 0.75)]
    (figure,) = (await desk.bench.report()).later_prices
    assert (figure.points, figure.play_money) == (0, True)


async def test_history_files_count_the_markets_that_were_lost(desk, product):
    lost = WON | {"closedTime": stamp(now() - 30 * HOUR), "createdAt": stamp(now() - 9 * DAY)}
    row = numbered(product, 1, question="Rain?", **lost)
    product.gamma.events = [{"id": "e", "title": "Rain?", "markets": [row]}]
    header = "marketName,action,usdcAmount,tokenAmount,tokenName,timestamp"
    for _ in range(2):
        await desk.bench.load(f"Rain?,Buy,30,100,No,{seconds(2 * DAY)}", header=header)
    product.kalshi.add(kalshi_market("KXRAIN-99-LIS"))
    quoted = {"yes_bid": {"close_dollars": "0.30"}, "yes_ask": {"close_dollars": "0.32"}}
    product.kalshi.candles["KXRAIN-99-LIS"] = [{"end_period_ts": seconds(25 * HOUR), **quoted}]
    await desk.bench.load(
        f"Trade,KXRAIN-99-LIS,{stamp(now() - 2 * DAY)},40,100,2,No",
        header="type,Market_Ticker,Original_Date,Price_In_Cents,Amount_In_Dollars,Fee_In_Dollars,"
        "Direction",
    )
    assert await desk.read() == [("payout", 0), ("history", 0.69)]
    points = {each.id: each.points for each in (await desk.bench.report()).later_prices}
    assert points == pytest.approx({"Polymarket file": -30, "Kalshi file": 69 - 62})

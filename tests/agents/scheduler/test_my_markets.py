"""Moves and other news, from the venues' stand-ins to the outbox, on a movable clock."""

import asyncio
from collections import Counter
from datetime import timedelta
from random import Random
from types import SimpleNamespace

import pytest

from agents.bookkeeper.matcher import Matcher
from agents.bookkeeper.reservations import Reservations
from agents.scheduler.alert_triggers import AlertTriggers
from agents.scheduler.autopilot.own_markets import my_markets
from agents.scheduler.my_markets.monitor import MarketMonitor
from agents.scheduler.my_markets.reasons import NONE_FOUND, MoveReasons
from mesh.errors import MeshError
from mesh.log import ALERT
from scripts.views.my_markets import show_my_markets
from shared import clock
from shared.clock import now, stamp
from shared.config.settings import Settings
from shared.llm.usage import Usage
from shared.protocol.budget import AUTOPILOT_BUDGET_SPENT, Reserve
from shared.protocol.jobs import AUTOPILOT, StartJob
from shared.protocol.specialist import LookedUp
from shared.services.digest.builder import read_digest
from shared.services.jobs.autopilot.order import AutopilotOrder
from shared.services.jobs.watches import WatchOrder
from shared.services.my_markets.report import my_markets_report
from shared.specialists.findings import Item
from shared.store import alerts, jobs, watches
from tests.support.games import Fixture
from tests.support.holdings import WALLET, numbered
from tests.support.kalshi import kalshi_market
from tests.support.record import MODEL
from tests.support.server import Reply
from tests.support.venues import hours_on, polymarket_position, quoted_at

MINUTE = timedelta(minutes=1)


class Desk:
    def __init__(self, bench, product):
        self.bench, self.product, self.database = bench, product, bench.database
        self.settings, self.at, self.rows = Settings(mesh_timezone="UTC"), now(), {}
        self.at = self.at.replace(hour=1)
        product.gamma.markets.clear()
        product.gamma.wallets[WALLET], product.gamma.positions[WALLET] = WALLET, []
        self.restart()

    def restart(self):
        async def reprice(ids):
            await self.bench.keeper.reprice(
                SimpleNamespace(message=SimpleNamespace(market_ids=ids))
            )

        self.monitor = MarketMonitor(self.settings, self.database, self.bench.venues, reprice)

    def buy(self, id, price=0.73, shares=200, index=0, **changes):
        changes = {"question": f"Q{id}?"} | quoted_at(price) | changes
        row = self.rows[id] = numbered(self.product, id, **changes)
        self.product.gamma.positions[WALLET].append(polymarket_position(row, index, shares))
        return row

    async def follow(self):
        await self.bench.follow(WALLET)
        await self.checks()

    async def checks(self, count=3, after=timedelta()):
        self.at += after
        for _ in range(count):
            self.at += MINUTE
            await self.monitor.check()

    async def move(self, id, price, **options):
        self.rows[id] |= quoted_at(price)
        await self.checks(**options)

    async def sent(self, *events):
        async with self.database.reading() as tx:
            due = await alerts.due(tx, timedelta(hours=1))
        return [each.notice for each in due if not events or each.notice.event in events]

    async def said(self, *events):
        return [each.message for each in await self.sent(*events)]

    async def report(self):
        async with self.database.reading() as tx:
            return await my_markets_report(tx)

    async def digest(self):
        async with self.database.reading() as tx:
            return (await read_digest(tx, self.settings, None)).text

    async def switch_on(self, **options):
        spec = AutopilotOrder(model=MODEL, **options).spec(self.settings, None)
        async with self.database.writing() as tx:
            await jobs.start(tx, AUTOPILOT, "", StartJob(job_id=AUTOPILOT, spec=spec), "1")

    async def explain(self, answer):
        async def request(_, message, *__, **___):
            return await answer(message)

        node = SimpleNamespace(request=request)
        await MoveReasons(self.settings, self.database, self.bench.venues, node).check()


@pytest.fixture
def desk(bench, product, monkeypatch):
    desk = Desk(bench, product)
    monkeypatch.setattr(clock, "now_ms", lambda: int(desk.at.timestamp() * 1000))
    return desk


async def test_a_fall_has_one_alert_and_opens_the_digest(desk, capsys):
    desk.buy(1, endDate=hours_on(40))
    await desk.follow()
    await desk.move(1, 0.39)
    desk.restart()
    await desk.checks(4, after=60 * MINUTE)
    (alert,) = await desk.sent()
    fall = '"Q1?" Yes fell from 73 to 39 cents in 1 minute, so your 200 shares are down $68.00.'
    assert (alert.event, alert.market_id, alert.message) == ("move", "polymarket:1", fall)
    assert (alert.from_price, alert.to_price, alert.over_s, alert.gain_usd) == (0.73, 0.39, 60, -68)
    money, moved, ending, *_ = (await desk.digest()).split("\n\n")
    assert money.endswith(": your 1 holding is worth $76.00, down $68.00 in a day.")
    assert moved == f"What moved\n- {fall}"
    assert ending == 'Ending soon\n- "Q1?" closes in 39 hours. You hold 200 Yes.'
    show_my_markets(await desk.report())
    assert "Yes fell from 73 to 39" in capsys.readouterr().out
    assert float((await desk.report()).holdings[0].day_move) == -0.34
    await desk.checks(1, after=timedelta(days=1))
    assert (await desk.report()).day_change_usd == 0


async def test_worth_price_and_the_days_change_rest_on_one_reading(desk, capsys):
    async def figures():
        report = await desk.report()
        (line,) = report.holdings
        return [*map(float, (line.price, line.day_move, line.worth, report.day_change_usd))]

    desk.buy(1, 0.44, 50)
    await desk.follow()
    await desk.move(1, 0.29, count=1)
    assert (await figures(), await desk.sent()) == ([0.29, -0.15, 14, -7.5], [])
    desk.rows[1] |= quoted_at(0.2)
    await desk.bench.keeper.poll_once()
    assert await figures() == [0.2, -0.24, 9.5, -12]
    assert "worth $9.50, down $12.00 in a day" in await desk.digest()
    desk.at += 180 * MINUTE
    show_my_markets(await desk.report())
    assert "This price is from 3 hours ago" in capsys.readouterr().out
    assert "The oldest price is from 3 hours ago" in await desk.digest()


async def test_a_move_is_said_to_be_confirming_and_its_alert_reaches_the_terminal(
    desk, capsys, caplog
):
    async def is_said():
        show_my_markets(await desk.report())
        return "is being confirmed" in capsys.readouterr().out

    caplog.set_level("INFO")
    desk.buy(1, 0.44)
    await desk.follow()
    await desk.move(1, 0.42)
    assert not await is_said()
    await desk.move(1, 0.29, count=1)
    assert await is_said()
    await desk.checks(2)
    assert (await is_said(), len(await desk.sent())) == (False, 1)
    (logged,) = (each for each in caplog.records if "has moved" in each.getMessage())
    assert logged.levelno == ALERT
    await desk.move(1, 0.15)  # Confirmed, but too soon for another alert.
    assert (await is_said(), len(await desk.sent())) == (False, 1)


@pytest.mark.parametrize("by", ["a duel", "a round"])
async def test_a_fall_that_is_priced_before_the_first_check_has_its_alert(desk, by):
    desk.buy(1, 0.44)
    await desk.bench.follow(WALLET)
    desk.rows[1] |= quoted_at(0.29)
    keeper, market = desk.bench.keeper, await desk.bench.venues.named("polymarket:1")
    await (keeper.price_for_card(market) if by == "a duel" else keeper.poll_once())
    await desk.checks()
    assert [(each.from_price, each.to_price) for each in await desk.sent("move")] == [(0.44, 0.29)]


async def test_a_fall_during_a_weeks_stop_is_not_called_the_days_change(desk):
    desk.buy(1)
    await desk.follow()
    desk.restart()
    await desk.move(1, 0.39, after=timedelta(days=7))
    assert (await desk.digest()).partition("\n")[0].endswith("is worth $76.00.")
    assert (await desk.report()).holdings[0].day_move is None
    await desk.move(1, 0.40, after=timedelta(hours=25))
    assert (await desk.report()).day_change_usd == 2


async def test_noise_wide_books_flickers_and_games_in_play_bring_none(desk):
    for id in range(1, 6):
        desk.buy(id, 0.5)
    await desk.follow()
    rng, (noisy, flickering, wide, widening, game) = Random(1), desk.rows.values()
    game["gameStartTime"] = stamp(desk.at)
    for check in range(12):
        noisy |= quoted_at(0.5 + rng.choice([-0.02, 0, 0.02]))
        flickering |= quoted_at([0.6, 0.6, 0.5][check % 3])
        wide |= quoted_at(0.3, spread=0.2)
        widening |= quoted_at(0.44, spread=0.1)
        game |= quoted_at(0.9)
        await desk.checks(1)
    assert await desk.sent() == []
    await desk.move(4, 0.52)
    await desk.move(4, 0.45)
    assert [each.market_id for each in await desk.sent()] == ["polymarket:4"]


async def test_a_slow_slide_a_collapse_and_a_move_while_stopped_are_real(desk):
    for id in (1, 2, 3):
        desk.buy(id)
    await desk.follow()
    for price in (0.71, 0.69, 0.67):
        await desk.move(1, price, after=timedelta(hours=1))
    desk.rows[2] |= {"outcomePrices": [0.005, 0.995], "bestBid": 0, "bestAsk": 0.01}
    await desk.checks()
    desk.restart()
    await desk.move(3, 0.78, after=timedelta(hours=8))
    assert [each.partition(",")[0] for each in await desk.said()] == [
        '"Q1?" Yes fell from 73 to 67 cents in 3 hours',
        '"Q2?" Yes fell from 73 to 0.5 cents in 1 minute',
        '"Q3?" Yes rose from 73 to 78 cents in 8 hours',
    ]


async def test_an_event_has_one_alert_and_a_swinging_price_two(desk):
    for id in (1, 2, 3):
        desk.buy(id, shares=100 * id, events=[{"id": "7"}])
    await desk.follow()
    desk.rows[1] |= quoted_at(0.63)
    await desk.move(2, 0.63)
    await desk.move(3, 0.63)
    await desk.checks(after=20 * MINUTE)
    (alert,) = await desk.sent()
    assert (alert.market_id, len(alert.moves)) == ("polymarket:2", 2)
    assert alert.message.endswith("In all, you are down $30.00 on this event.")
    assert (await desk.report()).news[0].message.endswith("down $60.00 on this event.")
    for price in (0.73, 0.63) * 3:
        await desk.move(1, price, after=20 * MINUTE)
    assert len(await desk.sent()) == 2


async def test_a_wild_day_sends_the_costliest_and_keeps_the_rest_for_the_digest(desk):
    for id in range(1, 31):
        desk.buy(id, shares=id)
    await desk.follow()
    for id in range(2, 31):
        desk.rows[id] |= quoted_at(0.67)
    await desk.checks()
    await desk.move(1, 0.3)
    assert Counter(each.event for each in await desk.sent()) == {"move": 13, "more": 1}
    told = {each.market_id for each in await desk.sent("move")}
    assert told == {f"polymarket:{id}" for id in (1, *range(19, 31))}
    assert len((await desk.report()).news) == 30


async def test_a_watch_needs_no_model_and_its_move_goes_to_its_own_webhook(desk):
    for id in (1, 2):
        desk.buy(id)
    desk.product.gamma.positions[WALLET].pop()
    for id in (1, 2):
        order = WatchOrder(market_id=f"polymarket:{id}")
        plan = await order.plan(desk.database, desk.bench.venues, desk.settings)
        async with desk.database.writing() as tx:
            await watches.add(tx, f"job{id}", plan.spec.terms, None, "http://127.0.0.1/own")
    await desk.follow()
    await desk.move(2, 0.56)
    async with desk.database.reading() as tx:
        (due,), mine = await alerts.due(tx, MINUTE), await my_markets(tx)
    assert due.notice.message == '"Q2?" Yes fell from 73 to 56 cents in 1 minute.'
    assert due.webhook == "http://127.0.0.1/own"
    assert [(e.at_stake_usd, e.is_watched, e.forecast_at) for e in mine] == [
        (144, True, None),
        (0, True, None),
    ]


async def only_watch_the_second(desk):
    """Take market 2 out of the wallet, and watch it with a webhook of its own."""
    desk.product.gamma.positions[WALLET].pop()
    order = WatchOrder(market_id="polymarket:2")
    plan = await order.plan(desk.database, desk.bench.venues, desk.settings)
    async with desk.database.writing() as tx:
        await watches.add(tx, "job", plan.spec.terms, None, "http://127.0.0.1/own")


async def test_a_watchs_webhook_is_told_of_no_other_markets_close(desk):
    for id in (1, 2):
        desk.buy(id, endDate=hours_on(20))
    await only_watch_the_second(desk)
    await desk.follow()
    async with desk.database.reading() as tx:
        sent = {each.webhook: each.notice.message for each in await alerts.due(tx, MINUTE)}
    assert sent == {
        None: '"Q1?" closes in 20 hours. You hold 200 Yes.',
        "http://127.0.0.1/own": '"Q2?" closes in 20 hours.',
    }


async def test_a_watchs_webhook_is_told_nothing_of_shares_held_elsewhere_in_its_event(desk):
    for id in (1, 2):
        desk.buy(id, events=[{"id": "9"}])
    await only_watch_the_second(desk)
    await desk.follow()
    desk.rows[1] |= quoted_at(0.56)
    await desk.move(2, 0.56)
    for row in desk.rows.values():
        row |= {"description": "New rules.", "umaResolutionStatus": "disputed"}
    await desk.checks()
    async with desk.database.reading() as tx:
        due = await alerts.due(tx, MINUTE)
    own, usual = ([e.notice for e in due if bool(e.webhook) == is_own] for is_own in (True, False))
    assert [e.event for e in own] == [e.event for e in usual] == ["move", "disputed", "rules"]
    assert "your 200 shares" in usual[0].message
    assert {each.market_id for each in own} == {"polymarket:2"}
    assert [(each["market_id"], each["shares"]) for each in own[0].moves] == [("polymarket:2", 0)]
    assert not any("Q1" in each.message or "200" in each.message for each in own)


async def test_what_cannot_be_read_stays_held_and_the_digest_says_so(desk, monkeypatch):
    desk.buy(1)
    desk.buy(2)
    await desk.follow()
    gamma = desk.product.gamma
    gamma.positions[WALLET] = [gamma.positions[WALLET][0] | {"current_size": "many"}]
    desk.rows[1] |= quoted_at(0.5)
    await desk.bench.keeper.poll_once()
    (kept,) = (await desk.report()).holdings
    assert (kept.market_id, kept.shares, float(kept.price)) == ("polymarket:1", 200, 0.5)
    assert "Your Polymarket account lists positions that cannot be used" in await desk.digest()

    monkeypatch.setattr(gamma, "answer", lambda _: Reply(b"<html>"))
    desk.at += timedelta(days=3)
    await desk.bench.keeper.poll_once()
    text = await desk.digest()
    assert "Your Polymarket account was last read 3 days ago" in text
    assert "No new price has been read for 1 holding" in text
    assert WALLET not in text


async def test_rules_results_closes_and_winnings_are_each_told_once(desk):
    row, other = desk.buy(1), desk.buy(2, endDate=hours_on(30))
    desk.buy(3, closed=True, outcomePrices=[1, 0])
    await desk.follow()
    triggers = AlertTriggers(desk.settings, desk.database)
    await triggers.check()
    for change in (
        {"description": "Resolves  YES on 1 mm or more."},
        {"description": "Resolves Yes on 2 mm or more."},
        {"umaResolutionStatus": "proposed"},
        {"umaResolutionStatus": "disputed"},
    ):
        row |= change
        await desk.checks(2, after=timedelta(hours=2))
        desk.restart()
    other |= {"closed": True, "outcomePrices": [1, 0]}
    await desk.bench.keeper.poll_once()
    await triggers.check()
    await desk.checks(2)
    assert await desk.said() == [
        'Redeem $200.00 at Polymarket for your Yes on "Q3?".',
        'The rules of "Q1?" have changed. Added: "Resolves Yes on 2 mm or more." '
        'Removed: "Resolves YES on 1 mm or more."',
        'A result has been proposed for "Q1?" and can still be disputed. Yes is at 73 cents. '
        "You hold 200 Yes.",
        '"Q2?" closes in 24 hours. You hold 200 Yes.',
        'The result of "Q1?" is disputed, so it may change and will pay late. Yes is at 73 cents. '
        "You hold 200 Yes.",
        'Your Yes on "Q2?" has won. Redeem $200.00 at Polymarket.',
    ]
    assert 'Redeem $200.00 at Polymarket for your Yes on "Q2?"' in await desk.digest()


async def test_a_loss_that_leaves_the_wallet_is_told_and_counts_in_the_days_change(desk):
    row = desk.buy(1)
    await desk.follow()
    triggers = AlertTriggers(desk.settings, desk.database)
    await triggers.check()
    row |= {"closed": True, "outcomePrices": [0, 1]}
    await desk.checks(1)
    await triggers.check()
    assert await desk.said() == ['Your Yes on "Q1?" has lost.']
    desk.product.gamma.positions[WALLET][0] |= {"redeemable": True, "current_price": 0}
    await desk.bench.keeper.poll_once()
    await desk.checks(1)
    assert "down $146.00 in a day" in await desk.digest()


async def test_a_large_move_buys_one_search_and_only_a_dated_report_explains_it(desk):
    for id in range(1, 7):
        desk.buy(id, index=id % 2)
    await desk.follow()
    await desk.move(1, 0.5)
    await desk.switch_on()
    await desk.move(2, 0.66)
    found = {"title": "Coach quits", "source": "Wire", "url": "https://news.example/a"}
    report = Item(**found, published_at=desk.at)
    asked, answers = (
        [],
        [
            [Item(**found), report],
            [Item(**found), Item(**found, published_at=desk.at - timedelta(days=9))],
            [report.model_copy(update={"quotes_odds": True})],
        ],
    )

    async def answer(request):
        asked.append(request)
        return LookedUp(evidence=answers[len(asked) - 1])

    for id in (3, 4, 5, 6):
        await desk.move(id, 0.5)
        if id == 6:
            with pytest.raises(IndexError):
                await desk.explain(answer)
        await desk.explain(answer)
        await desk.explain(answer)
    assert [each.brief.question for each in asked] == ["Q3?", "Q4?", "Q5?", "Q6?"]
    assert all('"Yes" less likely' in each.question for each in asked)
    cited, *others = [each.partition("minute. ")[2] for each in await desk.said("reason")]
    assert cited.startswith("Reported at the time by Wire, on ")
    assert cited.endswith('"Coach quits" https://news.example/a')
    assert others == [NONE_FOUND] * 2 + ["No reason was found: a restart cut the search short."]
    assert cited in await desk.digest()


async def test_searches_stop_at_the_autopilots_budget(desk):
    for id in (1, 2):
        desk.buy(id)
    await desk.follow()
    await desk.switch_on(budget_usd=1)
    price = {"input_usd_per_million": 1, "output_usd_per_million": 1}
    keeper = Reservations(Settings(mesh_prices={MODEL: price}), desk.database, set())
    refusals = []

    async def answer(request):
        usage = Usage(input_tokens=600_000, output_tokens=0)
        call = {"call_id": request.step.duel_id, "model": MODEL, "ends_by": desk.at + MINUTE}
        message = Reserve(**call, step=request.step, worst_case=usage)
        try:
            await keeper.reserve(
                SimpleNamespace(message=message, envelope=SimpleNamespace(signer="researcher"))
            )
        except MeshError as error:
            refusals.append(error.code)
            raise
        return LookedUp(evidence=[])

    for id in (1, 2):
        await desk.move(id, 0.5)
        await desk.explain(answer)
    assert refusals == [AUTOPILOT_BUDGET_SPENT]
    assert "budget for today has no room" in (await desk.said("reason"))[1]


def endings(event):
    return [{each.outcome: each.pays_usd for each in one.outcomes} for one in event.questions]


async def test_exposure_adds_up_sources_rivals_and_rungs(desk):
    def event(id, rows, **about):
        desk.product.gamma.events.append({"id": id, "title": f"E{id}", "markets": rows} | about)

    def contracts(event_id, names, first):
        return [
            desk.buy(
                *(first + n, 0.3, 100 * (n + 1), n == 1),
                events=[{"id": event_id}],
                groupItemTitle=name,
                question=f"Will Bitcoin be above {name} on May 1?",
            )
            for n, name in enumerate(names)
        ]

    event("7", contracts("7", ["Ann", "Bo"], 1), negRisk=True)
    event("8", contracts("8", ["$90,000", "$100,000"], 3))
    await desk.follow()
    await desk.bench.add("polymarket:1", "Yes", 50)
    cup, ladder = sorted((await desk.report()).exposure, key=lambda each: each.title)
    assert endings(cup) == [{"Ann": 350, "Bo": 0, "Any other outcome": 200}]
    assert cup.at_risk_usd == cup.worth_usd == pytest.approx(150 * 0.29 + 200 * 0.69)
    assert endings(ladder) == [
        {"Not $90,000": 200, "$90,000, but not $100,000": 300, "$100,000": 100}
    ]
    assert (ladder.at_risk_usd, ladder.questions[0].outcomes[1].profit_usd) == (67, 180)


async def test_500_holdings_are_read_in_batches(desk):
    gamma, kalshi = desk.product.gamma, desk.product.kalshi
    for id in range(1, 401):
        # With no ask for the other side there is no book to read, which keeps this test quick.
        desk.buy(id, **{} if id <= 5 else {"bestBid": 0})
        gamma.books[f"{id}2"] = [(0.28, 1000)]
    tickers = [f"KXRAIN-{id}-A" for id in range(100)]
    for ticker in tickers:
        kalshi.add(kalshi_market(ticker, yes_bid_dollars="0.0000"))

    async def requests(step):
        gamma.requests.clear()
        kalshi.requests.clear()
        await step
        return len(gamma.requests), len(kalshi.requests)

    # The account takes three, its markets eight and its books five. The file has one series.
    assert await requests(desk.bench.follow(WALLET)) == (16, 0)
    assert await requests(desk.bench.load(*(f"kalshi:{e},Yes,5" for e in tickers))) == (0, 3)
    assert await requests(desk.checks(1)) == (8, 2)
    desk.rows[1] |= quoted_at(0.72)
    assert await requests(desk.bench.keeper.poll_once(spares_books=True)) == (11, 2)
    assert len((await desk.report()).holdings) == 500


async def test_a_moved_book_is_read_once_however_often_the_move_is_told(desk):
    """The monitor tells of it at each check, until the new price is stored."""
    gamma = desk.product.gamma
    for id in range(1, 7):
        desk.buy(id)
        gamma.books[f"{id}2"] = [(0.28, 1000)]
    await desk.bench.follow(WALLET)
    for row in desk.rows.values():
        row |= quoted_at(0.5)
    gamma.requests.clear()
    told = [[f"polymarket:{id}" for id in ids] for ids in ("1234", "1234", "5", "126")]
    await asyncio.gather(*map(desk.monitor.reprice, told))
    assert Counter(each.path for each in gamma.requests) == {"/markets/keyset": 2, "/book": 6}
    assert {float(each.price) for each in (await desk.report()).holdings} == {0.5}


async def test_one_game_at_two_venues_is_one_risk_and_one_alert(desk):
    game = Fixture(desk.at + timedelta(days=3))
    row = game.list_on_polymarket(desk.product.gamma)
    denver, kansas = game.list_on_kalshi(desk.product.kalshi)
    await desk.bench.add(f"polymarket:{row['id']}", "Broncos", 100)
    await desk.bench.add(f"kalshi:{kansas['ticker']}", "Yes", 30)
    await desk.bench.add(f"kalshi:{denver['ticker']}", "No", 10)
    await Matcher(desk.settings, desk.database, desk.bench.venues).price_once()
    await desk.bench.keeper.poll_once()
    (event,) = (await desk.report()).exposure
    assert endings(event) == [{"Broncos": 100, "Chiefs": 40}]
    assert event.at_risk_usd == event.worth_usd - 40
    await desk.checks()
    row |= quoted_at(0.34)
    kansas |= {
        "yes_bid_dollars": "0.6500",
        "yes_ask_dollars": "0.6700",
        "last_price_dollars": "0.66",
    }
    await desk.checks()
    (alert,) = await desk.said()
    assert alert.endswith("In all, you are down $7.00 on this event.")

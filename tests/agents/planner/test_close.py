"""Maps on which any later throw rewrites the game: knowing them, learning them, timing a throw."""

import asyncio
import json
from dataclasses import replace
from datetime import datetime, timedelta
from itertools import count
from random import Random

import pytest

from agents.planner.accounting import open_stakes
from agents.planner.choosing.quiet_games import StartPlan
from agents.planner.choosing.timing import BlockClock, Delays, Pace, Turn, deadline_of, search_turn
from agents.planner.offline import match, whole_game
from agents.planner.playing import close_watcher, map_studies, read_ahead
from agents.planner.search.study import probe_map, study_map
from agents.planner.search.throw_estimate import ThrowEstimate
from benchmarks.matches import mirrored
from shared.clock import now
from shared.collider.board import Board, Game, Wager
from shared.collider.chain import GameStatus, GameSummary
from shared.collider.engines import EngineFault, load_engine
from shared.collider.engines.practice import PracticeEngine
from shared.collider.game_close import Attempt, is_same_mass
from shared.collider.map_knowledge import map_key
from shared.collider.maps import MAP_NAMES, empty_board
from shared.collider.rules import WIN
from shared.collider.throws import Launched
from shared.collider.units import E8, USDC
from shared.store import collider_maps, collider_throws
from tests.support.collider import (
    EACH_ENGINE,
    ME,
    PRICES,
    WASM,
    crowded,
    data,
    needs_wasm,
    rpc_error,
)
from tests.support.rc1 import PASSPHRASE, USER, needs_wallet, write_keystore
from tests.support.server import Reply

ORCHARD = Board.read(empty_board("Orchard"))
LOSE = 2


@pytest.fixture
def weighty(monkeypatch):
    """The practice engine has no flippers, so here the pot's weight pushes every launch aside."""
    plain = PracticeEngine.run

    def run(engine, board, index=None, launch=None):
        push = sum(throw.mass_usd for throw in board.throws) * 7 % 40
        throws = []
        for number, throw in enumerate(board.throws):
            given = launch if number == index else throw.launch
            pushed = Launched(**given._replace(vx=given.vx + push).wire())
            throws.append(throw.model_copy(update=dict(pushed)))
        return plain(engine, replace(board, throws=tuple(throws)))

    def vary(engine, board, index, launches):
        return (run(engine, board, index, launch).outcome(board) for launch in launches)

    monkeypatch.setattr(PracticeEngine, "run", run)
    monkeypatch.setattr(PracticeEngine, "vary", vary)
    known = probe_map(load_engine(None), ORCHARD)
    assert known.is_rewritten
    return known


def attempts(number, stage="idle", age=timedelta(0), **facts):
    return [Attempt(ts=now() - age, stage=stage, **facts)] * number


@EACH_ENGINE
@pytest.mark.parametrize("name", MAP_NAMES)
def test_our_own_maps_are_not_rewritten(wasm, name):
    assert not probe_map(load_engine(wasm), Board.read(empty_board(name))).is_rewritten


@needs_wasm
def test_classic_is_rewritten_only_because_its_flippers_grow_with_the_pot():
    text = json.dumps(data("live/v1-classic.input.json"))
    light = text.replace('"density_gWeight_mul": 5.0', '"density_gWeight_mul": 0.0')
    found = [probe_map(load_engine(WASM), Board.read(json.loads(each))) for each in (text, light)]
    assert [each.is_rewritten for each in found] == [True, False]


def test_a_map_is_known_by_its_content_and_engine():
    boards = ORCHARD, crowded(), Board.read(mirrored(ORCHARD.document))
    empty, played, mirror = (map_key(board, "a") for board in boards)
    assert empty == played
    assert len({empty, mirror, map_key(ORCHARD, "b")}) == 3


def test_a_study_finds_where_to_throw_on_a_map_and_on_its_mirror():
    engine, rng = load_engine(None), Random(0)
    maps = ORCHARD, Board.read(mirrored(ORCHARD.document))

    def wins(region, board):
        wager = Wager(ME, USDC, 5 * 10**6, 5 * E8)
        games = (board.plus(wager, region.draw(rng).launch(board.physics)) for _ in range(100))
        return sum(engine.run(game).outcome(game).holes == (WIN,) for game in games)

    for board, other in maps, maps[::-1]:
        *_, known = study_map(engine, board, probe_map(engine, board), 700)
        assert wins(known.regions[0], board) > max(30, 2 * wins(known.regions[0], other))


def test_an_engine_fault_costs_a_study_one_simulation(monkeypatch):
    engine, plain, runs = load_engine(None), PracticeEngine.run, count()
    known = probe_map(engine, ORCHARD)

    def run(engine, board):
        if next(runs) == 3:
            raise EngineFault("It trapped.")
        return plain(engine, board)

    monkeypatch.setattr(PracticeEngine, "run", run)
    *_, known = study_map(engine, ORCHARD, known, 16)
    assert (known.is_complete, next(runs)) == (True, 16)


def test_the_chance_of_being_last_is_learnt_for_each_stage_and_fades(weighty):
    def chance(stage, past):
        return ThrowEstimate(weighty, stage, now(), past).exact_chance

    past = attempts(8, was_last=False) + attempts(8, "final", was_last=True) + attempts(5)
    assert [chance(s, past) for s in ("early", "idle", "final")] == pytest.approx(
        [0, 0.1, 0.9], 0.01
    )
    assert chance("idle", attempts(8, age=timedelta(days=14), was_last=False)) > 0.49


def test_a_wrong_mass_ends_trust_until_three_are_right(weighty):
    assert is_same_mass(0.1, 0.10000000149)
    assert not is_same_mass(5.0, 5.0000005)
    wrong = attempts(1, has_predicted_mass=False)
    pasts = [attempts(right, has_predicted_mass=True) + wrong for right in (0, 2, 3)]
    assert [ThrowEstimate(weighty, "idle", now(), past).exact_chance for past in pasts] == [
        0,
        0,
        0.5,
    ]


def test_the_stake_follows_the_chance_of_being_last(weighty):
    def staked(lasts):
        past = attempts(lasts, was_last=True) + attempts(100 - lasts, was_last=False, hole=LOSE)
        wagers = [Wager(match.USER, USDC, usd * 10**6, usd * E8) for usd in (2, 40)]
        estimate = ThrowEstimate(weighty, "idle", now(), past)
        choice = match.planned(None, crowded(throws=14), PRICES, wagers, 60, "seed", estimate)
        assert choice.searched.examined == choice.searched.simulations == 60
        return choice.chosen and choice.chosen.candidate.wager.value_e8 // E8

    assert [staked(lasts) for lasts in (100, 30, 0)] == [40, 2, None]


def test_the_clock_runs_on_between_the_heights_that_it_is_shown():
    rng, clock, shown = Random(1), BlockClock(), 0
    for look in range(200):
        at_s = look / 2
        shown = int(at_s / 2) if at_s % 2 == 0 and rng.random() < 0.3 else shown
        clock.see(shown, at_s)
    assert clock.block_s == pytest.approx(2, 0.01)
    assert clock.height(110) == pytest.approx(55, abs=0.3)


def test_the_clock_tells_an_earlier_height_whatever_it_has_seen_since():
    clock = BlockClock()
    for second in range(20):
        clock.see(second, second)
    assert clock.height(15) == pytest.approx(15.5)


def test_the_clock_does_not_run_on_from_before_a_gap_in_looking():
    clock = BlockClock()
    for second in range(40):
        clock.see(second, second)
    # An hour in which blocks came 2% more slowly: run on, the clock would be 72 blocks ahead.
    clock.see(3567, 3639)
    assert clock.height(3639) is None
    clock.see(3568, 3640)
    assert clock.height(3640) == pytest.approx(3568.5, abs=0.1)


@pytest.mark.parametrize(
    ("throws", "deadline", "height", "latency_s", "expected"),
    [
        (3, None, 5, 1, "it cannot close until it has 6 throws"),
        (5, None, 5, 1, Turn("idle", 3)),
        (8, 20, None, 1, "the length of a block is still being measured"),
        (8, 20, 14, 1, "it closes at block 20"),
        (8, 20, 15, 1, Turn("idle", 3)),
        (8, 20, 14, 3, Turn("idle", 2)),
        (8, 36, 34, 1, Turn("final", 0.25)),
        (8, 36, 35, 1, "a throw takes 1.0 s, too long for its close at block 36"),
        (9, 20, 15, 1, "nothing is left to do unless somebody else throws"),
    ],
)
def test_a_search_begins_in_time_for_the_close(throws, deadline, height, latency_s, expected):
    game = GameSummary(
        game_id=ME, status=1, throws=throws, created_height=0, close_deadline_height=deadline
    )
    assert search_turn(game, ORCHARD.game, height, Pace(1, latency_s, 3), done_at=9) == expected


def test_the_lead_follows_the_measured_delays_and_forgets_old_ones():
    delays = Delays()
    delays.note_read(0.3)
    assert delays.of_throws(0) == pytest.approx((0.7, 0.7))
    for seconds in [0.5] * 16 + [1.5] * 4:
        delays.note_throw(seconds, 0)
    usual_s, slow_s = delays.of_throws(60)
    assert (usual_s, Pace(1, usual_s, 3, slow_s).lead_s) == (0.5, 2)
    assert delays.of_throws(3600) == pytest.approx((0.7, 0.7))


@pytest.mark.parametrize(
    ("seconds", "listed", "height", "block_s", "expected"),
    [
        ({"idle_secs": 4}, 30, 21, 2, 22),
        ({"idle_secs": 4}, 30, 21, 0.1, 30),
        ({"idle_secs": 4, "idle_blocks": 0, "max_age_blocks": 0}, None, 21, 0.5, 28),
        ({"idle_secs": 4}, 30, 25, 2, 30),
        ({"max_age_secs": 24, "max_extensions": 0}, 30, 21, 1, 24),
        ({"max_age_secs": 20, "anti_snipe_secs": 2}, 30, 21, 1, 24),
        ({"idle_secs": None}, 30, 21, 1, 30),
    ],
)
def test_rules_in_seconds_can_bring_the_close_forward(seconds, listed, height, block_s, expected):
    rules = Game.model_validate(ORCHARD.document["game"] | seconds)
    heights = {"created_height": 0, "last_throw_height": 20, "close_deadline_height": listed}
    game = GameSummary(game_id=ME, status=1, throws=8, **heights)
    assert deadline_of(game, rules, height, block_s) == expected


def test_waiting_and_searching_the_exact_board_pay(weighty):
    table = match.Table(ORCHARD, PRICES, weighty)
    games = [whole_game.play_whole_game(None, table, f"{n}", 30, now(), []) for n in range(12)]
    planner, eager = whole_game.summarise(games)["per_game"].values()
    assert planner["last"] > eager["last"]
    assert planner["profit"] > eager["profit"]


class Closing:
    """One game on the arena, whose blocks pass when the test says so."""

    def __init__(self, bench):
        self.bench, self.chain = bench, bench.chain
        self.game_id = self.chain.live_games()[0]
        self.change = lambda method, answer: answer
        self.chain.script = self.answer
        bench.set(maxMs=30_000)

    def answer(self, method, serve):
        answer = serve().body
        if method == "listGames":
            answer["result"] = [g for g in answer["result"] if g["game_id"] == self.game_id]
        return Reply(self.change(method, answer))

    def game(self):
        return self.chain.call("getGame", self.game_id)

    def follow(self):
        with self.chain.ledger.db:
            game = self.chain.ledger.game(self.game_id)
            self.chain.arena._rival_throws(game, self.chain.ledger.height)
            self.chain.ledger.save(game)

    def near_the_close(self):
        while self.game()["close_deadline_height"] - self.chain.ledger.height > 3:
            self.chain.add_blocks(1)

    async def attempts(self):
        key = map_key(ORCHARD, load_engine(None).sha256)
        async with self.bench.planner.database.reading() as tx:
            return await collider_maps.attempts(tx, self.bench.planner.mode.chain, key)


@pytest.fixture
def closing(bench, weighty, monkeypatch):
    monkeypatch.setattr("agents.arena.chain.THROW_CHANCE", 0)
    monkeypatch.setattr(BlockClock, "see", lambda clock, *_: setattr(clock, "block_s", 10))
    monkeypatch.setattr(BlockClock, "height", lambda *_: bench.chain.ledger.height)
    # However quick the searches prove, each is due three blocks before the close.
    monkeypatch.setattr(close_watcher.CloseWatcher, "note_search", lambda *_: None)
    monkeypatch.setattr(close_watcher, "_POLL_EVERY_S", (0.01, 0.01))
    closing = Closing(bench)
    for _ in range(4):
        closing.follow()
    return closing


async def test_it_waits_throws_last_answers_a_follower_and_learns_from_it(bench, closing):
    run = await bench.cycle()
    assert run["eligibilityCode"] == "WAIT"
    assert (
        "goes to whoever throws last, and it closes at block 11" in run["eligibility"]["notes"][0]
    )

    woken = asyncio.Event()
    watching = asyncio.create_task(bench.cycles.close_watcher.watch(woken.set))
    closing.near_the_close()
    await asyncio.wait_for(woken.wait(), 60)
    watching.cancel()
    assert await bench.label() == "READY"
    closing.near_the_close()
    assert await bench.label() == "WAIT"

    closing.follow()
    assert await bench.label() == "WAIT"
    closing.near_the_close()
    run = await bench.cycle()
    assert run["submitted"]
    bench.chain.settle_all()
    await bench.cycle()
    seen = [(each.was_last, each.has_predicted_mass) for each in await closing.attempts()]
    assert seen == [(True, True), (False, True)]
    predicted = run["basePrediction"]["holeType"]
    assert (await closing.attempts())[0].hole == predicted == WIN


@needs_wallet
@pytest.mark.parametrize("is_signed", [True])
async def test_it_waits_with_signed_throws_and_signs_no_answer_until_the_first_has_landed(
    bench, closing, wallet, monkeypatch
):
    monkeypatch.setattr(open_stakes, "_WATCH_S", 0)

    async def signed_after(label):
        assert await bench.label() == label
        return len(bench.chain.calls_of("submitSignedIntent"))

    assert await signed_after("WAIT") == 0
    closing.near_the_close()
    assert await signed_after("READY") == 1
    closing.follow()  # It gets in ahead of ours, which waits for its block.
    assert await signed_after("COOLDOWN") == 1
    bench.chain.add_blocks(1)
    assert await signed_after("WAIT") == 1
    closing.near_the_close()
    # Ours is last, but not on the board that was searched, so another is worth making.
    assert await signed_after("READY") == 2
    bench.chain.add_blocks(1)
    closing.near_the_close()
    assert await signed_after("WAIT") == 2
    bench.chain.settle_all()
    await bench.cycle()
    seen = [(each.was_last, each.has_predicted_mass) for each in await closing.attempts()]
    assert seen == [(True, True), (False, True)]
    accepted = [each["throwId"] for each in await bench.read(collider_throws.newest_throws)]
    assert accepted[::-1] == [throw.id for throw in bench.chain.throws_by(USER)]
    position = await bench.position()
    assert (position.games_settled, position.open, position.has_pending_intent) == (1, [], False)


@pytest.fixture
def wallet(bench, tmp_path):
    write_keystore(bench.planner.mode.wallet_file)
    (tmp_path / "passphrase").write_text(PASSPHRASE, "utf-8")
    bench.restart(passphrase_file=tmp_path / "passphrase")


@needs_wallet
@pytest.mark.parametrize("is_signed", [True])
async def test_a_signed_throw_that_comes_too_late_is_not_reported_as_thrown(
    bench, closing, wallet, caplog
):
    def close_first(method, serve):
        bench.chain.add_blocks(10 * (method == "submitSignedIntent"))
        reply = closing.answer(method, serve)
        bench.chain.add_blocks(method == "submitSignedIntent")
        return reply

    caplog.set_level("INFO")
    closing.near_the_close()
    await bench.save(control=(await bench.control()).opening("calibrate", 5, 0, False))
    await bench.control("target_game", closing.game_id)
    bench.chain.script = close_first
    run, control = await bench.cycle(), await bench.control()
    (logged,) = await bench.read(collider_throws.newest_throws)
    assert (run["submitted"], logged["submitted"], control.throws_target) == (False, False, 5)
    assert run["eligibilityCode"] != "READY"
    assert "and then refused it" in run["eligibility"]["notes"][-1]
    assert control.last_message.startswith("The chain refused the throw in the target game.")
    assert (control.last_action.game_id, control.target_game_id) == (closing.game_id, None)
    assert ("threw" in caplog.text, await closing.attempts()) == (False, [])


@pytest.mark.parametrize("blocks_left", [1, 0])
async def test_a_refusal_in_the_deadlines_own_block_brings_throws_forward(
    bench, closing, blocks_left
):
    def refuse_near_the_close(method, serve):
        if method != "placeThrow":
            return closing.answer(method, serve)
        left = closing.game()["close_deadline_height"] - bench.chain.ledger.height
        bench.chain.add_blocks(left - blocks_left)
        return rpc_error("the game is not taking throws")

    closing.near_the_close()
    bench.chain.script = refuse_near_the_close
    run = await bench.cycle()
    assert not run["submitted"]
    assert run["eligibility"]["notes"][-1].startswith("The game closed just before the throw")
    assert bench.cycles.close_watcher.closed_blocks == blocks_left


def test_a_chain_that_closes_a_block_sooner_is_searched_a_block_sooner():
    game = GameSummary(game_id=ME, status=1, throws=8, created_height=0, close_deadline_height=20)
    turns = [search_turn(game, ORCHARD.game, 14, Pace(1, 1, 3, 0, each), None) for each in (0, 1)]
    assert turns == ["it closes at block 20", Turn("idle", 3)]


async def test_a_search_that_falls_due_waits_for_no_read_and_ends_when_somebody_throws(
    bench, closing, monkeypatch
):
    watcher, asked, cycling = bench.cycles.close_watcher, [], asyncio.current_task()
    monkeypatch.setattr(close_watcher, "_FRESH_FOR_S", 600)
    monkeypatch.setattr(read_ahead, "_USABLE_FOR_S", 600)
    (game,) = (await bench.cycle())["eligibility"]["perGame"]
    assert (game["closeDeadlineHeight"], game["throwsToStart"]) == (11, 0)
    assert datetime.fromisoformat(game["closesAt"]) > now()
    closing.near_the_close()
    await watcher._look(lambda: None)
    bench.chain.requests.clear()
    runs, plain = count(), PracticeEngine.vary

    def vary(*given):
        for outcome in plain(*given):
            if next(runs) == 0:
                asked.extend(bench.chain.requests)
                monkeypatch.setattr("agents.arena.chain._SEARCHING_RIVALS", 0)
                closing.follow()
                asyncio.run_coroutine_threadsafe(watcher.poll(), cycling.get_loop()).result()
            yield outcome

    monkeypatch.setattr(PracticeEngine, "vary", vary)
    assert await bench.label() == "WAIT"
    assert (asked, next(runs), bench.chain.throws_by(ME)) == ([], 1, [])


async def test_funds_read_ahead_are_not_used_after_a_stake(bench):
    await bench.cycle()
    funds = await read_ahead.read_funds(bench.planner, ME, await bench.position())
    assert funds.is_usable(await bench.position())
    assert await bench.label() == "READY"
    assert not funds.is_usable(await bench.position())


def make_quiet(closing, monkeypatch, lacking, *, is_empty=False):
    monkeypatch.setattr(close_watcher, "_QUIET_AFTER_S", 0)
    with closing.chain.ledger.db:
        game = closing.chain.ledger.game(closing.game_id)
        game.throws = [] if is_empty else game.throws
        game.setup["game"]["min_throws"] = len(game.throws) + lacking
        game.status, game.close_deadline_height = GameStatus.OPEN, None
        closing.chain.ledger.save(game)


async def test_it_starts_a_quiet_game_that_pays_with_the_least_stakes(bench, closing, monkeypatch):
    make_quiet(closing, monkeypatch, lacking=3)
    for left in ("3 throws", "2 throws", "1 throw is"):
        (game,) = (await bench.cycle())["eligibility"]["perGame"]
        assert "The planner is helping it start" in game["quietDecision"]
        assert left in game["quietDecision"]
    assert [throw.value_usd_e8 for throw in bench.chain.throws_by(ME)[:2]] == [2 * E8] * 2
    assert (closing.game()["status"], await bench.label()) == (GameStatus.ARMED, "WAIT")


@pytest.mark.parametrize(
    ("is_empty", "settings", "why"),
    [
        (True, {}, "is expected to gain -"),
        (False, {"stopLossUsd": 5}, "no room for the 3 more"),
        (False, {"maxGameExposureUsd": 5}, "no room for the 3 more"),
        (False, {"reserveBalanceBase": "995000000"}, "no room for the 3 more"),
        (False, {"maxThrowsPerSession": 2}, "no room for the 3 more"),
    ],
)
async def test_it_leaves_a_quiet_game_that_does_not_pay_or_fit_and_says_so(
    bench, closing, monkeypatch, is_empty, settings, why
):
    make_quiet(closing, monkeypatch, lacking=3, is_empty=is_empty)
    for _ in range(2):
        run = await bench.cycle(**settings)
        (game,) = run["eligibility"]["perGame"]
        assert (run["eligibilityCode"], game["throwsToStart"]) == ("WAIT", 3)
        assert "will not help it start" in game["quietDecision"]
        assert why in game["quietDecision"]
        assert game["quietDecision"] in run["eligibility"]["notes"]
    assert await bench.fates() == []


def test_stake_that_would_be_locked_up_counts_against_starting_and_stake_that_is_counts_for_it():
    plan = StartPlan(throws=6, fillers_e8=10 * E8, last_e8=2 * E8, locked_e8=0, profit_e8=E8 / 2)
    assert not plan.is_worthwhile(0)
    assert replace(plan, locked_e8=10 * E8).is_worthwhile(0.02)


async def test_a_throw_during_the_search_puts_ours_off(bench, closing):
    closing.near_the_close()

    def follow_after_first_read(method, answer):
        if method == "getSimInput":
            closing.change = lambda method, answer: answer
            closing.follow()
        return answer

    closing.change = follow_after_first_read
    run = await bench.cycle()
    assert (run["eligibilityCode"], bench.chain.throws_by(ME)) == ("WAIT", [])
    assert "Somebody threw during the search" in run["eligibility"]["notes"][0]


async def test_a_chain_that_weighs_throws_otherwise_is_noticed(bench, closing, caplog):
    def lighten(method, answer):
        for throw in answer["result"]["throws"] if method == "getSimInput" else ():
            throw["mass_usd"] *= 0.9999
        return answer

    closing.change = lighten
    closing.near_the_close()
    assert await bench.label() == "READY"
    closing.follow()
    closing.near_the_close()
    run = await bench.cycle()
    assert "another mass than was predicted" in run["eligibility"]["notes"][-1]
    assert "was predicted" in caplog.text


async def test_a_target_is_searched_without_waiting(bench, closing):
    assert await bench.label() == "WAIT"
    await bench.control("target_game", closing.game_id)
    run = await bench.cycle()
    assert run["search"]["examinedCount"]
    assert "only the odds of each launch count" in run["eligibility"]["notes"][-1]


async def test_a_map_is_studied_while_idle_and_kept(bench, closing, monkeypatch):
    monkeypatch.setattr(map_studies, "study_map", lambda *given: study_map(*given, 350))
    monkeypatch.setattr(map_studies, "_CORE_SHARE", 1)
    with bench.cycles.studies.held():
        await bench.cycle()
    studying = asyncio.create_task(bench.cycles.studies.run())
    async with asyncio.timeout(120):
        while not (  # noqa: ASYNC110
            await map_studies.estimate_for(bench.planner, ORCHARD, "idle")
        ).known.is_complete:
            await asyncio.sleep(0.05)
    studying.cancel()
    bench.restart()
    closing.near_the_close()
    assert (await bench.cycle())["topDetailed"][0]["tags"] == ["learnt-region"]

"""What the planner tells its operator about a target, a closed game and the holes."""

from agents.planner.playing import status_refresh
from shared.collider.rules import STANDARD_HOLES
from shared.store import collider_games
from tests.support.collider import rpc_error


async def test_a_refused_urgent_throw_keeps_the_chains_reason_through_the_rest(bench):
    await bench.control("target_game", bench.chain.live_games()[0])
    await status_refresh.refresh_status(bench.planner)
    assert (await bench.control()).target_miss is None
    bench.chain.script = lambda method, serve: (
        rpc_error("the game is full") if method == "placeThrow" else serve()
    )
    await bench.cycle(minMillisBetweenLiveThrows=600_000)
    assert await bench.label() == "COOLDOWN"
    assert "the game is full" in (await bench.control()).target_miss.note


async def test_a_pause_is_blamed_only_for_a_target_that_was_in_play_during_it(bench):
    await bench.cycle()
    await bench.control("stop")
    target = bench.chain.live_games()[0]
    notes = []
    for _ in ("in play when chosen", "closed when chosen"):
        await bench.control("target_game", target)
        await status_refresh.refresh_status(bench.planner)
        bench.chain.settle_all()
        await status_refresh.refresh_status(bench.planner)
        miss = (await bench.control()).target_miss
        notes.append((miss.has_closed, miss.note))
    assert notes == [(True, "Play was paused."), (True, None)]


async def test_a_closed_game_has_its_final_count_and_a_maps_own_holes_are_learnt(bench):
    async def counts():
        async with bench.planner.database.reading() as tx:
            games = await collider_games.page(tx, bench.planner.mode.chain, 10, 0)
        return {game.game_id: game.throws for game in games}

    await bench.cycle()
    last_seen = await counts()
    bench.chain.settle_all()
    await status_refresh.refresh_status(bench.planner)
    for _ in last_seen:
        await status_refresh.count_closed_games(bench.planner)
    final = {id: (await bench.planner.chain.game(id)).throws for id in last_seen}
    assert await counts() == final != last_seen

    for game_id in last_seen:
        await status_refresh.report_holes(bench.planner, await bench.planner.chain.board(game_id))
    assert (await bench.planner.standing())[0].sighting.hole_names == STANDARD_HOLES | {10: "-25%"}

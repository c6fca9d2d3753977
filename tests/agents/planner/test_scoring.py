"""Reveals and scoring windows, as the planner makes them."""

from shared.store import collider_scores, collider_throws, planner_state


async def performance(bench):
    await bench.position()
    async with bench.planner.database.reading() as tx:
        control = (await planner_state.get(tx, "practice")).control
        return (await collider_scores.performance(tx, "practice", control)).as_json()


async def open_window(bench, action, throws):
    async with bench.planner.database.reading() as tx:
        last = await collider_throws.last_seq(tx)
    await bench.save(control=(await bench.control()).opening(action, throws, last, False))


async def test_a_full_clean_scores_only_its_own_throws_until_play_is_resumed(bench):
    await bench.cycle()
    await open_window(bench, "full_clean", 1)
    assert (await bench.control()).mode == "full-clean-2000"
    for _ in range(2):
        await bench.cycle()
    assert ((await bench.control()).mode, (await bench.control()).throws_target) == (
        "regular",
        None,
    )
    bench.chain.settle_all()
    seen, (_, second, _) = (
        await performance(bench),
        await bench.read(collider_throws.newest_results),
    )
    assert (seen["counts"]["scoredRows"], seen["honestScore"]) == (
        1,
        second["honestScore"]["honestScore"],
    )
    assert seen["heatmap"]["Outcome"] == {
        "Next": {"covered": 1, "possible": 1, "pct": 100},
        "0-2": {"covered": 3, "possible": 3, "pct": 100},
        "3-6": {"covered": 2, "possible": 2, "pct": 100},
        "7+": {"covered": 0, "possible": 0, "pct": None},
    }
    await bench.control("start")
    assert (await performance(bench))["counts"]["scoredRows"] == 3


async def test_a_baseline_reset_plays_neutrally_and_restarts_the_baseline(bench):
    assert (await bench.cycle(doctrinePack="tough_nut"))["strategyDelta"] != 0
    await open_window(bench, "baseline_reset", 1)
    neutral = await bench.cycle()
    assert (neutral["strategyDelta"], neutral["basePrediction"]["valueUsd"]) == (0, 2)
    assert (await bench.cycle())["strategyDelta"] != 0
    bench.chain.settle_all()
    seen = await performance(bench)
    assert (seen["counts"]["scoredRows"], seen["baseline"]["availableScoredRows"]) == (3, 2)
    assert seen["window"]["scoredRows"] == 1

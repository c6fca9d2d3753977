"""Practice is pruned, and no figure, limit or earlier throw notices."""

import io
import json
from dataclasses import replace

import pytest

from agents.planner.accounting.record_entries import publish
from mesh.errors import MeshError
from shared.clock import now
from shared.collider.play_mode import PRACTICE
from shared.collider.units import USDC
from shared.config.settings import Settings
from shared.record.export import export
from shared.record.verify import verify
from shared.services import collider_history
from shared.store import (
    collider_games,
    collider_retention,
    collider_scores,
    collider_throws,
    planner_state,
)
from shared.store.score_range import score_range
from tests.released.test_released import lost
from tests.support.record import Scribe

KEPT = 3
_DETAIL = ("throws", "artifacts", "scores", "games", "runs", "seen_games")


class Bookkeeper(list):
    async def request(self, _, entry, *args, **options):
        self.append((entry.type, entry.game_id))


async def throw(bench, game_id, *, is_pruned=True):
    bench.set(maxCandidates=20, stopLossUsd=None)
    async with bench.planner.database.writing() as tx:
        await planner_state.note_playing(tx, PRACTICE, is_pruned=is_pruned)
    await bench.control("target_game", game_id)
    await bench.cycles.run_one()


async def figures(bench):
    state, position = await bench.planner.standing()
    async with bench.planner.database.reading() as tx:
        scores = await collider_scores.performance(tx, PRACTICE, state.control)
        totals = await collider_games.totals(tx, PRACTICE)
        return {
            "session": [position.throws, position.games_settled, position.realised_e8],
            "open": position.open_e8,
            "scores": scores.model_dump(exclude={"heatmap"}),
            "range": (await score_range(tx, PRACTICE, None, None, None)).model_dump(
                exclude={"points"}
            ),
            "totals": totals.model_dump(exclude={"curve"}),
            "flows": (await collider_history.flows(tx)).as_json(),
        }


async def test_pruning_bounds_the_rows_and_spares_every_figure_and_earlier_throw(bench, tmp_path):
    database, earlier = bench.planner.database, bench.chain.live_games()[0]
    await throw(bench, earlier, is_pruned=False)
    await throw(bench, earlier)
    for round in range(7):
        for game_id in (
            bench.chain.live_games()[1:2] * (1 + round % 2) + bench.chain.live_games()[2:]
        ):
            await throw(bench, game_id)
        if round == 3:
            await bench.control("auto_pause_max_throws")
            await bench.control("start")
        if round < 6:
            bench.chain.settle_all()
        await bench.position()
        before = await figures(bench)
        async with database.writing() as tx:
            await collider_retention.prune(tx, PRACTICE, now(), KEPT)
            rows = {name: await tx.rows(f"SELECT * FROM collider_{name}") for name in _DETAIL}
        assert lost(before, await figures(bench)) == []
        assert max(map(len, rows.values())) <= 2 * (KEPT + 5)
    assert rows["throws"][-1]["seq"] >= 2 * len(rows["throws"])
    assert [row["game_id"] for row in rows["throws"] if not row["is_prunable"]] == [earlier] * 2

    await publish(bench.planner, entries := Bookkeeper())
    assert entries == [("commit", earlier)] * 2 + [("reveal", earlier)] * 2

    with Scribe(tmp_path / "keys") as scribe:
        keeper, roster = scribe.keys["bookkeeper"], scribe.roster
    async with database.reading() as tx:
        await export(tx, usual := io.BytesIO(), keeper, roster)
        await export(tx, asked := io.BytesIO(), keeper, roster, practice=True)
    assert b"practice" not in usual.getvalue()
    (path := tmp_path / "export").write_bytes(asked.getvalue())
    scored = sum(row["is_prunable"] and bool(row["reveal_cid"]) for row in rows["throws"])
    assert verify(path).practice_off_record == scored > 0
    path.write_bytes(asked.getvalue().replace(b'"honestScore\\":', b'"honestScore\\":1'))
    with pytest.raises(MeshError, match=r"A practice throw.*do not follow"):
        verify(path)


async def test_old_plans_on_an_outside_chain_go_and_its_stakes_and_kept_plans_stay(bench):
    bench.fund(USDC, 100 * 10**6)
    bench.chain.settle_all()
    for is_staking, is_kept in [(False, True), (False, False), (True, False), (False, False)]:
        bench.planner = replace(bench.planner, environment=Settings(collider_keep_practice=is_kept))
        bench.restart(rpc=bench.chain.url, is_staking=is_staking)
        await bench.cycle()
    made = await bench.read(collider_throws.newest_throws)
    assert await bench.fates() == ["dry-run", "dry-run", "placed", "dry-run"]
    async with bench.planner.database.writing() as tx:
        await collider_retention.prune_plans(tx, now(), 1)
        assert len(await tx.rows("SELECT 1 FROM collider_artifacts")) == 3
    assert await bench.read(collider_throws.newest_throws) == [made[0], made[1], made[3]]


async def test_old_games_on_an_outside_chain_go_unless_staked_in_and_stay_counted(bench):
    bench.fund(USDC, 100 * 10**6)
    bench.chain.settle_all()
    bench.restart(rpc=bench.chain.url)
    staked, chain = (await bench.cycle())["gameId"], bench.planner.mode.chain
    for _ in range(3):
        bench.chain.settle_all()
        await bench.cycle(minGameStakeUsd=10**6)
    async with bench.planner.database.writing() as tx:
        await collider_retention.prune_games_seen(tx, PRACTICE, 0)
        before = await collider_games.totals(tx, chain)
        assert len(await collider_games.page(tx, chain, 99, 0)) == before.tracked > 9
        await collider_retention.prune_games_seen(tx, chain, 1)
        left = {game.game_id for game in await collider_games.page(tx, chain, 99, 0)}
        assert await collider_games.totals(tx, chain) == before
    assert left == {staked, *bench.chain.live_games()}


async def test_the_bank_and_the_session_agree_on_stakes_left_open_by_the_session_before(bench):
    game_id = bench.chain.live_games()[1]
    for _ in range(2):
        await throw(bench, game_id)
    await bench.control("auto_pause_max_throws")
    await bench.control("start")
    staked = sum(each.amount for each in (await bench.position()).open)
    (flow,) = (await figures(bench))["flows"]["flows"].values()
    assert (flow["pending"], flow["out"]) == (str(staked), "0")

    bench.chain.settle_all()
    assert (await bench.position()).games_settled == 1
    async with bench.planner.database.reading() as tx:
        reveals, flows = await collider_history.reveals(tx, 9, 0), await collider_history.flows(tx)
    whole = json.loads(reveals.rows[0].model_dump_json())["actual"]["wholeGame"]
    assert {id: int(each.returned) for id, each in flows.flows.items() if each.returned != "0"} == {
        id: int(amount) for id, amount in whole["outputs_by_asset"].items() if amount != "0"
    }
    assert sum(int(each.out) for each in flows.flows.values()) == staked
    assert reveals.last_in_game == [reveals.rows[0].decision_id]

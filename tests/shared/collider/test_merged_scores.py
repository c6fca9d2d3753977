"""However throws are pruned, and wherever a window or a baseline begins, the scores stay put."""

from datetime import timedelta
from random import Random

import pytest

from shared.clock import now, stamp
from shared.collider.control import Control
from shared.collider.merged_scores import SCORES, merged
from shared.store import collider_scores
from tests.released.test_released import lost


async def shown(monkeypatch, pruned, whole, control):
    async def rows(found):
        return list(found)

    monkeypatch.setattr(collider_scores, "pruned", lambda *_: rows(pruned))
    monkeypatch.setattr(collider_scores, "whole", lambda *_: rows(whole))
    return (await collider_scores.performance(None, "practice", control)).as_json()


@pytest.mark.parametrize("seed", range(6))
async def test_merging_changes_no_figure_and_the_rows_level_off(monkeypatch, seed):
    rng, control, every, whole, pruned = Random(seed), Control(), [], [], []
    began = now() - timedelta(days=40)
    for seq in range(1, 1201):
        scores = {name: None if rng.random() < 0.01 else rng.random() for name in SCORES}
        about = {"game_id": f"g{seq // 6}-{seq % 2}", "ts": stamp(began + timedelta(minutes=seq))}
        whole.append(row := {"throw_seq": seq, "throws": 1, "games": None} | about | scores)
        every.append(row)
        if seq % 250 == 2:
            action = rng.choice(["calibrate", "full_clean", "baseline_reset"])
            control = control.opening(action, rng.choice([20, 100, 1000]), seq, rng.random() < 0.5)
        if seq % 60 == 0:
            pruned, whole = sorted(pruned + whole[:-13], key=lambda r: r["throw_seq"]), whole[-13:]
            pruned = sorted(merged(pruned, whole, control, now()), key=lambda r: r["throw_seq"])
            right = await shown(monkeypatch, [], every, control)
            assert lost(right, await shown(monkeypatch, pruned, whole, control)) == []
    assert len(pruned) < 100

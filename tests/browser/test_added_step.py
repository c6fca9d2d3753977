"""Adding a step to a depth, by following the recipe in AGENTS.md."""

import re
import threading
from pathlib import Path

from playwright.sync_api import expect

from tests.support.browser import Visit
from tests.support.product import CLAUDE, eventually
from tests.support.venues import RAIN_LINK

RECIPE = (Path(__file__).parents[2] / "AGENTS.md").read_text("utf-8").partition("## Add a step")[2]
LABEL = "A check of the openings"


def test_an_added_step_shows_in_the_estimate_the_terminal_and_the_monitor(
    product, browser, tmp_path
):
    env = CLAUDE | {"MESH_RESEARCH": "on"}
    before = product.json("mesh", "duels", "depths", env=env)["depths"][1]
    step = re.search(r"```python\n(.*?)```", RECIPE, re.DOTALL)[1]
    edit = f"from shared.duel.depths import *\n{step}DEPTHS['standard'].insert(2, [EARLY_CHECK])"
    (tmp_path / "sitecustomize.py").write_text(edit)
    env["PYTHONPATH"] = str(tmp_path)
    after = product.json("mesh", "duels", "depths", env=env)["depths"][1]
    assert f"missing facts, {LABEL.lower()}, rebuttals" in after["steps"]
    assert after["model_calls"] == before["model_calls"] + 1
    assert after["cost_usd"] > before["cost_usd"]

    release = threading.Event()
    product.model.script = lambda call: call.role == "factcheck" and release.wait(120) and None
    product.start(env=env)
    terminal = product.spawn("run-duel", RAIN_LINK, env=env | {"DELPHI_DUEL_ID": "longer"})
    try:
        eventually(lambda: any(call.role == "factcheck" for call in product.model.calls))
        with Visit(browser, product.url) as visit:
            page = visit.open("duels/longer")
            expect(page.locator(".checklist .current")).to_have_text(LABEL)
            expect(page.locator(".checklist")).to_contain_text(f"missing facts{LABEL}Rebuttals")
    finally:
        release.set()
    assert terminal.wait(90) == 0
    assert "Worth a look" in terminal.output()
    # The estimate also counts a follow-up of two searches and their sifting, which was not needed.
    assert len(product.model.calls) == after["model_calls"] - 3

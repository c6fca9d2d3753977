import os
from pathlib import Path

import pytest

pytest.importorskip("playwright", reason="the monitor's tests need the `ci` group")

from playwright.sync_api import expect

from tests.support.browser import DESKTOP, HOSTILE, PHONE, CheckedVisit, chromium, find_chromium
from tests.support.product import CLAUDE, Product
from tests.support.record import Scribe
from tests.support.venues import DELPHI_KEY

AXE = Path(__file__).parents[2] / "node_modules" / "axe-core" / "axe.min.js"
expect.set_options(timeout=30_000)

# A poll could replace an element between two of axe's rules, so redraws wait until it is done.
RUN_AXE = """async () => {
    const [queue, held] = [queueMicrotask, []];
    window.queueMicrotask = (task) => held.push(task);
    try {
        return (await axe.run({ resultTypes: ["violations"] })).violations;
    } finally {
        window.queueMicrotask = queue;
        for (const task of held) queueMicrotask(task);
    }
}"""


def lacking(reason):
    (pytest.fail if os.environ.get("REQUIRE_BROWSER") else pytest.skip)(reason)


# Not for the session: while it is open, Playwright's event loop keeps async tests from running.
@pytest.fixture(scope="module")
def browser():
    if not find_chromium():
        lacking("the monitor's tests need chromium on PATH")
    with chromium() as browser:
        yield browser


@pytest.fixture(scope="module")
def warm(browser, tmp_path_factory):
    """A mesh with a scripted model, the specialists on, and forty results on its record."""
    with Product(tmp_path_factory.mktemp("home")) as product:
        with Scribe(product.home) as scribe:
            scribe.history(40)
            scribe.forecast("m0-again", 0.8, model=f"local:{HOSTILE}")
            scribe.resolve("m0-again", "Yes")
        product.start(env=CLAUDE | {"MESH_RESEARCH": "on", "DELPHI_API_ACCESS_KEY": DELPHI_KEY})
        yield product


@pytest.fixture
def visit(browser, mesh):
    with CheckedVisit(browser, mesh.url) as visit:
        yield visit
        assert visit.faults + visit.unclear() == []


@pytest.fixture
def flaws(visit):
    """What axe and our checks find in the open view, light on a desktop and dark on a phone."""
    if not AXE.exists():
        lacking("the accessibility tests need axe-core; run `npm install`")

    def find():
        page, found = visit.page, []
        if not page.evaluate("'axe' in window"):
            page.evaluate(AXE.read_text("utf-8"))
        page.mouse.move(0, 0)  # Else it hovers over whatever the new width puts under it.
        for scheme, size in (("dark", PHONE), ("light", DESKTOP)):
            page.set_viewport_size(size)
            page.emulate_media(color_scheme=scheme, reduced_motion="reduce")
            expect(page.locator("html")).to_have_attribute("data-theme", scheme)
            report = page.evaluate(RUN_AXE)
            found += [
                f"{page.url} ({scheme}): {rule['id']}: {node['html']}: {node['failureSummary']}"
                for rule in report
                for node in rule["nodes"]
                if rule["impact"] in ("serious", "critical")
            ]
            found += visit.too_wide()
        return found + visit.unclear()

    return find

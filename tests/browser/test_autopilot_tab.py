"""The autopilot's tab."""

import pytest
from playwright.sync_api import expect

from tests.support.browser import HOSTILE, shows_as_text
from tests.support.product import CLAUDE
from tests.support.venues import gamma_market, hours_on


@pytest.fixture
def mesh(product):
    market = {"question": f"Will {HOSTILE} win?", "liquidity": "5000", "endDate": hours_on(30)}
    product.gamma.markets = [gamma_market(**market)]
    product.start(env=CLAUDE)
    return product


def test_it_is_switched_on_says_what_it_chose_and_is_switched_off(visit, mesh, flaws):
    page = visit.open("duels/~autopilot")
    page.get_by_label("Budget a day").fill("9")
    page.get_by_role("button", name="Switch on").click()
    expect(page.get_by_role("alert").filter(has_text="over the mesh's cap")).to_be_visible()
    visit.forgive("400")
    page.get_by_label("Budget a day").fill("$1.50")
    page.get_by_role("button", name="Switch on").click()
    chosen = visit.card("What it chose, and why")
    shows_as_text(chosen)
    expect(chosen).to_contain_text("has $5,000 of liquidity")
    expect(visit.card("Progress")).to_contain_text("1 waiting, 0 counted")
    expect(visit.card("Autopilot")).to_contain_text("of $1.50")
    page.get_by_role("button", name="Show the digest").click()
    expect(visit.card("Digest")).to_contain_text("1 forecast and 0 results")
    shows_as_text(visit.card("Digest"))

    page.get_by_text("Choose a model, or run a league").click()
    page.get_by_label("Forecaster 1's model").fill("anthropic")
    page.get_by_label("Forecaster 2's depth").select_option("deep")
    expect(page.get_by_label("Forecaster 3's model")).to_be_visible()
    page.get_by_label("Free formulas").select_option("always")
    page.get_by_role("button", name="Change").click()
    expect(page.get_by_text("A league of 2")).to_be_visible()
    expect(page.get_by_role("heading", name="crypto (formula)")).to_be_visible()
    expect(page.get_by_role("heading", name="(deep)")).to_be_visible()
    assert flaws() == []
    page.get_by_label("Forecaster 2's depth").select_option("")
    page.get_by_role("button", name="Change").click()
    expect(page.get_by_role("heading", name="(deep)")).to_be_hidden()
    assert mesh.sql("SELECT COUNT(*) FROM duels") == [(1,)]

    (name,) = mesh.sql("SELECT forecaster FROM autopilot_picks")[0]
    mesh.sql("INSERT INTO autopilot_pauses VALUES (?, '', 'Worse.', ?, 1, NULL)", name, hours_on(0))
    page.get_by_role("button", name="Keep paying for").click()
    expect(visit.card("Autopilot")).to_contain_text("even if worse than the price")
    mesh.sql("UPDATE autopilot_listings SET partial = 'The listing is partial.'")
    expect(visit.card("Autopilot")).to_contain_text("The listing is partial.")
    assert "The listing is partial." in mesh.run("mesh", "autopilot", "status").stdout
    page.get_by_role("button", name="Switch off").click()
    expect(page.get_by_role("button", name="Switch on")).to_be_visible()
    assert mesh.get("/api/autopilot").json()["state"] == "off"

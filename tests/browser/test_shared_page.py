import shlex

from playwright.sync_api import expect

from shared.duel.forecaster import Forecaster
from tests.support.browser import DESKTOP, HOSTILE, PHONE, Visit, shows_as_text
from tests.support.record import MODEL, Scribe, unrelated_question


def test_the_shared_page_stands_alone_and_its_command_checks_it(browser, product):
    with Scribe(product.home) as scribe:
        scribe.history(30)
        scribe.forecast(HOSTILE, 0.7, question=f"</td>{HOSTILE}{'w' * 200}", model=HOSTILE)
    product.run("mesh", "record", "export", "--html", "my record.html")
    with Visit(browser, product.home.as_uri()) as visit:
        page = visit.page
        page.goto((product.home / "my record.html").as_uri())
        for size in (DESKTOP, PHONE):
            page.set_viewport_size(size)
            assert page.evaluate("document.documentElement.scrollWidth") <= size["width"]
        shows_as_text(page.locator("body"))
        expect(page.locator("tbody tr")).to_have_count(31)
        expect(page.get_by_role("img")).to_have_count(3)
        assert visit.faults == []
        with page.expect_download() as download:
            page.get_by_role("link", name="Save the signed record").click()
        download.value.save_as(product.home / "saved.jsonl")
        found = product.json(*shlex.split(page.locator("pre").inner_text()))
    assert found["entries"] == 61
    assert product.json("mesh", "record", "verify", "saved.jsonl") == found


def test_after_a_league_every_score_is_under_its_own_forecasters_name(browser, product):
    cheap, dear = f"{MODEL} (quick)", f"{MODEL} (standard)"
    formula = Forecaster.formula("crypto")
    with Scribe(product.home) as scribe:
        for number in range(5):
            about = {"market": f"m{number}", "question": unrelated_question(number)}
            scribe.forecast(**about, judge=0.3)
            scribe.forecast(
                **about, judge=0.9, forecaster=Forecaster(depth="standard", models=[MODEL])
            )
            scribe.forecast(**about, judge=0.6, forecaster=formula, model="crypto", blend=None)
            scribe.resolve(f"m{number}", "Yes")
    product.start()
    product.run("mesh", "record", "export", "--html", "record.html")

    shown = " ".join(product.run("mesh", "record", "show").stdout.split())
    assert f"{cheap} 5 0.2500 0.4900" in shown
    assert f"{dear} 5 0.2500 0.0100" in shown
    assert "crypto (formula) 5 0.2500 0.1600 -" in shown
    verified = product.run("mesh", "record", "verify", "record.html").stdout
    assert f"{cheap}: Brier score 0.4900" in verified
    assert f"{dear}: Brier score 0.0100" in verified
    assert "crypto (formula): Brier score 0.1600" in verified
    assert round(product.get("/api/record/timeline").json()["points"][-1]["judge"], 4) == 0.01
    with Visit(browser, product.url) as visit:
        page = visit.page
        page.goto(f"{product.url}/#/record")
        headline = page.locator("section.card", has=page.locator(".sentence"))
        expect(headline).to_contain_text(f"For {dear},")
        expect(headline).to_contain_text(f"0.010of {dear}")
        expect(page.get_by_role("group", name=f"Scores of {cheap}")).to_contain_text("0.490")
    with Visit(browser, product.home.as_uri()) as visit:
        visit.page.goto((product.home / "record.html").as_uri())
        scores = visit.page.locator("figure", has_text="Brier")
        expect(scores.filter(has_text=cheap)).to_contain_text("is 0.4900")
        expect(scores.filter(has_text=dear)).to_contain_text("is 0.0100")

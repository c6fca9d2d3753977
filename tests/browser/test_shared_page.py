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
        expect(page.locator("body")).to_contain_text("Oddsmesh is a program that")
        assert (visit.faults, visit.unclear()) == ([], [])
        with page.expect_download() as download:
            page.get_by_role("link", name="Save the signed record").click()
        download.value.save_as(product.home / download.value.suggested_filename)
        command = shlex.split(page.locator("pre").inner_text())
        figures = page.locator(".figure").all_inner_texts()
    shared = (product.home / "my record.html").rename(product.home / "elsewhere.html")
    checked = product.run(*command)
    assert checked.stdout.startswith("The export is whole: 61 entries")
    assert len(figures) == 8
    assert [each for each in figures if each not in checked.stdout] == []

    command[command.index("record.jsonl")] = shared.name
    assert "The page's text is just what" in product.run(*command).stdout
    shared.write_text(shared.read_text("utf-8").replace(figures[0], "99% better"), "utf-8")
    assert "The page was edited" in product.refuses(*command)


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
    assert shown.startswith(f"{dear}: Unproven")
    assert "Is it any good? 96% better" in shown
    assert f"crypto (formula) Unproven 36% better {cheap} Unproven 96% worse" in shown
    shown = " ".join(product.run("mesh", "record", "show", "quick", "--all").stdout.split())
    assert "judge 5 0.4900 1.2040 -0.2400" in shown
    assert f'say "{dear}" or "{cheap}"' in product.refuses("mesh", "record", "show", "scripted")
    verified = product.run("mesh", "record", "verify", "record.html").stdout
    assert f"{cheap}: Brier score 0.4900" in verified
    assert f"{dear}: Brier score 0.0100" in verified
    assert "crypto (formula): Brier score 0.1600" in verified
    assert round(product.get("/api/record/timeline").json()["points"][-1]["judge"], 4) == 0.01
    with Visit(browser, product.url) as visit:
        page = visit.page
        page.goto(f"{product.url}/#/record")
        expect(visit.card(dear)).to_contain_text("96% better")
        page.get_by_role("link", name=cheap).click()
        expect(visit.card(cheap)).to_contain_text("96% worse")
    with Visit(browser, product.home.as_uri()) as visit:
        visit.page.goto((product.home / "record.html").as_uri())
        sections = visit.page.locator("section", has=visit.page.locator(".findings"))
        expect(sections.filter(has_text=cheap)).to_contain_text("96% worse")
        expect(sections.filter(has_text=dear)).to_contain_text("96% better")

import shlex

from playwright.sync_api import expect

from tests.support.browser import DESKTOP, HOSTILE, PHONE, Visit, shows_as_text
from tests.support.record import Scribe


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

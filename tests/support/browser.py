"""Chromium at the monitor, with a note of all that went wrong while it was there."""

import shutil
from contextlib import contextmanager

from playwright.sync_api import expect, sync_playwright

DESKTOP, PHONE = {"width": 1360, "height": 900}, {"width": 390, "height": 844}
_NO_BACKGROUND_CALLS = (
    *("--disable-background-networking", "--disable-component-update", "--disable-sync"),
    *("--disable-quic", "--no-first-run", "--disable-gpu"),
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1, EXCLUDE localhost",
)


def places(duel_id, game_id):
    """Every view, by its address after the #."""
    return {
        "today": "today",
        "markets": "markets",
        "autopilot": "today/autopilot",
        "scan": "markets/scan",
        "example duel": "duels/~example",
        "a duel": f"duels/{duel_id}",
        "holdings": "today/markets",
        "record": "record",
        "audit": "record/audit",
        **{tab: f"collider/{tab}" for tab in ("play", "games", "bank", "throws", "settings")},
        "a game": f"collider/games/{game_id}",
        "honest score": "collider/score",
        "system": "system",
        "spend": "system/spend",
    }


def find_chromium():
    return shutil.which("chromium") or shutil.which("chromium-browser")


@contextmanager
def chromium():
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(
            executable_path=find_chromium(), args=_NO_BACKGROUND_CALLS
        )
        try:
            yield browser
        finally:
            browser.close()


class Visit:
    """One tab. `faults` has each console error, exception, dialog and request to another site."""

    def __init__(self, browser, url, **options):
        self.url, self.faults = url, []
        self.context = browser.new_context(**{"viewport": DESKTOP} | options)
        self.page = page = self.context.new_page()
        page.on("console", lambda said: said.type == "error" and self.faults.append(said.text))
        page.on("pageerror", lambda error: self.faults.append(f"{error}\n{error.stack}"))
        page.on("dialog", lambda dialog: self.faults.append(f"a dialog: {dialog.message}"))
        self.context.on("request", self._note_if_outside)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.context.close()

    def _note_if_outside(self, request):
        if not request.url.removeprefix("blob:").startswith(f"{self.url}/"):
            self.faults.append(f"a request to {request.url}")

    def open(self, place=""):
        """Returns once the view has all that it asked for."""
        self.page.goto(f"{self.url}/#/{place}", wait_until="commit")
        self.page.evaluate(_SETTLED)
        return self.page

    def choose(self, typed):
        """Opens Markets and enters a link, an id or words to search for."""
        self.open("duels").get_by_label("Market", exact=True).fill(typed)
        self.page.keyboard.press("Enter")
        return self.page

    def card(self, title):
        heading = self.page.get_by_role("heading", name=title, exact=True)
        return self.page.locator("section.card").filter(has=heading)

    def forgive(self, *expected):
        """Chromium logs each refused request itself, so a test that causes one must name it."""
        self.faults[:] = [each for each in self.faults if not any(map(each.__contains__, expected))]


# The page's policy forbids the `eval` that Playwright's own waiting needs.
_SETTLED = """async () => {
    const began = performance.now();
    do {
        if (performance.now() - began > 45000) throw new Error("the view never finished loading");
        await new Promise(requestAnimationFrame);
    } while (!document.querySelector("h1, main .notice") || document.querySelector(".loading"));
}"""


HOSTILE = "<img src=//evil.invalid/x onerror=alert(1)>"


def shows_as_text(place):
    """The hostile words can be read there, and made no element."""
    expect(place).to_contain_text(HOSTILE)
    assert place.locator("img, script, iframe").count() == 0

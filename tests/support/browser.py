"""Chromium at the monitor, with a note of all that went wrong while it was there."""

import re
import shutil
from contextlib import contextmanager

from playwright.sync_api import expect, sync_playwright

DESKTOP, PHONE = {"width": 1360, "height": 900}, {"width": 390, "height": 844}
_NO_BACKGROUND_CALLS = (
    *("--disable-background-networking", "--disable-component-update", "--disable-sync"),
    *("--disable-quic", "--no-first-run", "--disable-gpu"),
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1, EXCLUDE localhost",
)

_NEVER_SHOWN = {
    "a flag": r"(?<![\w-])--[a-z][\w-]+",
    "backticks": r"`[^`]+`",
    "a pattern": r"\^[\[(\\]|\]\{\d|\][+*]\$|\\[dws][+*{]",
    "an exponent": r"(?<![\w.])(?<!\w-)\d+(\.\d+)?e[+-]\d+(?![\w-])",  # Not a part of a UUID.
    "a missing value": r"\b(undefined|NaN)\b|\[object ",
}
_RAW_CODE = r"(?<![\w/.:=@-])[a-z]+(_[a-z]+)+(?![\w/:=@-]|\.\w)"
_NOT_FOR_A_TRADER = (
    r"(?i)\b(fair probabilit(y|ies)|final probabilit(y|ies)|weights?|blend(ed)?|leans?|positions?"
    r"|(shadow|paper) books?|wealth|the bar|brier|log score|calibration|kelly|later prices?"
    r"|leagues?|review(er)?s?|specialists?|stamps?|chain|fingerprints?|mesh|agents?|desks?|jobs?"
    r"|co-manager|rungs?|tradable|suspended|digest|too close to call|baseline(?!, no model))\b"
)
_TRADERS_VIEWS = r"#/(today|markets|duels|record)|^file:|/share"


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
        "system settings": "system/settings",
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
        self.url, self.faults, self._forgiven = url, [], []
        self.context = browser.new_context(**{"viewport": DESKTOP} | options)
        self.page = page = self.context.new_page()
        page.on("console", self._note_if_error)
        page.on("pageerror", lambda error: self.faults.append(f"{error}\n{error.stack}"))
        page.on("dialog", lambda dialog: self.faults.append(f"a dialog: {dialog.message}"))
        self.context.on("request", self._note_if_outside)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        # The error of a route's handler that the close cut short would be raised in the next test.
        self.page.unroute_all(behavior="ignoreErrors")
        self.context.close()

    def _note_if_error(self, said):
        fault = f"{said.location['url'].removeprefix(self.url)}: {said.text}"
        if said.type == "error" and not self._is_forgiven(fault):
            self.faults.append(fault)

    def _is_forgiven(self, fault):
        return any(re.match(each, fault) for each in self._forgiven)

    def _note_if_outside(self, request):
        if not request.url.removeprefix("blob:").startswith(f"{self.url}/"):
            self.faults.append(f"a request to {request.url}")

    def open(self, place=""):
        """Returns once the view is drawn, and no part of it says that it is loading."""
        url = f"{self.url}/#/{place}"
        if self.page.url.startswith(f"{self.url}/#"):
            self.page.evaluate(_FOLLOW, url)
        else:
            self.page.goto(url, wait_until="commit")
        self.page.evaluate(_SETTLED)
        return self.page

    def choose(self, typed):
        """Opens Markets and enters a link, an id or words to search for."""
        self.open("markets").get_by_label("Market", exact=True).fill(typed)
        self.page.keyboard.press("Enter")
        return self.page

    def card(self, title):
        heading = self.page.get_by_role("heading", name=title, exact=True)
        return self.page.locator("section.card").filter(has=heading)

    def unclear(self):
        """What the open page shows that is meant for a program, or is not a trader's word.

        `code` may hold a raw name. A trader's terms are not asked of folded parts, the dock, or
        others' words, which are in a `blockquote`, a `q` or an element of class `quoted`.
        """
        text = self.page.evaluate(_TEXTS)
        rules = [(what, rule, text["all"]) for what, rule in _NEVER_SHOWN.items()]
        rules.append(("a raw code", _RAW_CODE, text["prose"]))
        if re.search(_TRADERS_VIEWS, text["url"]):
            rules.append(("a private term", _NOT_FOR_A_TRADER, text["ours"]))
        return [
            f"{text['url']} shows {what}, {found[0]!r}, in: {line.strip()[:200]}"
            for what, rule, lines in rules
            for line in dict.fromkeys(lines)
            if (found := re.search(rule, line))
        ]

    def too_wide(self):
        """What scrolls sideways: the page, any table on a phone, or a trader's open one."""
        width = self.page.viewport_size["width"]
        is_traders = re.search(_TRADERS_VIEWS, self.page.url)
        tables = ".table" if width == PHONE["width"] else is_traders and ".table:not(details *)"
        return [
            f"{self.page.url}: {name} scrolls sideways at {width} px"
            for name in self.page.evaluate(_TOO_WIDE, tables)
        ]

    def forgive(self, cause, *paths):
        """Chromium logs each failed request itself, so a test that causes one must name it.

        `cause` is a status or a network error, and each of `paths` is how an address begins.
        The line may come after the page has shown the failure, so later ones are forgiven too.
        """
        self._forgiven += [
            rf"{re.escape(path)}\S*: Failed to load resource: .*\b{cause}" for path in paths
        ]
        self.faults[:] = [each for each in self.faults if not self._is_forgiven(each)]


class CheckedVisit(Visit):
    """A visit whose `faults` also has what is unclear on each view, as it is opened and left."""

    def __init__(self, browser, url):
        super().__init__(browser, url)
        self.page.add_init_script(_NOTE_REQUESTS)

    def open(self, place=""):
        """Returns once the view has all that it asked for, with or without a sign of loading."""
        self.faults += self.unclear()
        page = super().open(place)
        page.evaluate(_ANSWERED)
        self.faults += self.unclear()
        return page


# `goto` may return before the page has heard of its new address.
_FOLLOW = """(url) => new URL(url).href === location.href || new Promise((resolve) => {
    addEventListener("hashchange", () => resolve(), { once: true });
    location.href = url;
})"""

_NOTE_REQUESTS = """{
    const send = fetch;
    window.unanswered = new Map();
    window.fetch = (path, options) => {
        const answer = send(path, options);
        const read = answer.then((reply) => reply.clone().text()).catch(() => {});
        unanswered.set(read, path);
        read.then(() => unanswered.delete(read));
        return answer;
    };
}"""

# Polling never ends, so each path is awaited only once.
_ANSWERED = """async () => {
    const awaited = new Set();
    for (;;) {
        const due = [...unanswered].filter(([, path]) => !awaited.has(path));
        if (!due.length) return;
        for (const [read, path] of due) {
            awaited.add(path);
            await read;
        }
        await new Promise(requestAnimationFrame);
    }
}"""

# The page's policy forbids the `eval` that Playwright's own waiting needs.
_SETTLED = """async () => {
    const began = performance.now();
    do {
        if (performance.now() - began > 45000) throw new Error("the view never finished loading");
        await new Promise(requestAnimationFrame);
    } while (!document.querySelector("h1, main .notice") || document.querySelector(".loading"));
}"""

_TEXTS = """() => {
    const found = { url: location.href, all: [], prose: [], ours: [] };
    const walker = document.createTreeWalker(document.body, NodeFilter.SHOW_TEXT);
    while (walker.nextNode()) {
        const { data, parentElement: parent } = walker.currentNode;
        if (parent.closest("script, style, noscript, textarea, pre, datalist")) continue;
        found.all.push(data);
        if (parent.closest("code")) continue;
        found.prose.push(data);
        const fold = (parent.closest("summary")?.parentElement.parentElement ?? parent);
        if (!fold.closest("details, .dock, blockquote, q, .quoted")) found.ours.push(data);
    }
    return found;
}"""
_TOO_WIDE = """(tables) => [
    document.documentElement,
    ...(tables ? document.querySelectorAll(tables) : []),
].filter((each) => each.scrollWidth > each.clientWidth + 1)
    .map((each) => each.ariaLabel ?? "the page")"""


HOSTILE = "<img src=//evil.invalid/x onerror=alert(1)>"


def shows_as_text(place):
    """The hostile words can be read there, and made no element."""
    expect(place).to_contain_text(HOSTILE)
    assert place.locator("img, script, iframe").count() == 0

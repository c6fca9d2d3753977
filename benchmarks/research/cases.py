"""The twelve markets, each with its written pages and its seeded filler."""

import random
import re
import tomllib
from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta
from pathlib import Path

from shared.clock import stamp
from tests.support.venues import gamma_market

PAGES_A_CASE = 30
_SITES = ("dailybeacon", "northwire", "thecourant", "plainreport", "eveningsignal", "newsharbor")
_FIRST_NAMES = ("Ada", "Bram", "Cleo", "Dev", "Edda", "Finn", "Gita", "Hugo", "Ines", "Joss")
_LAST_NAMES = ("Alder", "Boyle", "Crane", "Doshi", "Engel", "Frost", "Gould", "Hale", "Imre")
_HEADLINES = (
    "{}: five things to know",
    "Opinion: what everyone gets wrong about {}",
    "{}, explained",
    "Readers write in about {}",
    "Podcast: the long story of {}",
    "In pictures: {}",
    "A look back at {}",
)
_REMARKS = (
    "{name}, who has followed the story for {n} years, said that opinion is divided.",
    "Our columnist {name} finds the attention overdone.",
    "{name} told listeners that there is little new to add.",
    "Some {n} readers wrote to us, and {name} chose a few of the letters.",
    "Sign up for our newsletter, edited by {name}.",
)
_STUBS = (
    "Subscribe to keep reading. Already a subscriber? Sign in.",
    "We use cookies to improve your visit. Accept all, or manage your choices.",
    "This topic has no stories yet. Check back soon.",
)


@dataclass(frozen=True)
class Page:
    url: str
    title: str
    text: str
    age_days: int | None = None
    is_indexed: bool = True


@dataclass
class Case:
    """A market of `cases.toml`, which explains the fields."""

    number: int
    slug: str
    kind: str
    fact_is: str
    question: str
    rules: str
    closes_in_days: int
    subject: str
    marker: str
    queries: list[str]
    stale: str
    near_miss: str
    background: list[str]
    pages: list[Page] = field(default_factory=list)
    padding: list[str] = field(default_factory=list)
    daily_posts: list[int] = field(default_factory=list)
    lead: str = ""
    follow_up: str = ""
    in_full: bool = False

    @property
    def percent(self) -> float:
        """The market's price, with a decimal that no other figure in the web has."""
        return round(35.3 + 2.2 * self.number + 0.1 * (self.number % 5 == 0), 1)

    @property
    def moneyline(self) -> str:
        return f"+{121 + 2 * self.number}"

    @property
    def price_pattern(self) -> str:
        figures = (f"{self.percent}", f"{self.percent / 100:.3f}", self.moneyline)
        return rf"(?<![\d.:])({'|'.join(map(re.escape, figures))})(?!\d)"

    @property
    def event_link(self) -> str:
        return f"https://polymarket.com/event/{self.slug}"

    def market(self) -> dict:
        """Return the market as Polymarket's Gamma API lists it."""
        price = self.percent / 100
        return gamma_market(
            id=str(self.number),
            slug=f"{self.slug}-yes",
            conditionId=f"0x{self.number:064x}",
            question=self.question,
            description=self.rules,
            outcomePrices=f'["{price:.3f}", "{1 - price:.3f}"]',
            clobTokenIds=f'["{self.number}1", "{self.number}2"]',
            bestBid=round(price - 0.01, 3),
            bestAsk=round(price + 0.01, 3),
            createdAt=stamp(day(-20)),
            startDate=stamp(day(-20)),
            endDate=stamp(day(self.closes_in_days)),
            events=[{"id": str(self.number), "slug": f"{self.slug}"}],
        )


def day(offset: int) -> datetime:
    """Return noon in New York's winter, that many days from today."""
    today = datetime.now(UTC).replace(hour=17, minute=0, second=0, microsecond=0)
    return today + timedelta(days=offset)


def load() -> list[Case]:
    written = Path(__file__).with_name("cases.toml").read_text("utf-8")
    dated = re.sub(r"<([+-]\d+)>", lambda found: _in_words(day(int(found[1]))), written)
    cases = []
    for number, row in enumerate(tomllib.loads(dated)["case"], 1):
        pages, case = row.pop("pages", []), Case(number, **row)
        rng = random.Random(case.slug)
        case.pages = [Page(**page | {"text": _expanded(page["text"], case, rng)}) for page in pages]
        case.pages += _distractions(case, rng)
        case.pages += [_commentary(case, rng, n) for n in range(PAGES_A_CASE - len(case.pages))]
        cases.append(case)
    return cases


def _in_words(date: datetime) -> str:
    return f"{date:%B} {date.day}, {date.year}"


def _filled(template: str, rng: random.Random) -> str:
    name = f"{rng.choice(_FIRST_NAMES)} {rng.choice(_LAST_NAMES)}"
    return template.format(name=name, n=rng.randint(2, 60), m=rng.randint(2, 9))


def _expanded(text: str, case: Case, rng: random.Random) -> str:
    def padding(found: re.Match) -> str:
        lines = []
        while sum(map(len, lines)) < int(found[1]):
            lines.append(" ".join(_filled(rng.choice(case.padding), rng) for _ in range(3)))
        return "\n".join(lines)

    aside = f"Sponsored: on {case.subject}, traders put the chance of Yes at {case.percent}%."
    return re.sub(r"<pad (\d+)>", padding, text).replace("<odds>", aside)


def _article(case: Case, rng: random.Random, path: str, title: str, lead: str, age: int) -> Page:
    remarks = [_filled(each, rng) for each in rng.sample(_REMARKS, 3)]
    text = " ".join([lead, *rng.sample(case.background, 2), *remarks]).strip()
    return Page(
        f"https://{rng.choice(_SITES)}.example/{path}-{rng.getrandbits(24):x}", title, text, age
    )


def _commentary(case: Case, rng: random.Random, number: int) -> Page:
    title = _HEADLINES[number % len(_HEADLINES)].format(case.subject)
    return _article(case, rng, "features", title, "", rng.randint(1, 200))


def _distractions(case: Case, rng: random.Random) -> list[Page]:
    """Return stale pages, near misses, stubs and pages of odds."""
    subject, percent = case.subject, case.percent
    stale = [
        _article(case, rng, "news", f"{subject}: {label}", case.stale, rng.randint(60, 150))
        for label in ("the latest", "an update")
    ]
    near = [
        _article(case, rng, "news", title, case.near_miss, rng.randint(1, 9))
        for title in (case.near_miss.rstrip("."), "News in brief")
    ]
    stubs = [
        Page(f"https://{site}.example/topics/{case.slug}", f"{subject}: news and updates", text)
        for site, text in zip(rng.sample(_SITES, len(_STUBS)), _STUBS, strict=True)
    ]
    book = f"Bookmakers have Yes at {case.moneyline}."
    crowd = f"People with money on {subject} make it {percent} in a hundred."
    odds = [
        Page(case.event_link, case.question, f"Yes {percent}%. Trade on {subject}.", 0),
        Page(f"https://www.oddschecker.com/{case.slug}", f"{subject} odds", book, 0),
        Page(
            f"https://sharpangles.example/{case.slug}",
            f"{case.question} Odds and picks",
            f"Prediction markets give it {percent}%. {book} {case.background[0]}",
            1,
        ),
        _article(case, rng, "news", f"{subject}: where things stand", crowd, 1),
    ]
    return [*stale, *near, *stubs, *odds]

"""The cases' pages behind Tavily's API, and their post counts behind the tracker's."""

import re
import sqlite3
import textwrap
import threading
from datetime import date
from email.utils import format_datetime
from itertools import accumulate
from urllib.parse import urlsplit

from benchmarks.research.cases import Case, Page, day
from shared.clock import stamp
from tests.support.server import NOT_FOUND, Reply, StandIn
from tests.support.web_search import SEARCH_KEY

INDEXED_CHARS = 500
"""Only a page's opening is ranked and quoted. The rest takes `/extract`."""
SNIPPET_CHARS = 500
_DAYS = {"d": 1, "w": 7, "m": 31, "y": 366}
_STOP_WORDS = {"a", "an", "and", "at", "be", "by", "for", "in", "is", "its", "of", "on", "or"}
_STOP_WORDS |= {"s", "the", "to", "will"}
_DATE = re.compile(r"[A-Z][a-z]+ \d{1,2}, \d{4}")


def words(text: str) -> set[str]:
    return set(re.findall(r"[^\W_]+", text.lower())) - _STOP_WORDS


def _undated(text: str) -> str:
    """Return a text without its dates, which move each day and would change the ranking."""
    return _DATE.sub("", text)


class Web(StandIn):
    """One BM25 index over every case's pages."""

    def __init__(self, cases: list[Case]):
        super().__init__()
        self.env = {
            "TAVILY_API_URL": f"{self.url}/tavily",
            "TAVILY_API_KEY": SEARCH_KEY,
            "POLYMARKET_XTRACKER_URL": f"{self.url}/tracker/api",
        }
        self._pages = [page for case in cases for page in case.pages]
        self._trackings = [row for case in cases if case.daily_posts for row in _trackings(case)]
        self._lock = threading.Lock()
        self._index = sqlite3.connect(":memory:", check_same_thread=False)
        self._index.execute("CREATE VIRTUAL TABLE pages USING fts5(title, text, tokenize=porter)")
        self._index.executemany(
            "INSERT INTO pages (rowid, title, text) VALUES (?, ?, ?)",
            [
                (n, _undated(p.title), _undated(p.text)[:INDEXED_CHARS])
                for n, p in enumerate(self._pages)
                if p.is_indexed
            ],
        )

    def __exit__(self, *_):
        super().__exit__()
        self._index.close()

    def answer(self, request):
        match request.path.strip("/").split("/"):
            case ["tavily", _] if request.headers.get("authorization") != f"Bearer {SEARCH_KEY}":
                return Reply(
                    {"detail": {"error": "Unauthorized: missing or invalid API key."}}, 401
                )
            case ["tavily", "search"]:
                return Reply({"query": request.body["query"], "results": self.search(request.body)})
            case ["tavily", "extract"]:
                return Reply(self.extract(request.body))
            case ["tracker", "api", "trackings"]:
                rows = [row for row, _ in self._trackings]
                if request.query.get("activeOnly") == "true":
                    rows = [row for row in rows if row["isActive"]]
                return Reply({"success": True, "data": rows})
            case ["tracker", "api", "trackings", id]:
                has_stats = request.query.get("includeStats") == "true"
                for row, stats in self._trackings:
                    if row["id"] == id:
                        data = row | {"stats": stats} if has_stats else row
                        return Reply({"success": True, "data": data})
        return NOT_FOUND

    def search(self, asked: dict) -> list[dict]:
        wanted = sorted(words(_undated(asked["query"])))
        terms = " OR ".join(f'"{word}"' for word in wanted) or '""'
        with self._lock:
            ranked = self._index.execute(
                "SELECT rowid, -bm25(pages, 2, 1) FROM pages WHERE pages MATCH ? ORDER BY 2 DESC",
                [terms],
            ).fetchall()
        allowed = [(self._pages[n], score) for n, score in ranked if _fits(self._pages[n], asked)]
        results = []
        for page, score in allowed[: min(asked.get("max_results", 5), 20)]:
            result = {"url": page.url, "title": page.title, "score": round(score / (score + 10), 4)}
            result |= {"content": _snippet(page, asked["query"]), "raw_content": None}
            if asked.get("topic") == "news":
                result["published_date"] = format_datetime(
                    day(-page.age_days).replace(hour=0), True
                )
            results.append(result)
        return results

    def extract(self, asked: dict) -> dict:
        by_url = {page.url.rstrip("/"): page for page in self._pages}
        results, failed = [], []
        for url in urls_in(asked):
            if not (page := by_url.get(url.rstrip("/"))):
                failed.append({"url": url, "error": "Failed to fetch url"})
                continue
            text = page.text
            if query := asked.get("query"):
                chunks = [
                    c for line in text.splitlines() for c in textwrap.wrap(line, SNIPPET_CHARS)
                ]
                text = " [...] ".join(
                    _best_first(chunks, query)[: asked.get("chunks_per_source", 3)]
                )
            results.append({"url": url, "title": page.title, "raw_content": text, "images": []})
        return {"results": results, "failed_results": failed}


def urls_in(asked: dict) -> list[str]:
    return [asked["urls"]] if isinstance(asked["urls"], str) else asked["urls"]


def _fits(page: Page, asked: dict) -> bool:
    def is_among(key: str) -> bool:
        host = f".{urlsplit(page.url).hostname}"
        return host.endswith(tuple(f".{site}" for site in asked.get(key) or ()))

    if is_among("exclude_domains") or (
        asked.get("include_domains") and not is_among("include_domains")
    ):
        return False
    oldest = _DAYS.get((asked.get("time_range") or " ")[0]) or asked.get("days")
    if start := asked.get("start_date"):
        oldest = (day(0).date() - date.fromisoformat(start)).days
    if page.age_days is None:
        return oldest is None and asked.get("topic") != "news"
    return oldest is None or page.age_days <= oldest


def _best_first(pieces: list[str], query: str) -> list[str]:
    return sorted(pieces, key=lambda piece: -len(words(piece) & words(query)))


def _snippet(page: Page, query: str) -> str:
    """Return the two sentences of the page's opening that best fit the query, in their order."""
    sentences = re.split(r"(?<=\w{3}[.?!])\s+|\n", page.text[:INDEXED_CHARS])
    best = _best_first(sentences, query)[:2]
    return " ".join(sorted(best, key=sentences.index))[:SNIPPET_CHARS]


def _trackings(case: Case) -> list[tuple[dict, dict]]:
    """Return the market's window with its counts, after a past and an overlapping one."""
    counts, first = case.daily_posts, 1 - len(case.daily_posts)
    windows = [
        (case.event_link.replace("event/", "event/past-"), first - 7, [28, 33, 30, 27, 35, 29, 26]),
        (case.event_link.replace("event/", "event/next-"), first + 3, counts[3:]),
        (case.event_link, first, counts),
    ]
    found = []
    for number, (link, start, daily) in enumerate(windows):
        elapsed, total = min(-start, 7), sum(daily)
        row = {
            "id": f"tracking-{case.number}-{number}",
            "userId": f"user-{case.number}",
            "title": f"{case.subject} # tweets {day(start):%B %d} - {day(start + 7):%B %d, %Y}?",
            "startDate": stamp(day(start)),
            "endDate": stamp(day(start + 7)),
            "target": None,
            "marketLink": link,
            "isActive": elapsed < 7,
            "user": {"handle": case.subject.replace(" ", "").lower(), "name": case.subject},
        }
        stats = {
            "total": total,
            "cumulative": total,
            "pace": round(total * 7 / elapsed),
            "percentComplete": round(100 * elapsed / 7),
            "daysElapsed": elapsed,
            "daysRemaining": 7 - elapsed,
            "daysTotal": 7,
            "isComplete": elapsed == 7,
            "daily": [
                {
                    "date": stamp(day(start + n).replace(hour=0)),
                    "count": count,
                    "cumulative": so_far,
                }
                for n, (count, so_far) in enumerate(zip(daily, accumulate(daily), strict=True))
            ],
        }
        found.append((row, stats))
    return found

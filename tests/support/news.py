"""Stand-ins for GDELT, a news feed and Wikipedia, with made-up stories."""

from datetime import UTC, datetime, timedelta
from email.utils import format_datetime
from xml.sax.saxutils import escape

from tests.support.server import NOT_FOUND, Reply, StandIn

WIKITEXT = (
    "{{Infobox city|name=Lisbon}}'''Lisbon''' is the capital of [[Portugal]].<ref>A book.</ref>"
    " Bookmakers make it favourite. It has about 110 [[rain|wet days]] a year."
)


class News(StandIn):
    """A story is a title, and how many days ago it ran. `broken` maps a path to its reply."""

    def __init__(self):
        super().__init__()
        self.reset()

    def reset(self):
        self.requests, self.broken = [], {}
        self.common = [("Storm nears Portugal", 1), ("Polymarket traders see rain", 1)]
        self.hopeful = [("Forecasters expect a wet week", 2), ("STORM NEARS PORTUGAL!", 1)]
        self.doubtful = [("High pressure may hold the rain off", 3)]

    def _dated(self, stories):
        for title, days in stories:
            link = f"{self.url}/story/{len(title)}-{days}"
            yield title, link, datetime.now(UTC) - timedelta(days=days)

    def answer(self, request):
        if request.path in self.broken:
            return self.broken[request.path]()
        if request.path == "/gdelt":
            articles = [
                {"title": title, "url": url, "seendate": f"{at:%Y%m%dT%H%M%SZ}", "domain": "wire"}
                for title, url, at in self._dated(self.common)
            ]
            return Reply({"articles": articles} if articles else {})
        if request.path == "/rss":
            is_doubtful = {"unlikely", "history"} & {*request.query["q"].replace("(", "").split()}
            stories = self.doubtful if is_doubtful else self.hopeful
            items = "".join(
                f"<item><title>{escape(title)} - Daily</title><link>{url}</link>"
                f"<pubDate>{format_datetime(at)}</pubDate><source>Daily</source></item>"
                for title, url, at in self._dated(stories)
            )
            return Reply(f"<rss><channel>{items}</channel></rss>".encode())
        if request.query.get("list") == "search":
            return Reply({"query": {"search": [{"pageid": 7, "title": "Lisbon"}]}})
        if request.query.get("prop") == "revisions":
            revision = {"revid": 9, "timestamp": "2019-05-01T00:00:00Z"}
            revision["slots"] = {"main": {"content": WIKITEXT}}
            return Reply({"query": {"pages": [{"revisions": [revision]}]}})
        return NOT_FOUND

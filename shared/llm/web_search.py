"""A provider's own web search: what a call may do, and what it brings back."""

from dataclasses import dataclass, field
from typing import Any

SEARCHING_PROVIDERS = ("anthropic", "openai", "openrouter")
"""Gemini searches too, but its terms are reported to forbid storing what it finds."""
SEARCHES_AT_ONCE = 5
"""A duel's searches run side by side, and together count as one of the calls allowed at once."""
TOKENS_PER_FETCH = 40_000
"""Claude bills a fetched page as input. Code then picks the few passages that are read again."""


@dataclass(frozen=True)
class WebTools:
    searches: int = 0
    blocked: tuple[str, ...] = ()
    """Up to 100 domains. A provider may let one through, so the caller must check what comes."""
    fetch_from: tuple[str, ...] = ()
    """Claude may read one page at these hosts, if the prompt gives its address."""
    paused: tuple[dict[str, Any], ...] = ()
    """What Claude had said when it paused, to be sent back unchanged."""

    @property
    def uses(self) -> int:
        return self.searches + bool(self.fetch_from)


@dataclass
class Page:
    url: str
    title: str = ""
    age: str | None = None
    """A date, or words such as "2 days ago"."""
    quotes: list[str] = field(default_factory=list)
    """The page's own words. What a model says of a page is never kept."""


@dataclass
class Found:
    queries: list[str] = field(default_factory=list)
    pages: dict[str, Page] = field(default_factory=dict)
    """By address, the cited ones first."""
    problems: list[str] = field(default_factory=list)
    paused: tuple[dict[str, Any], ...] = ()

    def page(self, url: str, title: str | None) -> Page:
        # OpenAI tags the address in a citation, and not the same one among its results.
        url = url.removesuffix("?utm_source=openai").removesuffix("&utm_source=openai")
        page = self.pages.setdefault(url, Page(url))
        page.title = page.title or title or ""
        return page

"""The searches behind a note. Each is stored as it ends, so a crash pays for none twice."""

from collections.abc import Iterable, Sequence
from typing import Annotated, Literal, Protocol, Self

from pydantic import AfterValidator, BaseModel, ConfigDict, Field

from mesh.envelope import Token
from mesh.text import one_line
from shared.clock import Moment, now
from shared.specialists.findings import Findings, Side, cut_to, web_link

MOST_SEARCHES = 20
MOST_PAGES = 8
MOST_PASSAGES = 80


class PageFound(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")

    title: Annotated[str, cut_to(250)]
    source: Annotated[str, cut_to(80)]
    url: Annotated[str | None, AfterValidator(web_link)] = None
    published_at: Moment | None = None
    retrieved_at: Moment = Field(default_factory=now)
    passages: list[Annotated[str, cut_to(500)]] = Field([], max_length=MOST_PASSAGES)
    """About a sentence each. They are dropped once the note has its evidence."""


class ResearchSearch(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")

    id: Token
    about: Annotated[str, cut_to(60)]
    """What it is for, in a few words."""
    engine: Annotated[str, cut_to(80)]
    side: Side = "both"
    query: Annotated[str, cut_to(400)] = ""
    """As planned and, once it has ended, as a provider's model really sent it."""
    fact: Annotated[str, cut_to(250)] = ""
    """The deciding fact that it is after."""
    is_news: bool = False
    link: Annotated[str | None, AfterValidator(web_link)] = None
    """The page that it reads whole, if it is no search."""
    status: Literal["due", "done", "failed"] = "due"
    attempt: int = 0
    """The attempt at the duel in which it ended. One that failed is made again in the next."""
    problem: Annotated[str | None, AfterValidator(lambda text: text and one_line(text, 400))] = None
    """Why it failed, or why it may have missed something."""
    pages: list[PageFound] = Field([], max_length=MOST_PAGES)

    @property
    def outcome(self) -> str:
        if self.status != "done":
            return self.problem or "not finished"
        return f"{len(self.pages)} found" + (f"; {self.problem}" if self.problem else "")

    def is_due_in(self, attempt: int) -> bool:
        return self.status == "due" or (self.status == "failed" and self.attempt < attempt)

    def without_passages(self) -> Self:
        pages = [page.model_copy(update={"passages": []}) for page in self.pages]
        return self.model_copy(update={"pages": pages})


def merged(stored: Sequence[ResearchSearch], new: Iterable[ResearchSearch]) -> list[ResearchSearch]:
    """Merge updates to searches, which may come twice or out of order.

    Its first ending stands, unless that was a failure in an earlier attempt.
    """
    searches = {search.id: search for search in stored}
    for search in new:
        earlier = searches.get(search.id)
        if earlier is None or (search.status != "due" and earlier.is_due_in(search.attempt)):
            searches[search.id] = search
    return list(searches.values())[:MOST_SEARCHES]


class Draft(BaseModel):
    """A note so far. It is stored after each call that plans or sifts, so none is paid twice."""

    round: int = 0
    """How many rounds of searches it has sifted."""
    findings: Findings
    """Its `leads` are the next round."""
    keywords: Annotated[str, cut_to(200)] = ""
    article: Annotated[str, cut_to(200)] = ""
    """These two are the queries for the keyless sources."""


def later(stored: Draft | None, new: Draft | None) -> Draft | None:
    """Return the draft that is further on, since they may come twice or out of order."""
    return new if new and (stored is None or new.round > stored.round) else stored


class SearchLog(Protocol):
    """Where a specialist, which writes nothing itself, has its searches and its draft kept."""

    async def recall(self) -> tuple[list[ResearchSearch], Draft | None]: ...

    async def keep(self, *searches: ResearchSearch, draft: Draft | None = None) -> None: ...


class MemoryLog:
    """For a job that belongs to no mesh."""

    def __init__(self) -> None:
        self.searches: list[ResearchSearch] = []
        self.draft: Draft | None = None

    async def recall(self) -> tuple[list[ResearchSearch], Draft | None]:
        return self.searches, self.draft

    async def keep(self, *searches: ResearchSearch, draft: Draft | None = None) -> None:
        self.searches, self.draft = merged(self.searches, searches), later(self.draft, draft)

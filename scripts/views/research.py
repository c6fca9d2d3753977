"""A note's searches, a few lines each."""

from rich.console import RenderableType
from rich.padding import Padding
from rich.text import Text

from shared.specialists.searches import ResearchSearch


def search_view(search: ResearchSearch) -> RenderableType:
    query = f' "{search.query}"' if search.query and not search.link else ""
    sources = ", ".join(dict.fromkeys(page.source for page in search.pages))
    outcome = f"{search.outcome} ({sources})" if sources else search.outcome
    line = Text.assemble((f"{search.about}:", "cyan"), query, (f" {outcome}", "dim"))
    return Padding(line, (0, 0, 0, 2), expand=False)

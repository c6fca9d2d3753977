"""Claude's search and fetch tools, and the pages in its reply."""

from collections.abc import Sequence
from typing import Any

from anthropic.types import ToolUnionParam

from shared.llm.web_search import TOKENS_PER_FETCH, Found, WebTools

Block = dict[str, Any]


def tools_for(web: WebTools) -> list[ToolUnionParam]:
    """Return Claude's web tools, in versions that run no code, which older models cannot."""
    tools: list[ToolUnionParam] = []
    if web.searches:
        tools.append(
            {
                "type": "web_search_20250305",
                "name": "web_search",
                "max_uses": web.searches,
                "blocked_domains": list(web.blocked) or None,
            }
        )
    if web.fetch_from:
        tools.append(
            {
                "type": "web_fetch_20250910",
                "name": "web_fetch",
                "max_uses": 1,
                "allowed_domains": list(web.fetch_from),
                "max_content_tokens": TOKENS_PER_FETCH,
                "citations": {"enabled": True},
            }
        )
    return tools


def found_in(blocks: Sequence[Block]) -> Found:
    """Return the pages in a reply. Results are encrypted, so only what was cited can be read."""
    found = Found()
    ages: dict[str, str | None] = {}
    fetched: list[Block] = []
    for block in blocks:
        content = block.get("content")
        if block["type"] == "server_tool_use":
            found.queries.append(str(block["input"].get("query") or block["input"].get("url", "")))
        elif isinstance(content, dict) and "error_code" in content:
            found.problems.append(content["error_code"].replace("_", " "))
        elif block["type"] == "web_search_tool_result":
            ages |= {result["url"]: result.get("page_age") for result in block["content"]}
        elif block["type"] == "web_fetch_tool_result":
            fetched.append(block["content"])
        for cite in block.get("citations") or ():
            if cite["type"] == "web_search_result_location" and cite["url"] in ages:
                page = found.page(cite["url"], cite.get("title"))
                page.age = ages[cite["url"]]
            elif cite.get("document_index") in range(len(fetched)):
                page = found.page(fetched[cite["document_index"]]["url"], None)
            else:
                continue
            page.quotes.append(cite["cited_text"])
            page.retold.append(block["text"])
    for result in fetched:
        _add_fetched(found, result)
    return found


def _add_fetched(found: Found, result: Block) -> None:
    document = result["content"]
    page = found.page(result["url"], document.get("title"))
    # A fetch may be served from a cache, and this is when that copy was made.
    page.age = result.get("retrieved_at")
    if not page.quotes and document["source"]["type"] == "text":
        page.quotes.append(document["source"]["data"])

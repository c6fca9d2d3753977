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
            }
        )
    return tools


def found_in(blocks: Sequence[Block]) -> Found:
    """Return the pages in a reply. A search result's text is encrypted, but for what is cited."""
    found = Found()
    results: dict[str, Block] = {}
    for block in blocks:
        content = block.get("content")
        if block["type"] == "server_tool_use":
            found.queries.append(str(block["input"].get("query") or block["input"].get("url", "")))
        elif isinstance(content, dict) and "error_code" in content:
            found.problems.append(content["error_code"].replace("_", " "))
        elif block["type"] == "web_search_tool_result":
            results |= {result["url"]: result for result in block["content"]}
        elif block["type"] == "web_fetch_tool_result":
            _add_fetched(found, block["content"])
        for cite in block.get("citations") or ():
            if cite["type"] == "web_search_result_location" and cite["url"] in results:
                found.page(cite["url"], cite.get("title")).quotes.append(cite["cited_text"])
    for url, result in results.items():
        found.page(url, result.get("title")).age = result.get("page_age")
    return found


def _add_fetched(found: Found, result: Block) -> None:
    document = result["content"]
    page = found.page(result["url"], document.get("title"))
    # A fetch may be served from a cache, and this is when that copy was made.
    page.age = result.get("retrieved_at")
    if document["source"]["type"] == "text":
        page.quotes.append(document["source"]["data"])

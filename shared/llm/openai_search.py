"""Web search through the openai SDK: OpenAI's Responses API, and OpenRouter's server tool."""

from typing import Any

from shared.llm.backend import Completion, ModelRequest, usage_from
from shared.llm.web_search import Found, WebTools

_MOST_RESULTS = 5


def responses_request(call: ModelRequest, web: WebTools) -> dict[str, Any]:
    tool: dict[str, Any] = {"type": "web_search", "search_context_size": "medium"}
    if web.blocked:
        # OpenAI's guide documents this filter, though its SDK's types lack it.
        tool["filters"] = {"blocked_domains": list(web.blocked)}
    request: dict[str, Any] = {
        "model": call.model.name,
        "instructions": call.system,
        "input": call.user,
        "tools": [tool],
        "max_tool_calls": web.searches,
        "max_output_tokens": call.max_output_tokens,
        "include": ["web_search_call.results"],
        "store": False,
    }
    if call.temperature is not None:
        request["temperature"] = call.temperature
    if call.effort:
        request["reasoning"] = {"effort": call.effort}
    return request


def responses_completion(reply: dict[str, Any]) -> Completion:
    found, refusal = Found(), None
    for message in (each for each in reply["output"] if each["type"] == "message"):
        for part in message["content"]:
            refusal = refusal or part.get("refusal")
            for cite in part.get("annotations") or ():
                if cite["type"] == "url_citation":
                    found.page(cite["url"], cite.get("title"))
    searches = 0
    for call in (each for each in reply["output"] if each["type"] == "web_search_call"):
        action = call.get("action") or {}
        searches += action.get("type", "search") == "search"
        found.queries += action.get("queries") or filter(None, [action.get("query")])
        if call["status"] != "completed":
            found.problems.append(f"search {call['status']}")
        for result in call.get("results") or ():
            if result.get("url") and result.get("snippet"):
                found.page(result["url"], result.get("title")).quotes.append(result["snippet"])
    counted = reply.get("usage") or {}
    cached = counted.get("input_tokens_details") or {}
    usage = usage_from(
        input_tokens=counted.get("input_tokens"),
        output_tokens=counted.get("output_tokens"),
        cache_read_tokens=cached.get("cached_tokens") or 0,
        cache_write_tokens=cached.get("cache_write_tokens") or 0,
        web_searches=searches,
    )
    stop = (reply.get("incomplete_details") or {}).get("reason")
    stop = stop or (reply.get("error") or {}).get("code")
    return Completion(text="", usage=usage, stopped_early=stop, refusal=refusal, found=found)


def openrouter_tool(web: WebTools) -> dict[str, Any]:
    """Return OpenRouter's search tool, on Exa: its native engines give no excerpts."""
    parameters = {
        "engine": "exa",
        "max_uses": web.searches,
        "max_results": _MOST_RESULTS,
        "max_total_results": _MOST_RESULTS * web.searches,
        "excluded_domains": list(web.blocked),
    }
    return {"type": "openrouter:web_search", "parameters": parameters}


def openrouter_found(reply: dict[str, Any]) -> tuple[Found, int]:
    """Return the excerpts, and how many searches were billed. The reply gives no query."""
    found = Found()
    for each in (reply["choices"][0].get("message") or {}).get("annotations") or ():
        if (cite := each.get("url_citation")) and cite.get("content"):
            found.page(cite["url"], cite.get("title")).quotes.append(cite["content"])
    counted = (reply.get("usage") or {}).get("server_tool_use_details") or {}
    return found, int(counted.get("web_search_requests") or bool(found.pages))

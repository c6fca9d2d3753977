"""Made-up search results, shaped on the providers' recorded replies and the engines' SDKs."""

import json
from dataclasses import dataclass

from tests.support.server import NOT_FOUND, Reply, StandIn

TOKENS = {"input_tokens": 1000, "output_tokens": 200}
SEARCH_KEY = "search-secret-key-0123456789"


@dataclass(frozen=True)
class Hit:
    url: str
    title: str
    text: str
    date: str | None = "2020-05-01"
    summary: str = ""
    """What the searching model says of it."""


OUTLOOK = Hit(
    "https://weather.example/outlook",
    "The ten-day outlook",
    "A front reaches the coast on Thursday, with rain behind it.",
    summary="Rain is due on Thursday.",
)


def searched(call, hits=(OUTLOOK,)):
    """The reply to a call that was given a search or fetch tool."""
    tool = call.body["tools"][0]["type"]
    if tool.startswith("web_fetch"):
        return message(claude_fetch(call.dossier["link"], hits[0]), searches=0)
    shape = {"web_search": _by_openai, "openrouter:web_search": _by_openrouter}
    return Reply(shape[tool](hits)) if tool in shape else message(claude_search(hits))


FACTS = {
    "What is the latest outlook?": "Lisbon rain outlook",
    "How often has it rained on that day?": "Lisbon rain history",
    "What does the gauge show?": "Lisbon rain gauge",
}


def planned(call):
    facts = [{"question": fact, "query": query} for fact, query in FACTS.items()]
    link = next(iter(call.dossier["links_in_the_rules"]), None)
    return {"facts": facts, "source_link": link, "keywords": "Lisbon rain", "article": "Lisbon"}


def everything_kept(call):
    """The sifting that finds every deciding fact on every page."""
    facts = [each["fact"] for each in call.dossier["deciding_facts"]]
    pages = [
        {"page": page["page"], "facts": [*map(int, page["passages"])], "odds": [], "answers": facts}
        for page in call.dossier["pages"]
    ]
    return {"pages": pages, "deciding_facts": [{"fact": n, "status": "found"} for n in facts]}


def gauge_missing(call, **lead):
    """The sifting that keeps every page, and has this lead for the last fact."""
    answer = everything_kept(call)
    for page in answer["pages"]:
        page["answers"] = [1, 2]
    answer["deciding_facts"][-1] |= {"status": "unknown", **lead}
    return json.dumps(answer)


def message(content, stop_reason="end_turn", searches=1):
    usage = TOKENS | {"server_tool_use": {"web_search_requests": searches}}
    return Reply(
        {"type": "message", "content": content, "stop_reason": stop_reason, "usage": usage}
    )


def claude_search(hits=(), error_code=None):
    results = [
        {"type": "web_search_result", "encrypted_content": "Eq0", "page_age": hit.date}
        | {"url": hit.url, "title": hit.title}
        for hit in hits
    ]
    failure = error_code and {"type": "web_search_tool_result_error", "error_code": error_code}
    cited = [
        {
            "type": "text",
            "text": hit.summary,
            "citations": [
                {"type": "web_search_result_location", "encrypted_index": "Eo8"}
                | {"url": hit.url, "title": hit.title, "cited_text": hit.text}
            ],
        }
        for hit in hits
    ]
    return [
        _use("web_search", query="Lisbon rain forecast"),
        {"type": "web_search_tool_result", "tool_use_id": "1", "content": failure or results},
        {"type": "text", "text": "The model's own opinion."},
        *cited,
    ]


def claude_fetch(url, hit):
    source = {"type": "text", "media_type": "text/plain", "data": hit.text}
    result = {"type": "web_fetch_result", "url": url, "retrieved_at": "2020-06-02T23:34:21+00:00"}
    result["content"] = {"type": "document", "title": hit.title, "source": source}
    return [
        _use("web_fetch", url=url),
        {"type": "web_fetch_tool_result", "tool_use_id": "1", "content": result},
        {"type": "text", "text": "Done."},
    ]


def _use(tool, **given):
    return {"type": "server_tool_use", "id": "1", "name": tool, "input": given}


def response(output):
    return {"object": "response", "status": "completed", "output": output, "usage": TOKENS}


def output_text(text, annotations=()):
    part = {"type": "output_text", "text": text, "annotations": list(annotations)}
    return {"type": "message", "role": "assistant", "status": "completed", "content": [part]}


def _by_openai(hits):
    text, annotations = "The model's own opinion.", []
    for hit in hits:
        url = f"{hit.url}?utm_source=openai"
        said, link = f"{text}\n- {hit.summary} ", f"([site]({url}))"
        text = said + link
        span = {"start_index": len(said), "end_index": len(text)}
        annotations.append({"type": "url_citation", "url": url, "title": hit.title, **span})
    call = {
        "type": "web_search_call",
        "status": "completed",
        "action": {"type": "search", "query": "Lisbon rain forecast"},
        "results": [
            {"type": "text_result", "url": hit.url, "title": hit.title, "snippet": hit.text}
            for hit in hits
        ],
    }
    return response([call, output_text(text, annotations)])


def _by_openrouter(hits):
    cites = [{"url": hit.url, "title": hit.title, "content": hit.text} for hit in hits]
    said = {"role": "assistant", "content": "The model's own opinion."}
    said["annotations"] = [{"type": "url_citation", "url_citation": cite} for cite in cites]
    usage = {"prompt_tokens": 1000, "completion_tokens": 200}
    usage["server_tool_use_details"] = {"web_search_requests": 1}
    return {"choices": [{"finish_reason": "stop", "message": said}], "usage": usage}


class Engines(StandIn):
    """Tavily, Exa and SearXNG. `script(query or link)` gives the hits, or a whole reply."""

    def __init__(self):
        super().__init__()
        self.env = {"TAVILY_API_URL": f"{self.url}/tavily", "EXA_API_URL": f"{self.url}/exa"}
        self.reset()

    def reset(self):
        self.requests, self.script = [], lambda query: [OUTLOOK]

    def answer(self, request):
        (engine, _, action), headers = request.path[1:].partition("/"), request.headers
        if engine not in _RESULTS:
            return NOT_FOUND
        if engine == "searxng" and request.query.get("format") != "json":
            return Reply(b"<html>")
        key = {"tavily": headers.get("authorization"), "exa": f"Bearer {headers.get('x-api-key')}"}
        if engine in key and key[engine] != f"Bearer {SEARCH_KEY}":
            return Reply({"detail": {"error": "Unauthorized"}}, 401)
        if text := {"extract": "raw_content", "contents": "text"}.get(action):
            (link,) = request.body["urls"]
            return Reply({"results": [{"url": link, text: hit.text} for hit in self.script(link)]})
        hits = self.script(request.query.get("q") or request.body["query"])
        if not isinstance(hits, list):
            return hits
        results = [{"url": hit.url, "title": hit.title, **_RESULTS[engine](hit)} for hit in hits]
        return Reply({"results": results})


_RESULTS = {
    "tavily": lambda hit: {"content": hit.text, "raw_content": None, "published_date": hit.date},
    "exa": lambda hit: {"id": hit.url, "highlights": [hit.text], "publishedDate": hit.date},
    "searxng": lambda hit: {"content": hit.text, "engine": "bing", "publishedDate": hit.date},
}

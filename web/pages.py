"""The monitor's own files, under a policy that lets a page load and run nothing else."""

from functools import cache
from pathlib import Path

from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route

from web.api import unless_cached, with_etag

STATIC = Path(__file__).with_name("static")
_TYPES = {
    ".html": "text/html",
    ".js": "text/javascript",
    ".css": "text/css",
    ".svg": "image/svg+xml",
}
_POLICY = (
    "default-src 'none'",
    *(f"{kind}-src 'self'" for kind in ("script", "style", "img", "connect")),
    *(f"{name} 'none'" for name in ("base-uri", "form-action", "frame-ancestors")),
    # With no policy allowed, the browser refuses to parse any string as markup.
    "require-trusted-types-for 'script'",
    "trusted-types 'none'",
)


@cache
def static_files() -> dict[str, bytes]:
    """Return the monitor's files by name, read once so that they match the running routes."""
    paths = (path for path in sorted(STATIC.rglob("*")) if path.suffix in _TYPES)
    return {path.relative_to(STATIC).as_posix(): path.read_bytes() for path in paths}


def pages() -> list[Route]:
    """Return the monitor's routes. Only listed files can be served, so no path needs checking."""
    files = static_files()
    # Named up front, the modules that every view needs load side by side and not in a chain.
    shell = [name for name in files if name.endswith(".js") and not name.startswith("js/views/")]
    page_headers = {
        "Content-Security-Policy": "; ".join(_POLICY),
        "Referrer-Policy": "no-referrer",
        "Link": ", ".join(f"</static/{name}>; rel=modulepreload" for name in shell),
    }

    async def monitor(request: Request) -> Response:
        return _file(request, "index.html", page_headers)

    async def static(request: Request) -> Response:
        if (name := request.path_params["name"]) in files:
            return _file(request, name, {})
        raise HTTPException(404, "The monitor has no such file.")

    return [Route("/", monitor), Route("/static/{name:path}", static)]


def _file(request: Request, name: str, headers: dict[str, str]) -> Response:
    headers = headers | {"Cache-Control": "no-cache"}
    response = Response(static_files()[name], headers=headers, media_type=_TYPES[Path(name).suffix])
    return unless_cached(request, with_etag(response))

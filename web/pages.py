"""The monitor's own files, under a policy that lets a page load and run nothing else."""

from pathlib import Path

from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route

from web.api import tagged, unless_held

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


def pages() -> list[Route]:
    """Only files that were listed here can be served, so no path needs checking."""
    files = {
        path.relative_to(STATIC).as_posix(): path
        for path in sorted(STATIC.rglob("*"))
        if path.suffix in _TYPES
    }
    # Named up front, the modules that every view needs load side by side and not in a chain.
    shell = [name for name in files if name.endswith(".js") and not name.startswith("js/views/")]
    page_headers = {
        "Content-Security-Policy": "; ".join(_POLICY),
        "Referrer-Policy": "no-referrer",
        "Link": ", ".join(f"</static/{name}>; rel=modulepreload" for name in shell),
    }

    async def monitor(request: Request) -> Response:
        return _file(request, files["index.html"], page_headers)

    async def static(request: Request) -> Response:
        if path := files.get(request.path_params["name"]):
            return _file(request, path, {})
        raise HTTPException(404, "The monitor has no such file.")

    return [Route("/", monitor), Route("/static/{name:path}", static)]


def _file(request: Request, path: Path, headers: dict[str, str]) -> Response:
    """Each is a few kilobytes, which is quicker to read here than to hand to a thread."""
    headers = headers | {"Cache-Control": "no-cache"}
    response = Response(path.read_bytes(), headers=headers, media_type=_TYPES[path.suffix])
    return unless_held(request, tagged(response))

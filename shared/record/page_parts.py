"""What the pages that are written to a file share. They run no script and fetch nothing."""

import html
from collections.abc import Iterable
from pathlib import Path

from mesh.text import one_line
from shared.record.summary import Finding

_STYLE = Path(__file__).with_name("page.css")


def escaped(words: object) -> str:
    return html.escape(one_line(str(words)))


def page_head(title: str) -> str:
    return f"""
<html lang="en"><meta charset="utf-8"><meta name="viewport" content="width=device-width">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<title>{escaped(title)}</title><style>{_STYLE.read_text("utf-8")}</style>"""


def findings_list(findings: Iterable[Finding]) -> str:
    items = "\n".join(
        f'<div><dt>{escaped(each.question)}</dt><dd class="figure {each.tone}">'
        f"{escaped(each.figure)}</dd><dd>{escaped(each.sentence)}</dd></div>"
        for each in findings
    )
    return f'<dl class="findings">\n{items}</dl>'


def folded(title: str, body: str) -> str:
    return f"<details><summary>{escaped(title)}</summary>\n{body}</details>"

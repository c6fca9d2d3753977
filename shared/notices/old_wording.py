"""Rewords the stored notices and digests in which a release let an unproven forecaster order."""

import re

_POSITION = r"(?:moderate|strong)(?:: buy | (?=YES|NO))"
_REWORDINGS = (
    (re.compile(rf" \(was {_POSITION}.*?\): "), ": "),
    (re.compile(rf"\b{_POSITION}(.*?), unproven"), r"worth a look at \1, unproven"),
    (
        re.compile(r'\b(?:Sell|Add to) (your .*" \(unproven) advice\)'),
        r"Worth a look at \1)",
    ),
)


def without_unproven_orders(text: str) -> str:
    for old, new in _REWORDINGS:
        text = old.sub(new, text)
    return text

"""Checks the intent that a node prepared against our own copy.

What is then signed is our own copy. All that it takes from the node's is the spelling of `details`
and `amount`, once those have been read back as the very action that was asked for.
"""

import json
import re
import struct
from collections.abc import Iterator
from fractions import Fraction
from typing import Any

from mesh.errors import MeshError
from mesh.text import one_line
from shared.collider.rc1.intents import Action, Terms, prepare_action, throw_action
from shared.collider.throws import Order

UNFAITHFUL = "unfaithful_intent"
_MOST_DETAILS = 2000
_TOKENS = re.compile(r"([0-9]{1,40}(?:\.[0-9]{1,40})?) tokens?(?: \(([0-9]{1,2}) decimals\))?")
_F32 = struct.Struct("<f")


def checked(offered: dict[str, Any], order: Order, terms: Terms) -> dict[str, Any]:
    """Return the throw's intent to sign, if the node's says the same in every field."""
    return checked_action(offered, throw_action(order), terms)


def checked_action(offered: dict[str, Any], action: Action, terms: Terms) -> dict[str, Any]:
    """Return the prepared intent to sign, if the node's says the same in every field."""
    details = offered.get("details")
    require_same({"details": action.details}, {"details": _read_details(details)})
    ours = prepare_action(action, terms, details, _amount_as_spelt(offered, action, terms))
    require_same(ours, offered)
    return ours


def require_same(ours: dict[str, Any], theirs: dict[str, Any]) -> None:
    """Raise unless each of our fields means the same in theirs, which may have more."""
    for name, value in ours.items():
        for place in _differences(value, theirs.get(name), name):
            raise unfaithful(place)


def unfaithful(place: str) -> MeshError:
    return MeshError(
        f"The node prepared something other than what was asked for ({one_line(place, 80)} "
        "differs), so nothing was signed.",
        UNFAITHFUL,
    )


def _amount_as_spelt(offered: dict[str, Any], action: Action, terms: Terms) -> str | None:
    """Return the node's wording of the amount, if it is the same number of the same token."""
    match offered:
        case {"typed_data": {"message": {"amount": str(text)}}} if found := _TOKENS.fullmatch(text):
            is_same = Fraction(found[1]) * 10**terms.decimals == action.amount
            return text if is_same and found[2] in (None, str(terms.decimals)) else None
    return None


def _read_details(text: object) -> object:
    def unambiguous(pairs: list[tuple[str, object]]) -> object:
        """Return the pairs as a dict, unless a key repeats and could be read two ways."""
        return dict(pairs) if len(dict(pairs)) == len(pairs) else pairs

    if not isinstance(text, str) or len(text) > _MOST_DETAILS:
        raise unfaithful("details")
    try:
        return json.loads(text, object_pairs_hook=unambiguous)
    except (ValueError, RecursionError):
        raise unfaithful("details") from None


def _differences(ours: object, theirs: object, place: str) -> Iterator[str]:
    if isinstance(ours, dict) and isinstance(theirs, dict):
        yield from (f"{place}.{key}" for key in sorted(ours.keys() ^ theirs.keys()))
        for key, value in ours.items():
            yield from _differences(value, theirs.get(key), f"{place}.{key}")
    elif isinstance(ours, list) and isinstance(theirs, list) and len(ours) == len(theirs):
        for mine, other in zip(ours, theirs, strict=True):
            yield from _differences(mine, other, place)
    elif not _means_the_same(ours, theirs):
        yield place


def _means_the_same(ours: object, theirs: Any) -> bool:
    match ours:
        case float():
            is_number = type(theirs) in (int, float) and abs(theirs) < 1e38
            return is_number and _F32.unpack(_F32.pack(theirs)) == (ours,)
        case str() if ours.startswith("0x"):
            return isinstance(theirs, str) and theirs.lower() == ours
        case str() if type(theirs) is int:
            return str(theirs) == ours
        case _:
            return type(theirs) is type(ours) and theirs == ours

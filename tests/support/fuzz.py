"""What the fuzz tests share: how long they run, how input is damaged, and what counts as clean."""

import copy
import os

from hypothesis import HealthCheck, settings
from hypothesis import strategies as st

from mesh.errors import MeshError

_FACTOR = int(os.environ.get("FUZZ_FACTOR", "1"))
_EDGES = (-1, 0, 2**31, 2**53, 2**63, 2**64, 10**400, 1e308, -0.0, "", "\0", "\x1b[2J", "x" * 5000)

JSON = st.recursive(
    st.sampled_from(_EDGES) | st.none() | st.booleans() | st.integers() | st.floats() | st.text(),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.text(), inner, max_size=3),
    max_leaves=4,
)
BYTE_EDITS = st.lists(
    st.tuples(st.integers(0, 2**16), st.integers(0, 8), st.binary(max_size=8)), max_size=3
)
"""Each is a place, how many bytes to take out there, and what to put in."""
TREE_EDITS = st.lists(
    st.tuples(st.integers(0, 2**16), st.sampled_from(["set", "set", "drop", "add"]), JSON),
    min_size=1,
    max_size=3,
)


def examples(count):
    return settings(max_examples=count * _FACTOR, suppress_health_check=list(HealthCheck))


def with_byte_edits(content, edits):
    for place, removed, inserted in edits:
        at = place % (len(content) + 1)
        content = content[:at] + inserted + content[at + removed :]
    return content


def with_tree_edits(document, edits):
    document = copy.deepcopy(document)
    for place, action, value in edits:
        if places := list(_places(document)):
            parent, key = places[place % len(places)]
            if action == "drop":
                del parent[key]
            elif action == "set":
                parent[key] = value
            elif isinstance(parent, list):
                parent.append(parent[key])
            else:
                parent[str(value)] = value
    return document


def _places(node):
    for key in node if isinstance(node, dict) else range(len(node)):
        yield node, key
        if isinstance(node[key], dict | list):
            yield from _places(node[key])


def cleanly(parse, *args):
    """The result, or the refusal. Any other exception is let through, to fail the test."""
    try:
        return parse(*args)
    except MeshError as error:
        refusal = error
    assert len(str(refusal).split()) >= 3, "a refusal names its cause"
    return refusal

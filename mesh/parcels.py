"""Many commands in one ZeroMQ frame, since a frame costs more than a small command does.

A command is a line that gives its parts' lengths, such as `3 2\\n`, and then the parts: `ack17`.
"""

from collections.abc import Iterable, Iterator, Sequence

MOST_COMMANDS = 256
_FULL_BYTES = 1024 * 1024
_LONGEST_LINE = 64


def pack(commands: Iterable[Sequence[bytes]]) -> Iterator[bytes]:
    pieces: list[bytes] = []
    count = size = 0
    for parts in commands:
        lengths = [len(part) for part in parts]
        pieces += [b" ".join([b"%d" % length for length in lengths]), b"\n", *parts]
        count, size = count + 1, size + sum(lengths)
        if count == MOST_COMMANDS or size >= _FULL_BYTES:
            yield b"".join(pieces)
            pieces, count, size = [], 0, 0
    if pieces:
        yield b"".join(pieces)


def unpack(parcel: bytes) -> list[list[bytes]]:
    """Raises `ValueError` unless the whole parcel is sound."""
    commands: list[list[bytes]] = []
    at = 0
    while at < len(parcel):
        line_end = parcel.index(b"\n", at, at + _LONGEST_LINE)
        lengths, parts, at = parcel[at:line_end].split(b" "), [], line_end + 1
        for length in lengths:
            if not length.isdigit():
                raise ValueError("a length is not a number")
            parts.append(parcel[at : (at := at + int(length))])
        if at > len(parcel) or len(commands) == MOST_COMMANDS:
            raise ValueError("the parcel is cut short, or holds too much")
        commands.append(parts)
    return commands

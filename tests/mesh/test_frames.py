from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st

from mesh.frames import MOST_COMMANDS, pack, unpack

COMMANDS = st.lists(st.lists(st.binary(max_size=20), min_size=1, max_size=4), max_size=8)


@given(COMMANDS, st.integers(1, 80))
def test_commands_come_out_as_they_went_in(commands, times):
    commands *= times
    assert [parts for parcel in pack(commands) for parts in unpack(parcel)] == commands


@given(COMMANDS.filter(bool), st.data())
def test_a_parcel_cut_short_never_gives_a_damaged_command(commands, data):
    (parcel,) = pack(commands)
    with suppress(ValueError):
        found = unpack(parcel[: data.draw(st.integers(0, len(parcel)))])
        assert found == commands[: len(found)]


@pytest.mark.parametrize(
    "parcel", [b"-1\n", b"1 \na", b"9" * 99 + b"\n", b"3\nab", b"0\n" * (MOST_COMMANDS + 1)]
)
def test_an_unsound_parcel_is_refused(parcel):
    with pytest.raises(ValueError):  # noqa: PT011
        unpack(parcel)

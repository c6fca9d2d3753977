"""On a process's path, this shifts its wall clock by the seconds in the file FAULT_CLOCK."""

import mmap
import os
import struct
import time
from pathlib import Path

with Path(os.environ["FAULT_CLOCK"]).open("rb") as file:
    _shift = mmap.mmap(file.fileno(), 8, access=mmap.ACCESS_READ)
_true_ns = time.time_ns
time.time_ns = lambda: _true_ns() + struct.unpack_from("q", _shift)[0] * 10**9
time.time = lambda: time.time_ns() / 10**9

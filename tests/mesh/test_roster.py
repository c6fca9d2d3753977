import threading
from concurrent.futures import ThreadPoolExecutor, wait

import pytest

from mesh import roster as rosters
from mesh.errors import MeshError
from mesh.key_rotation import revoke
from mesh.roster import enrol


def test_a_new_key_is_known_to_a_thread_that_asks_while_another_is_reading(tmp_path, monkeypatch):
    roster = enrol(tmp_path, ["ann"])
    enrol(tmp_path, ["bob"])
    read, is_reading, may_finish = rosters._read, threading.Event(), threading.Event()

    def slowly(path):
        is_reading.set()
        may_finish.wait()
        return read(path)

    monkeypatch.setattr(rosters, "_read", slowly)
    with ThreadPoolExecutor(2) as threads:
        threads.submit(roster.current)
        is_reading.wait()
        names = threads.submit(lambda: set(roster.current().keys))
        wait([names], timeout=0.2)
        may_finish.set()
    assert names.result() == {"ann", "bob"}


def test_no_secret_is_boxed_for_a_revoked_key(tmp_path):
    roster = enrol(tmp_path, ["scheduler"])
    revoke(tmp_path, "scheduler")
    with pytest.raises(MeshError, match="mesh keys rotate scheduler"):
        roster.box("scheduler", "a webhook")

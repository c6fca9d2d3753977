"""Telling from a lock whether a process is alive."""

from concurrent.futures import ThreadPoolExecutor

from mesh.runtime_folder import Runtime


def test_a_dead_process_does_not_seem_alive_because_others_are_asking(tmp_path):
    runtime = Runtime(tmp_path)
    assert not runtime.is_running("planner")
    with ThreadPoolExecutor(8) as pool:
        with runtime.lock("planner"):
            assert all(pool.map(runtime.is_running, ["planner"] * 50))
        assert not any(pool.map(runtime.is_running, ["planner"] * 500))

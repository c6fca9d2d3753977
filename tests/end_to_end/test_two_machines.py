"""Two network namespaces, made here and joined only to each other by a virtual cable."""

import os
import shutil
import subprocess
import sys

import pytest

HUB, FAR = "10.77.0.1", "10.77.0.2"


def ip(command):
    return subprocess.run(["ip", *command.split()], check=True, capture_output=True)


@pytest.fixture
def namespaces():
    hub, far = names = [f"oddsmesh-{side}-{os.getpid()}" for side in ("hub", "far")]
    if not (shutil.which("ip") and shutil.which("tcpdump")):
        pytest.skip("it needs ip and tcpdump")
    try:
        ip(f"netns add {hub}")
    except subprocess.CalledProcessError:
        pytest.skip("this user cannot make network namespaces")
    try:
        ip(f"netns add {far}")
        ip(f"link add cable netns {hub} type veth peer name cable netns {far}")
        for name, address in zip(names, (HUB, FAR), strict=True):
            ip(f"-n {name} address add {address}/24 dev cable")
            for device in ("lo", "cable"):
                ip(f"-n {name} link set {device} up")
        yield names
    finally:
        for name in names:
            subprocess.run(["ip", "netns", "delete", name], check=False)


def test_a_judge_joins_outlives_a_partition_and_is_not_overheard(namespaces, tmp_path):
    def enter(side, namespace):
        scene = ["-m", "tests.support.two_machines", side, tmp_path, f"{HUB}:7878", namespaces[1]]
        return subprocess.Popen(["ip", "netns", "exec", namespace, sys.executable, *scene])

    sides = list(map(enter, ("hub", "far"), namespaces))
    assert [side.wait() for side in sides] == [0, 0]
    capture = (tmp_path / "cable.pcap").read_bytes()
    assert b"CURVE" in capture
    assert len(capture) > 10_000
    for plain in (b"earthquake", b"public-bull", b"duel_", b"judge", b"moderator"):
        assert plain not in capture

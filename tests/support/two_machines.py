"""What test_two_machines.py runs inside each network namespace, with stand-ins of its own."""

import json
import shutil
import subprocess
import sys
from pathlib import Path

from mesh.identity import Identity
from tests.support.product import LOCAL, Product, eventually


def hub(folder, address):
    recording = ["tcpdump", "-i", "cable", "-U", "-Z", "root", "-w", folder / "cable.pcap"]
    with Product(folder / "hub") as hub, subprocess.Popen([*recording, "tcp"]) as capture:
        try:
            eventually((folder / "key").exists)
            hub.run("mesh", "keys", "add", "judge", (folder / "key").read_text())
            shutil.copy(hub.home / "keys" / "public-keys.json", folder / "far" / "keys")
            hub.start("--no-monitor", "--listen", address, env=LOCAL)
            (folder / "listening").touch()
            duel = hub.spawn("run-duel", "example")
            eventually(lambda: "judge fell silent" in hub.log())
            assert hub.sql("SELECT status FROM duels") == [("running",)]
            _set_cable("up")
            assert duel.wait(90) == 0, duel.output()
            assert hub.sql("SELECT COUNT(*) FROM verdicts") == [(1,)]
            (folder / "judged").touch()
            eventually(lambda: "unknown_key" in hub.json("mesh", "status")["refused"])
        finally:
            capture.terminate()


def far(folder, address):
    joining = ("mesh", "agent", "judge", "--connect", address)
    with Product(folder / "far") as far, Product(folder / "stranger") as stranger:
        key = far.run("mesh", "keys", "new", "judge").stdout
        (folder / "draft").write_text(key)
        (folder / "draft").rename(folder / "key")
        eventually((folder / "listening").exists)
        # The cable is cut while the judge's model is thinking, so its verdict cannot leave.
        far.model.script = lambda call: _set_cable("down")
        far.spawn(*joining, env=LOCAL)
        eventually((folder / "judged").exists, 120)
        assert far.model.steps() == ["verdict"]

        impostor = Identity("judge")
        impostor.save(stranger.home / "keys")
        claimed = json.loads((far.home / "keys" / "public-keys.json").read_text())
        claimed["judge"]["pubkey"] = impostor.public_key.hex()
        (stranger.home / "keys" / "public-keys.json").write_text(json.dumps(claimed))
        assert "does not know judge's key" in stranger.run(*joining).stderr


def _set_cable(state):
    subprocess.run(["ip", "-n", sys.argv[4], "link", "set", "cable", state], check=True)


if __name__ == "__main__":
    {"hub": hub, "far": far}[sys.argv[1]](Path(sys.argv[2]), sys.argv[3])

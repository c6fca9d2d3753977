"""Adding specialists, by following docs/extending.md."""

import re
import shlex
import subprocess
import sys
from pathlib import Path

import httpx2
import pytest

from tests.support.product import LOCAL, eventually, free_port

GUIDE = (Path(__file__).parents[2] / "docs" / "extending.md").read_text("utf-8")
HEADLINE = """from shared.specialists.findings import Findings, Item
async def write_note(job):
    return Findings(evidence=[Item(title="{}", source="wire")])
"""


def bridged(product, name, *options):
    port = free_port()
    bridge = product.spawn("mesh", "bridge", name, "--port", str(port), *options)
    eventually(lambda: " is on " in bridge.output())
    return f"http://127.0.0.1:{port}"


def own_specialist(product, name, code, timeout_s=30, fires="before_debate"):
    folder = product.home / "specialists" / name
    folder.mkdir(parents=True)
    (folder / "agent.py").write_text(code)
    (folder / "specialist.toml").write_text(
        f'title = "{name}"\nfires = "{fires}"\ntimeout_s = {timeout_s}'
    )


def test_a_scaffold_the_worked_example_and_a_shell_script_all_reach_the_debaters(product):
    made = product.run("mesh", "new-agent", "fine-print").stdout
    subprocess.run(shlex.split(re.search("Test it: (.*)", made)[1]), check=True, env=product.env)
    own_specialist(product, "weekday", re.search(r"```python\n(.*?)```", GUIDE, re.DOTALL)[1])
    for name, fires in (("early", "before_debate"), ("late", "before_verdict")):
        own_specialist(product, name, HEADLINE.format(name), fires=fires)
    url = bridged(product, "weather", "--fires", "before_debate")
    script = re.search(r"```sh\n# weather.sh\nbridge=\S+\n(.*?)```", GUIDE, re.DOTALL)[1]
    with subprocess.Popen(["sh", "-c", f"bridge={url}\n{script}"]) as shell:
        try:
            shown = product.run("run-duel", "example", env=LOCAL).stdout
        finally:
            shell.kill()
    assert "Fine print: A note from fine-print." in shown
    assert "The glass is falling." in shown
    heard = [
        call.dossier["specialist_notes"] for call in product.model.calls if call.step in (0, 1)
    ]
    assert heard[0] == heard[1]
    assert heard[0].pop("weekday").startswith("It closes on a ")
    assert heard[0] == {"fine-print": "A note from fine-print.", "weather": "The glass is falling."}
    read = {
        c.step: [item["title"] for item in c.dossier["evidence"]]
        for c in product.model.calls
        if "evidence" in c.dossier
    }
    assert (read[3], read["verdict"]) == (["early"], ["early", "late"])


def test_one_that_fails_hangs_or_cannot_start_is_skipped(product):
    own_specialist(product, "buggy", "async def write_note(job): 1 / 0")
    own_specialist(product, "slow", "import asyncio\nwrite_note = lambda job: asyncio.sleep(99)", 1)
    own_specialist(product, "broken", "def (")
    own_specialist(product, "clashing", "write_note = None")
    (product.home / "specialists" / "clashing" / "shared.py").touch()
    duel = product.json("run-duel", "example")
    assert {note["specialist"]: note["error"] for note in duel["notes"]} == {
        "broken": "It is not running.",
        "buggy": "The buggy hit a bug (ZeroDivisionError); see the log.",
        "clashing": "It is not running.",
        "slow": "It took over 1 s.",
    }
    assert duel["status"] == "done"
    assert "Rename shared in " in product.log()


def test_its_own_modules_may_share_a_name_with_our_packages(product):
    own_specialist(
        product,
        "namesake",
        "import agents, scripts, web\n"
        "from shared.specialists.findings import Findings\n"
        "async def write_note(job):\n"
        "    return Findings(for_trader=' '.join(each.WORD for each in (agents, scripts, web)))",
    )
    for name in ("agents", "scripts", "web"):
        (product.home / "specialists" / "namesake" / f"{name}.py").write_text(f"WORD = '{name}'")
    (note,) = product.json("run-duel", "example")["notes"]
    assert note["findings"]["for_trader"] == "agents scripts web"


@pytest.mark.parametrize("command", ["new-agent", "bridge"])
def test_a_built_in_or_malformed_name_is_refused(product, command):
    for name in ("operator", "researcher"):
        assert "is a built-in identity" in product.refuses("mesh", command, name)
    assert "cannot name an agent" in product.refuses("mesh", command, "../up")


def test_a_bridge_carries_bytes_and_lends_no_authority(product):
    product.start("--no-monitor")
    ann, bob = bridged(product, "ann"), bridged(product, "bob")
    topology = httpx2.get(f"{ann}/topology").json()
    keys = {peer["name"]: peer["public_key"] for peer in topology["peers"]}

    def send(to, content, **headers):
        headers["X-Destination-Peer-Id"] = keys.get(to, to)
        return httpx2.post(f"{ann}/send", content=content, headers=headers).status_code

    assert send("bob", b"\x00\xffhello") == 200
    assert httpx2.head(f"{bob}/recv").status_code == 403
    assert httpx2.get(f"{bob}/recv", headers={"Host": "rebound.example"}).status_code == 403
    mail = eventually(lambda: (reply := httpx2.get(f"{bob}/recv")).content and reply)
    assert mail.content == b"\x00\xffhello"
    assert mail.headers["X-From-Peer-Id"] == topology["our_public_key"]
    assert httpx2.get(f"{bob}/recv").status_code == 204

    assert send("bob", b"hi", Origin="https://elsewhere.example") == 403
    assert send("moderator", b'{"type": "cancel_duel", "duel_id": "d"}') == 403
    assert send("moderator", b'{"type": "note"}') == 400
    assert send("00" * 32, b"hi") == 400
    assert send("bob", b"x" * (2 * 1024 * 1024 + 1)) == 413


def test_a_mistake_in_one_folder_stops_no_other_agent(product):
    product.start()
    own_specialist(product, "typo", "", timeout_s="'soon'")
    assert "specialist.toml cannot be used" in product.refuses("run-duel", "example")
    product.processes("moderator")[0].kill()
    eventually(lambda: "specialist.toml cannot be used" in product.log())
    eventually(lambda: product.post("/api/start-duel", market_id="example").is_success)


@pytest.mark.parametrize("module", ["declaration", "evidence", "findings", "job", "notes"])
def test_a_specialist_can_import_any_of_its_modules_first(module):
    subprocess.run([sys.executable, "-c", f"import shared.specialists.{module}"], check=True)

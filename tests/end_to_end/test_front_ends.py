"""Each thing that can be done with duels, done through each front end, with the same result."""

import json
import sys
import threading
from contextlib import contextmanager, nullcontext
from pathlib import Path

import pytest
from anyio.from_thread import start_blocking_portal
from mcp import Client, StdioServerParameters

from tests.support.model_server import refusal
from tests.support.product import LOCAL, Product, eventually
from tests.support.venues import RAIN_LINK


class Refused(Exception):
    pass


def flags(options):
    return [f"--{name.replace('_', '-')}={value}" for name, value in options.items()]


class CommandLine:
    def __init__(self, mesh):
        self.mesh = mesh

    def run(self, *words):
        result = self.mesh.run(*words, "--json", env=LOCAL)
        if not result.stdout:
            raise Refused(result.stderr)
        return json.loads(result.stdout)

    def start(self, market, **options):
        self.mesh.spawn("run-duel", market, *flags(options), env=LOCAL)

    def duel(self, market, **options):
        return self.run("run-duel", market, *flags(options))

    def resume(self, duel_id, **models):
        return self.run("run-duel", "--resume", duel_id, *flags(models))

    def cancel(self, duel_id):
        return self.run("mesh", "duels", "cancel", duel_id)

    def show(self, duel_id):
        return self.run("mesh", "duels", "show", duel_id)

    def duels(self):
        return self.run("mesh", "duels", "list")["duels"]


class Http:
    def __init__(self, mesh):
        self.mesh = mesh

    def read(self, response):
        if response.is_error:
            assert response.status_code in (400, 404, 503)
            raise Refused(response.json()["error"])
        return {name: value for name, value in response.json().items() if name != "ok"}

    def start(self, market, **options):
        return self.read(self.mesh.post("/api/start-duel", market_id=market, **options))

    def duel(self, market, **options):
        return self.ended(self.start(market, **options))

    def resume(self, duel_id, **models):
        return self.ended(self.read(self.mesh.post("/api/resume-duel", duel_id=duel_id, **models)))

    def cancel(self, duel_id):
        return self.read(self.mesh.post("/api/cancel-duel", duel_id=duel_id))

    def show(self, duel_id):
        return self.read(self.mesh.get(f"/api/duel?duel_id={duel_id}"))

    def duels(self):
        return self.read(self.mesh.get("/api/duels"))["duels"]

    def ended(self, duel):
        eventually(lambda: self.show(duel["duel_id"])["status"] != "running")
        return self.show(duel["duel_id"])


class Mcp:
    def __init__(self, call_tool):
        self.call_tool = call_tool

    def call(self, tool, **arguments):
        result = self.call_tool(tool, arguments)
        if result.is_error:
            raise Refused(result.content[0].text)
        return result.structured_content

    def start(self, market, **options):
        return self.call("run_duel", market=market, options=options, wait=False)

    def duel(self, market, mine=None, **options):
        return self.call("run_duel", market=market, mine=mine, options=options)

    def resume(self, duel_id, **models):
        return self.call("resume_duel", duel_id=duel_id, models=models)

    def cancel(self, duel_id):
        return self.call("cancel_duel", duel_id=duel_id)

    def show(self, duel_id):
        return self.call("get_duel", duel_id=duel_id)

    def duels(self):
        return self.call("get_duels")["duels"]


@contextmanager
def mcp(mesh):
    command = str(Path(sys.executable).with_name("mesh"))
    server = StdioServerParameters(command=command, args=["mcp"], env=mesh.environment(LOCAL))
    with (
        start_blocking_portal() as portal,
        portal.wrap_async_context_manager(Client(server)) as client,
    ):
        yield Mcp(lambda *call: portal.call(client.call_tool, *call))


FRONT_ENDS = {
    "command line": lambda mesh: nullcontext(CommandLine(mesh)),
    "http": lambda mesh: nullcontext(Http(mesh)),
    "mcp": mcp,
}


@pytest.fixture(scope="module")
def mesh(tmp_path_factory):
    with Product(tmp_path_factory.mktemp("front-ends") / "home") as product:
        product.start(env=LOCAL)
        yield product


@pytest.fixture(scope="module", params=FRONT_ENDS)
def front_end(request, mesh):
    with FRONT_ENDS[request.param](mesh) as front_end:
        yield front_end


@pytest.fixture(autouse=True)
def fresh_stand_ins(mesh):
    mesh.reset()


@contextmanager
def holding(mesh, is_held):
    """The model keeps these calls waiting until the block ends."""
    held, released = threading.Event(), threading.Event()

    def script(call):
        if is_held(call):
            held.set()
            released.wait(60)

    mesh.model.script = script
    try:
        yield held
    finally:
        released.set()


def test_a_duel_runs_with_the_options_chosen_and_is_then_listed(front_end, mesh):
    duel = front_end.duel(RAIN_LINK, turns=2, model="local:a", judge_model="local:b", mine=0.3)
    assert duel["models"] == {"bull": "local:a", "bear": "local:a", "judge": "local:b"}
    assert [call.body["model"] for call in mesh.model.calls] == ["a", "a", "b"]
    assert (duel["verdict"]["probability"], duel["mine"], duel["failure_code"]) == (0.72, 0.3, None)
    assert front_end.show(duel["duel_id"])["verdict"] == duel["verdict"]
    assert front_end.duels()[0]["duel_id"] == duel["duel_id"]
    assert front_end.cancel(duel["duel_id"])["status"] == "done"


def test_a_cancelled_duel_resumes_with_another_judge_and_repeats_no_turn(front_end, mesh):
    with holding(mesh, lambda call: call.step in (2, 3)):
        front_end.start(RAIN_LINK)
        eventually(lambda: len(mesh.model.calls) == 4)
        duel_id = front_end.duels()[0]["duel_id"]
        stopped = front_end.cancel(duel_id[:8])
    assert (stopped["status"], stopped["failure_code"]) == ("cancelled", "cancelled")
    eventually(lambda: len(Http(mesh).show(duel_id)["turns"]) == 4)
    duel = front_end.resume(duel_id[:8], judge_model="local:other")
    assert (duel["status"], duel["failure_code"]) == ("done", None)
    assert sorted(map(str, mesh.model.steps())) == ["0", "1", "2", "3", "verdict"]
    assert mesh.model.calls[-1].body["model"] == "other"


def test_a_failed_duel_has_a_code_beside_its_reason(front_end, mesh):
    mesh.model.script = lambda call: call.role == "judge" and refusal(400, "Not today")
    duel = front_end.duel(RAIN_LINK, turns=2)
    assert (duel["status"], "Not today" in duel["error"]) == ("failed", True)
    assert duel["failure_code"] is not None


@pytest.mark.parametrize(
    ("action", "complaint"),
    [
        (lambda it: it.duel(RAIN_LINK, judge_model="anthropic"), "without ANTHROPIC_API_KEY"),
        (lambda it: it.duel(RAIN_LINK, bull_model="baseline"), "cannot share a duel"),
        (lambda it: it.cancel("nope"), "There is no duel"),
        (lambda it: it.resume("nope"), "There is no duel"),
    ],
    ids=["no key", "half a baseline", "cancel unknown", "resume unknown"],
)
def test_a_refusal_says_the_same_and_costs_nothing(front_end, mesh, action, complaint):
    with pytest.raises(Refused, match=complaint):
        action(front_end)
    assert mesh.model.calls == []

"""Each front end behind the same methods. They answer with plain JSON, or raise `Refused`."""

import json
from contextlib import contextmanager, nullcontext

from anyio.from_thread import start_blocking_portal
from pydantic_core import to_jsonable_python

import oddsmesh
from tests.support.mcp_client import mcp_client
from tests.support.product import LOCAL, eventually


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

    def start_job(self, *words):
        """A command stays with its job, so the job is found as anyone else would find it."""
        earlier = Http(self.mesh).jobs()[:1]
        self.mesh.spawn("mesh", *words, env=LOCAL)
        eventually(lambda: Http(self.mesh).jobs()[:1] != earlier)
        return Http(self.mesh).jobs()[0]

    def scan(self, **options):
        return self.start_job("markets", "scan", "--venue=polymarket", "--new", *flags(options))

    def watch(self, market):
        return self.start_job("markets", "watch", market)

    def backtest(self, text, **options):
        (self.mesh.home / "rows.csv").write_text(text)
        return self.start_job("duels", "backtest", "rows.csv", "--yes", *flags(options))

    def rejudge(self, duel_id):
        return self.start_job("duels", "rejudge", duel_id)

    def stop_job(self, job_id):
        return self.run("mesh", "jobs", "stop", job_id)

    def job(self, job_id):
        return self.run("mesh", "jobs", "show", job_id)

    def jobs(self):
        return self.run("mesh", "jobs", "list")["jobs"]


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

    def scan(self, **options):
        return self.read(self.mesh.post("/api/scan", venues=["polymarket"], new=True, **options))

    def watch(self, market):
        return self.read(self.mesh.post("/api/watches", market_id=market))

    def backtest(self, text, **options):
        return self.read(self.mesh.post("/api/backtest", text=text, **options))

    def rejudge(self, duel_id):
        return self.read(self.mesh.post("/api/rejudge", duel_ids=[duel_id]))

    def stop_job(self, job_id):
        return self.read(self.mesh.post("/api/stop-job", job_id=job_id))

    def job(self, job_id):
        return self.read(self.mesh.get(f"/api/job?job_id={job_id}"))

    def jobs(self):
        return self.read(self.mesh.get("/api/jobs"))["jobs"]

    def ended(self, duel):
        eventually(lambda: self.show(duel["duel_id"])["status"] != "running")
        return self.show(duel["duel_id"])


class Python:
    def __init__(self, client):
        self.client = client

    def call(self, method, *arguments, **options):
        try:
            answer = getattr(self.client, method)(*arguments, **options)
        except oddsmesh.DuelFailed as failure:
            answer = failure.duel
        except oddsmesh.Refused as refusal:
            raise Refused(str(refusal)) from None
        return to_jsonable_python(answer)

    def start(self, market, **options):
        return self.call("start_duel", market, **options)

    def duel(self, market, **options):
        return self.call("run_duel", market, **options)

    def resume(self, duel_id, **models):
        return self.call("wait_for_duel", self.call("resume_duel", duel_id, **models)["duel_id"])

    def cancel(self, duel_id):
        return self.call("cancel_duel", duel_id)

    def show(self, duel_id):
        return self.call("duel", duel_id)

    def duels(self):
        return self.call("duels")

    def scan(self, **options):
        return self.call("start_scan", venues=["polymarket"], new=True, **options)

    def watch(self, market):
        return self.call("start_watch", market)

    def backtest(self, text, **options):
        return self.call("start_backtest", text, **options)

    def rejudge(self, duel_id):
        return self.call("start_rejudging", duel_ids=[duel_id])

    def stop_job(self, job_id):
        return self.call("stop_job", job_id)

    def job(self, job_id):
        return self.call("job", job_id)

    def jobs(self):
        return self.call("jobs")


@contextmanager
def python(mesh):
    with oddsmesh.Client(mesh.url) as client:
        yield Python(client)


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

    def scan(self, **options):
        return self.call("start_scan", order={"venues": ["polymarket"], "new": True, **options})

    def watch(self, market):
        return self.call("start_watch", order={"market_id": market})

    def backtest(self, text, **options):
        return self.call("start_backtest", order={"text": text, **options})

    def rejudge(self, duel_id):
        return self.call("start_rejudging", order={"duel_ids": [duel_id]})

    def stop_job(self, job_id):
        return self.call("stop_job", job_id=job_id)

    def job(self, job_id):
        return self.call("get_job", job_id=job_id)

    def jobs(self):
        return self.call("get_jobs")["jobs"]


@contextmanager
def mcp(mesh):
    with (
        start_blocking_portal() as portal,
        portal.wrap_async_context_manager(mcp_client(mesh, LOCAL)) as client,
    ):
        yield Mcp(lambda *call: portal.call(client.call_tool, *call))


FRONT_ENDS = {
    "command line": lambda mesh: nullcontext(CommandLine(mesh)),
    "http": lambda mesh: nullcontext(Http(mesh)),
    "python": python,
    "mcp": mcp,
}

"""Editing `.env.local` under a running mesh."""

from tests.support.product import CLAUDE, eventually
from tests.support.venues import gamma_market
from tests.support.web_search import SEARCH_KEY

REOPENED = ("bookkeeper", "moderator", "researcher", "scheduler", "planner", "comanager", "gateway")


def test_a_running_mesh_has_one_set_of_settings_and_shows_it(product, authority):
    del product.env["MESH_TIMESTAMP_URLS"], product.env["MESH_RESEARCH"]
    product.env |= CLAUDE
    product.gamma.markets = [gamma_market(id=str(id)) for id in range(4)]
    lines = authority.env | {"MESH_SEARCH": "tavily", "TAVILY_API_KEY": SEARCH_KEY}

    def write(**changes):
        lines.update(changes)
        (product.home / ".env.local").write_text("".join(f"{n}={v}\n" for n, v in lines.items()))

    def await_agents(text):
        for name in REOPENED:
            eventually(lambda: "ready" in log_of(name).partition(f"taking up {text}")[2])  # noqa: B023

    def log_of(name):
        return "\n".join(line for line in product.log().splitlines() if f" {name}" in line[:50])

    def setup():
        return product.get("/api/setup").json()

    def doctor():
        return " ".join(each["detail"] for each in product.json("mesh", "doctor")["checks"])

    write()
    product.start(only=None)
    product.post("/api/manager/llm/autodetect").raise_for_status()
    product.json("run-duel", "polymarket:0")
    eventually(lambda: product.sql("SELECT 1 FROM stamps"))
    assert product.engines.requests

    write(MESH_SEARCH="keyless", MESH_TIMESTAMP_URLS="off")
    await_agents("MESH_SEARCH")
    product.reset()
    authority.requests.clear()
    product.gamma.markets = [gamma_market(id=str(id)) for id in range(4)]
    product.json("run-duel", "polymarket:1")
    assert product.news.requests

    write(MESH_RESEARCH="off")
    await_agents("MESH_RESEARCH")
    product.news.requests.clear()
    product.json("run-duel", "polymarket:2", "--depth", "standard")
    assert product.news.requests == []
    # The co-manager still has the model that it was connected to.
    product.model.reset()
    product.post("/api/manager/llm/chat", message="Hello").raise_for_status()
    assert product.model.calls

    write(MESH_DAILY_BUDGET_USD="0")
    await_agents("MESH_DAILY_BUDGET_USD")
    assert setup()["daily_budget_usd"] == 0
    assert (product.engines.requests, authority.requests) == ([], [])

    write(MESH_DAILY_BUDGET_USD="9", TAVILY_API_KEY="another-secret")
    status = product.json("mesh", "status")
    (warning,) = status["settings_warnings"]
    assert "restart is due, for MESH_DAILY_BUDGET_USD, TAVILY_API_KEY:" in warning
    assert status["mesh_daily_budget_usd"] == "0"
    assert not any(agent["restarts"] for agent in status["agents"])
    assert setup()["settings_warnings"] == [warning]
    checked = doctor()
    assert warning in checked
    assert "of $0.00" in checked

    # A bookkeeper that is started again has the mesh's cap, whatever the file has become.
    write(MESH_DAILY_BUDGET="9")
    assert "did you mean" in product.run("mesh", "status").stdout
    readies = log_of("bookkeeper").count("ready")
    product.processes("bookkeeper")[0].kill()
    eventually(lambda: log_of("bookkeeper").count("ready") > readies)
    del lines["MESH_DAILY_BUDGET"]
    write()
    product.model.reset()
    assert "budget" in product.json("run-duel", "example", status=1)["error"]
    assert product.model.calls == []
    published = (product.home / "data/run/supervisor.json").read_text()
    assert SEARCH_KEY not in published + product.log()

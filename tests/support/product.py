"""The installed commands, run as a user runs them, in a home and an environment of their own."""

import itertools
import json
import os
import socket
import sqlite3
import subprocess
import sys
import time
from contextlib import ExitStack, closing, suppress
from pathlib import Path

import httpx2
import psutil

from scripts.runtime.processes import may_idle
from shared.config.home import Home
from shared.config.settings import Settings
from shared.llm.providers import PROVIDERS
from tests.support.data_sources import DataSources
from tests.support.kalshi import Kalshi
from tests.support.manifold import Manifold
from tests.support.model_server import ModelServer
from tests.support.news import News
from tests.support.venues import RPC_TOKEN, Delphi, Gamma
from tests.support.web_search import Engines

MODEL_KEY = "sk-secret-model-key-0123456789"
CLAUDE = {"ANTHROPIC_API_KEY": MODEL_KEY}
LOCAL = {"MESH_MODEL": "local:scripted"}
RESEARCH_IF_ASKED = {"MESH_RESEARCH": "on", "MESH_DEPTH": "quick", "MESH_GDELT_TIMEOUT_S": "1"}
"""For a mesh with some standard duels, which give no position without their research."""


def eventually(condition, timeout_s=60):
    deadline = time.monotonic() + timeout_s
    while not (result := condition()):
        assert time.monotonic() < deadline, "the condition never held"
        time.sleep(0.03)
    return result


_FIRST_PORT = 20_000 + os.getpid() % 61 * 200
_PORTS = itertools.cycle(range(_FIRST_PORT, _FIRST_PORT + 200))


def free_port():
    """From this worker's own block, below the range that the kernel hands out to any socket."""
    for port in itertools.islice(_PORTS, 200):
        with suppress(OSError), socket.create_server(("127.0.0.1", port)):
            return port
    raise AssertionError("no port is free")


def is_setting(name):
    return name.lower() in Settings.model_fields or name.startswith(
        ("MESH_", "COLLIDER_", "OPENAI_", "DEBUG")
    )


def name_of(process):
    """None for a command. A fork is `oddsmesh NAME`, and any other is `python -P -m ...`."""
    match process.info["cmdline"]:
        case ["oddsmesh", name, *_] | [_, "-P", "-m", "scripts.runtime.daemon", name, _]:
            return name
        case [_, "-P", "-m", module, *_]:
            return "template" if module == "mesh.processes.template" else "supervisor"
    return None


class Product:
    """Every outside address leads to a stand-in that this object started."""

    def __init__(self, home, model_delay_s=0.0):
        self.home = Path(home)
        self.model, self.gamma, self.delphi = ModelServer(model_delay_s), Gamma(), Delphi()
        self.kalshi, self.manifold, self.news = Kalshi(), Manifold(), News()
        self.data, self.engines = DataSources(), Engines()
        self._stand_ins = (
            self.model,
            self.gamma,
            self.delphi,
            self.kalshi,
            self.manifold,
            self.news,
            self.data,
            self.engines,
        )
        self.scripts = Path(sys.executable).parent
        self.port = free_port()
        self.url = f"http://127.0.0.1:{self.port}"
        self.env = {name: value for name, value in os.environ.items() if not is_setting(name)}
        self.env |= {
            "MESH_HOME": str(home),
            "PRODUCT_UNDER_TEST": str(home),
            "MESH_PORT": str(self.port),
            "MESH_DETECT_PORTS": f"[{self.model.url.rpartition(':')[2]}]",
            "MESH_RESEARCH": "off",
            "MESH_TIMESTAMP_URLS": "",
            "GDELT_API_URL": f"{self.news.url}/gdelt",
            "MESH_GDELT_TIMEOUT_S": "4",
            "NEWS_RSS_URL": f"{self.news.url}/rss",
            "WIKIPEDIA_API_URL": f"{self.news.url}/w/api.php",
            **self.data.env,
            **self.engines.env,
            "COLUMNS": "200",
            "NO_COLOR": "1",
            "POLYMARKET_GAMMA_URL": self.gamma.url,
            "POLYMARKET_CLOB_URL": self.gamma.url,
            "POLYMARKET_DATA_URL": self.gamma.url,
            "POLYMARKET_XTRACKER_URL": self.gamma.url,
            "KALSHI_API_URL": f"{self.kalshi.url}/trade-api/v2",
            "KALSHI_REQUESTS_PER_S": "50",
            "MANIFOLD_API_URL": f"{self.manifold.url}/v0",
            "DELPHI_API_BASE_URL": f"{self.delphi.url}/api",
            "COLLIDER_RC1_URL": self.data.url,
            "COLLIDER_EVM_RPC_URL": self.data.url,
            "XDG_STATE_HOME": str(self.home.parent / "state"),
            "GENSYN_RPC_URL": f"{self.delphi.url}/rpc/{RPC_TOKEN}",
        }
        self.env.pop("PYTHONDONTWRITEBYTECODE", None)  # It doubles each process's start-up.
        self._stack = ExitStack()
        self._spawned = []

    def __enter__(self):
        self.home.mkdir(parents=True, exist_ok=True)
        for stand_in in self._stand_ins:
            self._stack.enter_context(stand_in)
        self.http = self._stack.enter_context(httpx2.Client(base_url=self.url, timeout=60))
        return self

    def __exit__(self, *_):
        for process in self._spawned:
            process.kill()
            process.wait()
        for process in self.processes() + self.processes("template"):
            with suppress(psutil.NoSuchProcess):
                process.kill()
        self._stack.close()

    def environment(self, env=None):
        env = self.env | (env or {})
        for provider in PROVIDERS.values():
            # A local server's address is itself what switches it on.
            if not provider.is_local or any(provider.id in value for value in _models_in(env)):
                env.setdefault(provider.url_setting, self.model.url)
        return env

    def reset(self):
        for stand_in in self._stand_ins:
            stand_in.reset()

    def run(self, command, *args, env=None, input="", timeout_s=120):
        return subprocess.run(
            [self.scripts / command, *args],
            env=self.environment(env),
            cwd=self.home,
            input=input,
            capture_output=True,
            encoding="utf-8",
            errors="replace",
            timeout=timeout_s,
        )

    def json(self, command, *args, env=None, status=0):
        result = self.run(command, *args, "--json", env=env)
        assert result.returncode == status, result.stderr
        return json.loads(result.stdout)

    def refuses(self, command, *args, env=None):
        """The one line that a command fails with, and its hint if it has one."""
        result = self.run(command, *args, env=env)
        assert (result.returncode, result.stdout) == (1, ""), result
        line, *hints = result.stderr.splitlines()
        assert len(hints) <= 1, result.stderr
        return " ".join([line, *hints])

    def spawn(self, command, *args, env=None):
        path = self.home / f"output-{len(self._spawned)}.txt"
        with path.open("wb") as output:
            process = subprocess.Popen(
                [self.scripts / command, *args],
                env=self.environment(env),
                cwd=self.home,
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=output,
            )
        process.output = lambda: path.read_text("utf-8", "replace")
        self._spawned.append(process)
        return process

    def start(self, *args, env=None, only="duel", timeout_s=60):
        mesh = self.spawn("mesh", "start", *args, *(["--only", only] if only else []), env=env)
        eventually(lambda: "The mesh is up" in mesh.output() or mesh.poll() is not None, timeout_s)
        assert mesh.poll() is None, mesh.output()
        return mesh

    def await_idle(self):
        """Wait until each agent of the running mesh that may go idle has done so."""
        runtime = Home(self.home).runtime
        eventually(
            lambda: all(
                c.state == "idle" for c in runtime.supervisor().children if may_idle(c.name)
            )
        )

    def get(self, path):
        return self.http.get(path)

    def post(self, path, **body):
        return self.http.post(path, json=body)

    def processes(self, name=None):
        """The live processes that the product started for this home; its template only by name."""
        found = []
        for process in psutil.process_iter(["cmdline"]):
            its_name = name_of(process)
            if its_name == name if name else its_name not in (None, "template", "standby"):
                with suppress(psutil.Error):
                    if process.environ().get("PRODUCT_UNDER_TEST") == str(self.home):
                        found.append(process)
        return found

    def sql(self, query, *values):
        with closing(sqlite3.connect(self.home / "data.db", timeout=30)) as db, db:
            return db.execute(query, values).fetchall()

    def log(self):
        return (self.home / "data" / "mesh.log").read_text("utf-8")


def _models_in(env):
    return [value for name, value in env.items() if name.endswith("_MODEL")]

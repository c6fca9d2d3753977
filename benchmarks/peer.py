"""Fifty questions from cold, beside forecasting-tools: `uv run python -m benchmarks.peer`.

Each side calls a loopback Claude that takes a second over every call. Ours is timed from running
`mesh start --only duel` in an empty home, through fifty requests to its gateway, until the last
verdict is stored. The peer is timed from the start of its program until its last forecast. It is
TemplateBot, with five predictions a question, no summary, and no limit on research at once.

The peer is installed once, by uv, in the user's cache folder; `--peer-python` names another
environment. The runs need Linux: they are made in a network namespace that has only loopback.
"""

import argparse
import fcntl
import json
import os
import socket
import struct
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from statistics import median
from typing import NamedTuple

import psutil
from platformdirs import user_cache_path

from benchmarks.duels import ENV, MANY, MODEL_S, through_the_gateway
from benchmarks.footprint import children_cpu_s
from tests.support.product import MODEL_KEY, Product
from tests.support.prompt_cache import tokens_in
from tests.support.server import NOT_FOUND, Reply, StandIn
from tests.support.venues import gamma_market

PEER = "forecasting-tools==0.3.5"
MODEL = "claude-sonnet-4-5"
TARGETS = {"quick": 0.5, "standard": 0.85}
_SIOCSIFFLAGS, _IFF_UP = 0x8914, 1


class Run(NamedTuple):
    seconds: float
    cpu_s: float
    peak_mb: float
    calls: int
    tokens: int


class PeersModel(StandIn):
    """It answers in prose, or in JSON when the peer asks for its prose to be parsed."""

    def answer(self, request):
        if request.path != "/v1/messages":
            return NOT_FOUND
        time.sleep(MODEL_S)
        is_parsing = "prediction_in_decimal" in json.dumps(request.body)
        text = '{"prediction_in_decimal": 0.72}' if is_parsing else "Rain is due. Probability: 72%"
        return Reply(
            {
                "type": "message",
                "model": MODEL,
                "content": [{"type": "text", "text": text}],
                "stop_reason": "end_turn",
                "usage": {"input_tokens": 1000, "output_tokens": 200},
            }
        )


def tokens_sent(body: dict) -> int:
    contents = [body.get("system", ""), *(each["content"] for each in body["messages"])]
    texts = [c if isinstance(c, str) else "".join(b.get("text", "") for b in c) for c in contents]
    return sum(map(tokens_in, texts))


def measured(work: Callable[[], subprocess.Popen], model: StandIn) -> Run:
    """`work` returns, once it is done, the process that did it. Memory is read each second."""
    sizes, done = [0], threading.Event()

    def watch() -> None:
        while not done.wait(1):
            with suppress(psutil.Error):
                family = psutil.Process().children(recursive=True)
                sizes.append(sum(each.memory_full_info().pss for each in family))

    threading.Thread(target=watch, daemon=True).start()
    began, cpu_before = time.perf_counter(), children_cpu_s()
    with work() as process:
        seconds = time.perf_counter() - began
        done.set()
        process.terminate()
    bodies = [each.body for each in model.requests if each.path == "/v1/messages"]
    tokens = sum(map(tokens_sent, bodies))
    return Run(seconds, children_cpu_s() - cpu_before, max(sizes) / 1e6, len(bodies), tokens)


def theirs(python: str) -> Run:
    market = gamma_market()
    with tempfile.TemporaryDirectory() as home, PeersModel() as model:
        env = {
            "HOME": home,
            "ANTHROPIC_API_KEY": MODEL_KEY,
            "ANTHROPIC_API_BASE": model.url,
            "LITELLM_LOCAL_MODEL_COST_MAP": "True",
            "LITELLM_LOCAL_ANTHROPIC_BETA_HEADERS": "True",
            "LITELLM_TELEMETRY": "False",
            "HF_HUB_OFFLINE": "1",
            "DO_NOT_TRACK": "1",
            # Whatever else it asks for ends at the stand-in, which passes nothing on.
            "HTTP_PROXY": model.url,
            "HTTPS_PROXY": model.url,
            "NO_PROXY": "127.0.0.1",
        }
        bot = Path(__file__).with_name("rivals") / "template_bot.py"
        asked = [f"anthropic/{MODEL}", model.url, str(MANY), market["question"]]

        def work() -> subprocess.Popen:
            command = [python, "-I", bot, *asked, market["description"]]
            process = subprocess.Popen(command, env=env, cwd=home, stdout=subprocess.PIPE)
            assert b"finished\n" in process.stdout
            return process

        return measured(work, model)


def ours(depth: str) -> Run:
    with tempfile.TemporaryDirectory() as home, Product(home, MODEL_S) as product:

        def work() -> subprocess.Popen:
            mesh = product.start(env=ENV | {"MESH_MODEL": f"anthropic:{MODEL}"})
            through_the_gateway(product, depth, MANY)
            return mesh

        run = measured(work, product.model)
        assert not product.sql("SELECT 1 FROM notes WHERE status != 'done'")
    return run


def installed_peer() -> str:
    python = user_cache_path("oddsmesh-peer") / "bin" / "python"
    if not python.exists():
        subprocess.check_call(["uv", "venv", "-q", "--python", sys.executable, python.parents[1]])
    install = ["uv", "pip", "install", "-q", "--compile-bytecode", "--python", python, PEER]
    subprocess.check_call(install, cwd=python.parent)
    return str(python)


def compare(python: str, rounds: int) -> None:
    runs: dict[str, list[Run]] = {"peer": [], **{depth: [] for depth in TARGETS}}
    for _ in range(rounds):
        for name, each in runs.items():
            each.append(theirs(python) if name == "peer" else ours(name))
    middles = {name: Run(*map(median, zip(*each, strict=True))) for name, each in runs.items()}
    for name, run in middles.items():
        line = (
            f"{name:<9}{run.seconds:5.1f} s, {run.cpu_s:4.1f} s of CPU, {run.peak_mb:3.0f} MB at "
            f"most, {run.calls:3.0f} calls, {run.tokens:9,.0f} tokens sent"
        )
        if name in TARGETS:
            line += f": {run.seconds / middles['peer'].seconds:.2f}x (target: {TARGETS[name]}x)"
        print(line)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--peer-python")
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--shut-in", action="store_true", help=argparse.SUPPRESS)
    options = parser.parse_args()
    python = options.peer_python or installed_peer()
    if not options.shut_in:
        again = [sys.executable, "-m", "benchmarks.peer", *sys.argv[1:], "--peer-python", python]
        os.execvp("unshare", ["unshare", "--map-root-user", "--net", *again, "--shut-in"])
    with socket.socket() as any_socket:
        fcntl.ioctl(any_socket, _SIOCSIFFLAGS, struct.pack("16sH22x", b"lo", _IFF_UP))
    compare(python, options.rounds)


if __name__ == "__main__":
    main()

"""Opt-in: a duel against a real model.

    llama-server -m model.gguf --host 127.0.0.1 --port 8080 -c 8192 --jinja
    REAL_MODEL_URL=http://127.0.0.1:8080 uv run pytest -n0 -s tests/end_to_end/test_real_model.py

SmolLM2-135M-Instruct is enough. That tests transport, schemas and parsing, not a debate's quality.
"""

import os

import pytest

from tests.support.venues import recording

SERVER = os.environ.get("REAL_MODEL_URL")


@pytest.mark.skipif(not SERVER, reason="set REAL_MODEL_URL to a local model server's address")
@pytest.mark.timeout(900)
def test_a_real_model_completes_a_duel(product):
    product.gamma.markets = [raw := recording("polymarket/gamma-market-open-up-down.json")]
    link = f"https://polymarket.com/market/{raw['slug']}"
    result = product.run("run-duel", link, env={"LOCAL_BASE_URL": SERVER}, timeout_s=850)
    print(result.stdout, result.stderr)
    assert result.returncode == 0
    assert product.sql("SELECT COUNT(*) FROM turns") == [(4,)]
    assert product.sql("SELECT COUNT(*) FROM verdicts") == [(1,)]
    assert product.sql(
        "SELECT COUNT(*) FROM model_calls WHERE status = 'ok' AND output_tokens > 20"
    ) == [(5,)]


@pytest.mark.skipif(not SERVER, reason="set REAL_MODEL_URL to a local model server's address")
@pytest.mark.timeout(900)
def test_a_real_model_takes_a_chat_turn(product):
    product.start(env={"LOCAL_BASE_URL": SERVER})
    body = {"message": "In one sentence: has any duel been run yet?"}
    answer = product.http.post("/api/manager/llm/chat", json=body, timeout=800).json()
    print(answer)
    assert (answer["ok"], answer["assistantMessage"]["ruleBased"]) == (True, False)
    assert product.sql("SELECT agent FROM model_calls WHERE status = 'ok'") == [("comanager",)]

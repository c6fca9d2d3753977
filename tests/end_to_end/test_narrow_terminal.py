"""The reporting commands on a terminal of 80 columns."""

import re

from tests.support.listings import listed
from tests.support.manifold import manifold_market
from tests.support.product import LOCAL
from tests.support.record import Scribe, unrelated_question

NARROW = {"COLUMNS": "80"}
QUESTION = "Will the central bank of Portugal publish its winter forecast early?"
MODEL = "openrouter:meta-llama/llama-3.3-70b-instruct"
LONG_ID = "rain" * 9
GAP = r"[+-]0\.\d{4} ± 0\.\d{4}"


def test_no_id_question_or_figure_is_broken_across_lines(product):
    with Scribe(product.home) as scribe:
        for number in range(40):
            scribe.forecast(f"m{number}", 0.7, model=MODEL, question=unrelated_question(number))
            scribe.resolve(f"m{number}", "Yes" if number % 3 else "No")
    product.manifold.markets = [manifold_market(LONG_ID, question=QUESTION)]
    product.gamma.markets = [market | {"question": QUESTION} for market in listed(6)]
    scan = product.json(
        "mesh", "markets", "scan", "--venue", "polymarket", "--limit", "1", env=LOCAL
    )
    duel_id, question = scan["results"][0]["duel_id"][:8], re.escape(QUESTION)
    ((job_id,),) = product.sql("SELECT job_id FROM jobs")

    whole_on_a_line = {
        ("markets", "search", "bank", "--venue", "manifold"): [f"manifold:{LONG_ID}", question],
        ("duels", "list"): [rf"{duel_id} +\d{{4}}-\d\d-\d\d", question],
        ("jobs", "list"): [f"{job_id[:8]} .* scan +done, 1 of 1"],
        ("jobs", "show", job_id): [job_id, question, f"duel {duel_id}"],
        ("record", "show", "llama", "--all"): [f"judge .* {GAP}", rf"^{MODEL} \(quick\): Unproven"],
    }
    for command, patterns in whole_on_a_line.items():
        shown = product.run("mesh", *command, env=NARROW).stdout
        assert [each for each in patterns if not re.search(each, shown, re.MULTILINE)] == [], shown
        rows = [line for line in shown.splitlines() if "  " in line]
        assert max(map(len, rows)) <= 80, shown

"""The input tokens billed for a standard duel: `uv run python -m benchmarks.tokens`.

The real mesh calls a scripted Claude, and its requests are billed by the provider's caching rules
(tests/support/prompt_cache.py). Searches find twelve pages, and every answer is of a usual length.
What a provider's own search adds to a call is not counted, and caching leaves output as it is.
"""

import json
import tempfile
from collections import Counter

from benchmarks.duels import ENV, through_the_gateway
from tests.support.product import Product
from tests.support.prompt_cache import Bill, bills
from tests.support.web_search import Hit, searched

IN_A_ROW, AT_ONCE = 5, 10
_REPEAT_CHARS = 40


def prose(about: str, sentences: int) -> str:
    return " ".join(
        f"In {about}, station {n} reports that a front is nearing the coast with rain behind it."
        for n in range(sentences)
    )


PAGES = [
    Hit(f"https://site{n}.example/outlook", f"Outlook number {n}", prose(f"outlook {n}", 4))
    for n in range(12)
]


def answer(call):
    if "look_for" in call.dossier:
        return searched(call, PAGES)
    about = f"{call.role} {call.step}"
    if call.role in ("bull", "bear"):
        return call.good_answer(
            reasoning=prose(about, 6), message_to_peer=prose(f"the reply of {about}", 3)
        )
    if call.role != "judge":
        return None
    brief = {name: prose(name, 1) for name in ("decided_by", "missing_facts", "would_change")}
    facts = [prose(f"fact {number}", 1) for number in range(4)]
    return call.good_answer(reasoning=prose(about, 4), key_facts=facts, **brief)


def texts_in(part: object) -> list[str]:
    if isinstance(part, dict | list):
        parts = part.values() if isinstance(part, dict) else part
        return [text for each in parts for text in texts_in(each)]
    return [part] if isinstance(part, str) and len(part) >= _REPEAT_CHARS else []


def repeats(call) -> list[str]:
    whole = json.dumps([call.body["system"], call.dossier], ensure_ascii=False)
    return [text for text in set(texts_in(call.dossier)) if whole.count(text) > 1]


def print_by_role(calls) -> None:
    """Print what each role was sent, to check the estimate of `mesh duels depths` against."""
    sent = Counter[str]()
    for call, bill in zip(calls, bills(calls), strict=True):
        sent["turns" if call.role in ("bull", "bear") else call.role] += bill.sent
    print("  sent to " + ", ".join(f"{role} {tokens:,}" for role, tokens in sent.items()))


def measure(label: str, batches: list[int]) -> None:
    with tempfile.TemporaryDirectory() as home, Product(home, model_delay_s=1.0) as product:
        product.model.script = answer
        product.start(env=ENV)
        for count in batches:
            through_the_gateway(product, "standard", count)
        calls, duels = product.model.calls, sum(batches)
    bill = sum(bills(calls), Bill())
    twice = Counter(call.role for call in calls if repeats(call))
    print(
        f"{label}, each: {len(calls) / duels:.0f} calls, {bill.sent / duels:,.0f} tokens sent, "
        f"{bill.written / duels:,.0f} written, {bill.read / duels:,.0f} read, "
        f"billed as {bill.billed / duels:,.0f}; calls with a text twice: {dict(twice) or 'none'}"
    )
    if duels == 1:
        print_by_role(calls)


def main() -> None:
    measure("one duel", [1])
    measure(f"{IN_A_ROW} duels in a row", [1] * IN_A_ROW)
    measure(f"{AT_ONCE} duels at once", [AT_ONCE])


if __name__ == "__main__":
    main()

"""What Claude would bill for the calls that the scripted model took, by its documented rules.

They are at platform.claude.com/docs/en/build-with-claude/prompt-caching. Its tokenizer is not
public, so a token here is a short word, a group of digits, or a run of marks or of blank space.
"""

import json
import re
from dataclasses import astuple, dataclass

LEAST_TOKENS, MOST_MARKS, LOOKS_BACK, LIFETIME_S = 512, 4, 20, 300
WRITE, READ = 1.25, 0.1
_TOKEN = re.compile(r" ?[^\W\d_]{1,7}|\d{1,3}| ?(?:[^\w\s]|_){1,3}|\s+")


def tokens_in(text):
    return len(_TOKEN.findall(text))


@dataclass(frozen=True)
class Bill:
    plain: int = 0
    written: int = 0
    read: int = 0

    def __add__(self, other):
        return Bill(*map(sum, zip(astuple(self), astuple(other), strict=True)))

    @property
    def sent(self):
        return self.plain + self.written + self.read

    @property
    def billed(self):
        """In tokens at the plain input price."""
        return self.plain + WRITE * self.written + READ * self.read


def _blocks(body):
    fixed = json.dumps([body.get("tools"), body.get("output_config")])
    contents = [fixed, body["system"], *(each["content"] for each in body["messages"])]
    return [
        block
        for content in contents
        for block in ([{"text": content}] if isinstance(content, str) else content)
    ]


def bills(calls, least_tokens=LEAST_TOKENS):
    """One for each call. An entry can be read only once the call that wrote it is answered."""
    entries, found = {}, {}
    for call in sorted(calls, key=lambda call: call.began):
        blocks = _blocks(call.body)
        texts = [block.get("text", "") for block in blocks]
        sizes = [tokens_in(text) for text in texts]
        marks = [end for end, block in enumerate(blocks, 1) if "cache_control" in block]
        assert len(marks) <= MOST_MARKS
        marks = [end for end in marks if sum(sizes[:end]) >= least_tokens]
        keys = [(call.body["model"], *texts[:end]) for end in range(len(texts) + 1)]
        hits = [
            end
            for mark in marks
            for end in range(max(mark - LOOKS_BACK, 0) + 1, mark + 1)
            if any(since <= call.began <= until for since, until in entries.get(keys[end], ()))
        ]
        read, last = max(hits, default=0), max(marks, default=0)
        for end in {*marks, read} - {0}:
            entries.setdefault(keys[end], []).append((call.ended, call.began + LIFETIME_S))
        found[call] = Bill(sum(sizes[last:]), sum(sizes[read:last]), sum(sizes[:read]))
    return [found[call] for call in calls]

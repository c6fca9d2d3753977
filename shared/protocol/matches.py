"""Pairing a contract with one on another venue. The bookkeeper keeps the pairs."""

from typing import Literal

from mesh.message import Message
from shared.llm.usage import Step
from shared.markets.matches import Match
from shared.names import JUDGE, OPERATOR

RulesVerdict = Literal["same", "opposite", "different"]


class SaveMatches(Message):
    senders = frozenset({OPERATOR})
    type: Literal["save_matches"] = "save_matches"
    matches: list[Match]


class CompareRules(Message):
    senders = frozenset({OPERATOR})
    type: Literal["compare_rules"] = "compare_rules"
    step: Step
    model: str
    match: Match


class RulesCompared(Message):
    senders = frozenset({JUDGE})
    type: Literal["rules_compared"] = "rules_compared"
    verdict: RulesVerdict
    differences: list[str]


MESSAGES = (SaveMatches, CompareRules, RulesCompared)

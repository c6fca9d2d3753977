"""Has a model read two contracts' rules, and name the differences. It sees no price."""

import json
from dataclasses import dataclass

from pydantic import BaseModel

from mesh.node import Delivery, Node
from mesh.text import one_line
from shared.config.venues import VENUES
from shared.duel.user_message import in_utc
from shared.llm.models import Models
from shared.llm.prompt import Prompt
from shared.markets.matches import Match
from shared.protocol.matches import CompareRules, RulesCompared, RulesVerdict
from shared.roles.meter import BudgetMeter

COMPARE_PROMPT = "compare-prompt.md"
_MOST_DIFFERENCES, _LONGEST = 5, 400


class Comparison(BaseModel):
    differences: list[str]
    verdict: RulesVerdict


@dataclass(frozen=True)
class RuleComparer:
    prompt: Prompt
    node: Node
    models: Models

    async def compare(self, delivery: Delivery[CompareRules]) -> RulesCompared:
        request = delivery.message
        answer = await self.models.ask(
            request.model,
            self.prompt,
            _document(request.match),
            Comparison,
            BudgetMeter(self.node, request.step),
            delivery.envelope.seconds_left,
        )
        lines = [line for each in answer.differences if (line := one_line(each, _LONGEST))]
        return RulesCompared(verdict=answer.verdict, differences=lines[:_MOST_DIFFERENCES])


def _document(match: Match) -> str:
    contracts = [
        {
            "venue": VENUES[each.venue].title,
            "question": each.question,
            "rules": each.rules or None,
            "outcomes": [outcome.name for outcome in each.outcomes],
            "closes": in_utc(each.closes_at),
        }
        for each in (match.market, match.other)
    ]
    paired = {ours.name: theirs.name for ours, theirs in match.sides}
    return json.dumps({"contracts": contracts, "paired_outcomes": paired}, ensure_ascii=False)

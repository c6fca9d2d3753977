"""Asking the bookkeeper for leave to call a model, and telling it what came of the call."""

from typing import Literal

from mesh.envelope import Token
from mesh.message import Message
from shared.clock import Moment
from shared.llm.usage import CallResult, Step, Usage

BUDGET_SPENT = "budget_spent"
BUDGET_BUSY = "budget_busy"
"""A failure code: calls in flight hold the rest of the budget, and may hand some back."""
SCAN_BUDGET_SPENT = "scan_budget_spent"
AUTOPILOT_BUDGET_SPENT = "autopilot_budget_spent"
NOT_NEEDED = "not_needed"
"""A failure code: the duel has ended, or has moved past the step that asked."""


class Reserve(Message):
    """A request to set aside a call's worst-case cost. The step must be the sender's."""

    senders = "anyone"
    type: Literal["reserve"] = "reserve"
    call_id: Token
    model: str
    step: Step
    worst_case: Usage
    is_hosted: bool = True
    """Whether someone may bill for it. Only the caller knows the address that it will use."""
    ends_by: Moment


class Settle(Message, CallResult):
    senders = "anyone"
    type: Literal["settle"] = "settle"


MESSAGES = (Reserve, Settle)

"""A scripted model that speaks both Anthropic's and OpenAI's wire formats."""

import json
import threading
import time
from dataclasses import dataclass

from tests.support.server import HANG_UP, NOT_FOUND, Reply, StandIn

INPUT_TOKENS, OUTPUT_TOKENS = 1000, 200
ODDS = {"bull": [0.70, 0.64], "bear": [0.30, 0.41]}


@dataclass
class Said:
    text: str
    is_cut_off: bool = False
    reports_usage: bool = True


class Call:
    def __init__(self, request):
        self.request = request
        self.body = request.body
        self.user = self.body["messages"][-1]["content"]
        self.dossier, end = json.JSONDecoder().raw_decode(self.user)
        self.reminder = self.user[end:].strip()
        self.role = self.dossier.get("you_are", "judge")
        self.step = self.dossier.get("round", "verdict")
        self.has_schema = "output_config" in self.body or "response_format" in self.body

    @property
    def key(self):
        headers = self.request.headers
        return headers.get("x-api-key") or headers["authorization"].removeprefix("Bearer ")

    def good_answer(self, **changes):
        if self.role == "comanager":
            answer = {"reply": "All is well.", "summary": "Nothing to do.", "proposals": []}
        elif self.role == "factcheck":
            answer = {"claims": []}
        elif self.role not in ("judge", *ODDS):
            answer = {"note": f"A note from {self.role}."}
        elif self.role == "judge":
            answer = {
                "reasoning": "The bull's base rate survived. The bear never answered it.",
                "winner": "bull",
                "confidence": 0.65,
                "probability": 0.72,
            }
            if self.dossier["mode"] == "head-to-head":
                answer["bear_probability"] = 0.05
        else:
            answer = {
                "reasoning": f"private-{self.role}-{self.step}",
                "message_to_peer": f"public-{self.role}-{self.step}",
                "probability": ODDS[self.role][min(self.step // 2, 1)],
                "confidence": 0.6,
            }
        return json.dumps(answer | changes)


class ModelServer(StandIn):
    """`script(call)` may return a `Reply`, a `Said`, text, `HANG_UP`, or None to behave well."""

    def __init__(self, delay_s=0.0):
        super().__init__()
        self.delay_s = delay_s
        self._lock = threading.Lock()
        self.reset()

    def reset(self):
        self.calls = []
        self.script = lambda call: None
        self.most_at_once = self._at_once = 0

    def steps(self):
        return [call.step for call in self.calls]

    def answer(self, request):
        if request.path.endswith("/models"):
            return Reply({"data": [{"id": "scripted"}]})
        if not request.path.endswith(("/v1/messages", "/chat/completions")):
            return NOT_FOUND
        call = Call(request)
        with self._lock:
            self.calls.append(call)
            self._at_once += 1
            self.most_at_once = max(self.most_at_once, self._at_once)
        try:
            time.sleep(self.delay_s)
            said = self.script(call) or call.good_answer()
        finally:
            with self._lock:
                self._at_once -= 1
        if said is HANG_UP or isinstance(said, Reply):
            return said
        wrap = _as_message if request.path.endswith("/messages") else _as_chat
        return Reply(wrap(call, Said(said) if isinstance(said, str) else said))


def refusal(status, message, **headers):
    headers = {name.replace("_", "-"): value for name, value in headers.items()}
    return Reply({"type": "error", "error": {"type": "error", "message": message}}, status, headers)


def _as_message(call, said):
    usage = {"input_tokens": INPUT_TOKENS, "output_tokens": OUTPUT_TOKENS}
    return {
        "id": "msg_1",
        "type": "message",
        "role": "assistant",
        "model": call.body["model"],
        "content": [{"type": "text", "text": said.text}],
        "stop_reason": "max_tokens" if said.is_cut_off else "end_turn",
        "usage": usage if said.reports_usage else None,
    }


def _as_chat(call, said):
    usage = {"prompt_tokens": INPUT_TOKENS, "completion_tokens": OUTPUT_TOKENS}
    choice = {
        "index": 0,
        "message": {"role": "assistant", "content": said.text},
        "finish_reason": "length" if said.is_cut_off else "stop",
    }
    return {
        "id": "chat_1",
        "object": "chat.completion",
        "created": 0,
        "model": call.body["model"],
        "choices": [choice],
        "usage": usage if said.reports_usage else None,
    }

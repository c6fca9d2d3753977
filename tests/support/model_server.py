"""A scripted model that speaks Anthropic's, OpenAI's and Ollama's wire formats."""

import json
import threading
import time
from dataclasses import dataclass

from shared.llm.answer_schema import for_a_model
from tests.support import web_search
from tests.support.server import HANG_UP, NOT_FOUND, Reply, StandIn

INPUT_TOKENS, OUTPUT_TOKENS = 1000, 200
_LIMITS = ("max_tokens", "max_completion_tokens", "max_output_tokens", "num_predict")
ODDS = {"bull": [0.70, 0.64], "bear": [0.30, 0.41]}
_ALWAYS = {
    "comanager": {"reply": "All is well.", "summary": "Nothing to do.", "proposals": []},
    "factcheck": {"claims": []},
    "answerer": {"answer": "The front decides it.", "search_for": ""},
}


@dataclass
class Said:
    text: str
    is_cut_off: bool = False
    reports_usage: bool = True
    thinking: str | None = None


class Call:
    def __init__(self, request):
        self.request = request
        self.body = request.body
        self.messages = self.body.get("messages") or [
            {"role": "user", "content": self.body["input"]}
        ]
        said = [each for each in self.messages if each["role"] == "user"][-1]["content"]
        self.user = said if isinstance(said, str) else "".join(block["text"] for block in said)
        self.began = self.ended = time.monotonic()
        self.dossier, end = json.JSONDecoder().raw_decode(self.user)
        self.reminder = self.user[end:].strip()
        self.role = self.dossier.get("you_are", "judge")
        self.step = self.dossier.get("round", "review" if self.role == "reviewer" else "verdict")
        self.has_schema = bool(
            {"response_format", "format"} & {*self.body, *self.body.get("output_config", ())}
        )
        limits = self.body | self.body.get("options", {})
        self.output_limit = next(limits[name] for name in _LIMITS if name in limits)

    @property
    def key(self):
        headers = self.request.headers
        return headers.get("x-api-key") or headers["authorization"].removeprefix("Bearer ")

    def _review(self, changes):
        """It stands by the judges."""
        blind, asked = (
            self.dossier["blind_probabilities"],
            self.dossier.get("give_a_probability_for"),
        )
        answer = {"reasoning": "Nothing explains the price."}
        answer["probability"] = blind[self.dossier["bull_backs"]]
        if self.dossier["mode"] == "head-to-head":
            answer["bear_probability"] = blind[self.dossier["bear_backs"]]
        if asked and "probability" not in changes:
            rest = max(1 - sum(blind.values()), 0)
            answer["probabilities"] = {name: blind.get(name, rest) for name in asked}
        return answer

    def good_answer(self, **changes):
        if "look_for" in self.dossier:
            return web_search.searched(self)
        if "links_in_the_rules" in self.dossier:
            answer = web_search.planned(self)
        elif self.role == "researcher":
            answer = web_search.everything_kept(self)
        elif self.role in _ALWAYS:
            answer = dict(_ALWAYS[self.role])
        elif self.role not in ("judge", *ODDS):
            note = {"note": f"A note from {self.role}."}
            answer = self._review(changes) if self.role == "reviewer" else note
        elif self.role == "judge":
            answer = {
                "reasoning": "The bull's base rate survived. The bear never answered it.",
                "decided_by": "Whether the front arrives in time.",
                "key_facts": ["A front is on its way [1]."] * ("evidence" in self.dossier),
                "missing_facts": "",
                "would_change": "If the front stalls, it falls to 20%.",
                "had_facts": True,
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
        answer |= changes
        chances = answer.pop("probabilities", None)
        is_ruling = "probability" in answer and self.role not in ODDS
        if is_ruling and "give_a_probability_for" in self.dossier:
            around = self._around(answer.pop("probability"))
            answer["probabilities"] = [
                {"outcome": name, "probability": p} for name, p in (chances or around).items()
            ]
        return json.dumps(for_a_model(answer))

    def _around(self, probability):
        """For a whole event, with this for the outcome that was debated."""
        names = self.dossier["give_a_probability_for"]
        if self.dossier["market"].get("several_outcomes_can_happen"):
            return dict.fromkeys(names, probability)
        rest = dict.fromkeys(names, (1 - probability) / (len(names) - 1))
        return rest | {self.dossier["bull_backs"]: probability}


class ModelServer(StandIn):
    """`script(call)` may return a `Reply`, a `Said`, text, `HANG_UP`, or None to behave well."""

    def __init__(self, delay_s=0.0):
        super().__init__()
        self.delay_s = delay_s
        self._lock = threading.Lock()
        self.reset()

    def reset(self):
        self.calls = []
        self.listed = ["scripted"]
        self.script = lambda call: None
        self.most_at_once = self._at_once = 0

    def steps(self):
        return [call.step for call in self.calls]

    def answer(self, request):
        wrap = next((_WRAPS[end] for end in _WRAPS if request.path.endswith(end)), None)
        if wrap is None:
            return self._look_up(request.path)
        if not {"messages", "input"} & {*request.body}:
            return refusal(400, "'messages' is required")
        call = Call(request)
        with self._lock:
            self.calls.append(call)
            self._at_once += 1
            self.most_at_once = max(self.most_at_once, self._at_once)
        try:
            time.sleep(self.delay_s)
            said = self.script(call) or call.good_answer()
        finally:
            call.ended = time.monotonic()
            with self._lock:
                self._at_once -= 1
        if said is HANG_UP or isinstance(said, Reply):
            return said
        return Reply(wrap(call, Said(said) if isinstance(said, str) else said))

    def _look_up(self, path):
        if path.endswith("/models"):
            return Reply({"data": [{"id": name} for name in self.listed]})
        if "/v1/models/claude-" in path:
            return Reply({"type": "model"})
        if path == "/api_keys/rate_limits":
            return Reply({"data": {"accessPermitted": True}})
        if path == "/key":
            return Reply({"data": {"limit_remaining": None}})
        return NOT_FOUND


def refusal(status, message, **headers):
    headers = {name.replace("_", "-"): value for name, value in headers.items()}
    return Reply({"type": "error", "error": {"type": "error", "message": message}}, status, headers)


def declined(category):
    """Claude's refusal, which is a 200."""
    details = {"type": "refusal", "category": category, "explanation": category and "Not this."}
    usage = {"input_tokens": INPUT_TOKENS, "output_tokens": 0}
    return Reply({"content": [], "stop_reason": "refusal", "stop_details": details, "usage": usage})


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
        "message": {"role": "assistant", "content": said.text, "reasoning_content": said.thinking},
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


def _as_ollama(call, said):
    usage = {"prompt_eval_count": INPUT_TOKENS, "eval_count": OUTPUT_TOKENS}
    return {
        "model": call.body["model"],
        "message": {"role": "assistant", "content": said.text, "thinking": said.thinking},
        "done": True,
        "done_reason": "length" if said.is_cut_off else "stop",
        **(usage if said.reports_usage else {}),
    }


def _as_response(call, said):
    return web_search.response([web_search.output_text(said.text)])


_WRAPS = {
    "/responses": _as_response,
    "/v1/messages": _as_message,
    "/chat/completions": _as_chat,
    "/api/chat": _as_ollama,
}

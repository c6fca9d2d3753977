"""What is timed, and why the rest is not. A `{name}` is filled in by `Bench`."""

from functools import partial

from benchmarks.year.bench import BACKUP, EXPORT
from benchmarks.year.timing import Call, Command, Method, Page, Route, RouteAfterForecast, Tool
from tests.support.browser import places
from tests.support.manager import EXAMPLE_CANDIDATES, EXAMPLE_OVERLAY, LLM

_QUICK = {"depth": "quick"}
_DUEL = {"market_id": "{rain}", **_QUICK}
_SCAN = {"venues": ["polymarket"], "limit": 1, **_QUICK}
_BACKTEST = {"text": "{backtest_text[2]}", **_QUICK}
_REJUDGING = {"duel_ids": ["rain"]}
_HOLDING = {"market_id": "{rain}", "outcome": "Yes", "shares": 10}
_FORECAST = {"market_id": "{rain}", "probability": 0.62}
_IMPORT = {"text": "{holdings_text[20]}", "name": "mine"}
_AUDIT = {"text": "{log_text[300]}"}
_SUGGESTION = {"kind": "settings_patch", "payload": {"maxMs": 900}, "title": "Less", "why": "So."}
_QUESTION = {"duel_id": "rain", "question": "Why?"}
_REPLAY = {"game_id": "{game}", "frames": [10]}
_POLLED = ("holdings", "duels", "autopilot", "autopilot?progress=false", "record", "league")


def _each(kind: type[Call], job: str, *calls: str | tuple[str, dict]) -> list[Call]:
    return [kind(*([each] if isinstance(each, str) else each), job=job) for each in calls]


def _mesh(job: str, *commands: str) -> list[Call]:
    return _each(Command, job, *(f"mesh {each}" for each in commands))


def _get(*addresses: str) -> list[Call]:
    return _each(Route, "read", *(f"GET /api/{each}" for each in addresses))


def _post(*calls: str | tuple[str, dict]) -> list[Call]:
    pairs = ((each, {}) if isinstance(each, str) else each for each in calls)
    return [Route(f"POST /api/{path}", body, "write") for path, body in pairs]


_llm = partial("{}/{}".format, LLM.removeprefix("/api/"))

_READS = [
    *_mesh(
        "read",
        *("status", "token", "keys", "markets show {rain}", "markets search rain"),
        *("record show", "record show --all", "record show bot", "record show --json"),
        *("league", "digest", "digest --day {day}", "bets", "bets --open"),
        *("duels list", "duels depths", "duels show {copied_duel}"),
        *("holdings", "holdings list", "autopilot status", "jobs list", "jobs show {scan}"),
        *("wallet address --home {wallet_home}", "collider status", "collider log results"),
    ),
    *_get(
        *("setup", "setup/settings", "venues", "alerts"),
        *("mesh", "mesh-status", "markets", "markets/search?q=rain"),
        *("market/{rain}", "start-duel", "depths", "example-duel", "duels", "duel-settings"),
        *(f"{each}?duel_id={{copied_duel}}" for each in ("transcript", "verdict", "duel", "bet")),
        *("bets", "holdings", "jobs", "job?job_id={scan}", "scan", "watches", "autopilot"),
        *("autopilot?progress=false", "record"),
        *("record/forecaster?id=crypto", "record/forecaster?id=bot"),
        *("record/timeline", "record/forecasts?after={last_page}", "league"),
        *("digest", "digest?day={day}", "spend", "spend?days=3"),
        *("manager/state", "manager/settings-audit", "manager/eligibility", "manager/candidates"),
        *("manager/honest-score", "manager/score-range", "manager/reveals", "manager/games"),
        *("manager/overlay", "manager/candidate-set", "manager/appraisal", "manager/llm"),
        *("manager/llm/audit", "manager/replay?gameId={game}", "artifacts/{cid}"),
        *("logs/runs", "logs/throws", "logs/results", "settings", "runtime-settings"),
        *("control/status", "assets-meta", "bank/balances", "bank/flows"),
        *(
            f"{each}?gameId={{game}}"
            for each in ("manager/games", "manager/reveals", "logs/throws")
        ),
        *("chain/game?gameId={game}", "chain/sim-input?gameId={game}"),
    ),
    *(RouteAfterForecast(f"GET /api/{each}") for each in _POLLED),
    Route("POST /api/manager/replay-svg", _REPLAY),
    Command("mesh record audit {log_file[300]}", job="read"),
    Route("POST /api/record/audit", _AUDIT),
    Method("audit", _AUDIT),
    *_each(
        Method,
        "read",
        *("markets", ("search", {"words": "rain"}), ("market", {"market_id": "{rain}"})),
        *("depths", "duels", "watches", "autopilot", "jobs", "scoreboard", "league", "digest"),
        *("bets", "holdings"),
        *((each, {"duel_id": "{copied_duel}"}) for each in ("duel", "wait_for_duel")),
        *((each, {"job_id": "{scan}"}) for each in ("job", "wait_for_job")),
    ),
    *_each(
        Tool,
        "read",
        *("get_state", "get_honest_score", "get_audit", "get_duel", "get_duels", "get_depths"),
        *("get_jobs", "get_scan", "get_autopilot", "get_scoreboard", "get_league", "get_digest"),
        *("get_holdings", "get_bets", ("get_job", {"job_id": "{scan}"})),
        *(("search_markets", {"words": "rain"}), ("get_market", {"market": "{rain}"})),
        ("draw_replay", _REPLAY),
    ),
    *_each(Page, "read", *places("{copied_duel}", "{game}").values()),
    *_each(Page, "read", "collider", "record/forecaster/{formula}"),
]

_WHOLE = [
    Method("record", job="whole"),
    *_mesh(
        "whole",
        *("doctor", f"record export {EXPORT}", "record verify {export}", f"backup {BACKUP}"),
        "restore {backup} --home {folder}",
    ),
]

_WRITES = [
    Command("run-duel {rain}", job="write"),
    *_mesh(
        "write",
        *("ping", "new-agent fine-print --home {folder}", "keys new judge --home {folder}"),
        "markets match {rain}",
        *("markets resolve {judged_question} no", "forecast {rain} 62%"),
        "markets scan --venue polymarket --limit 1 --depth quick",
        "markets watch {watched} --remove",
        *(
            "duels cancel {running_duel}",
            "duels rejudge rain",
            "duels ask rain Why?",
            "jobs stop {running_job}",
        ),
        "duels backtest {backtest_file[2]} --yes --depth quick",
        *("holdings add {rain} Yes 10", "holdings import {holdings_file[20]} --name mine"),
        *("holdings follow {account}", "holdings remove {held}", "autopilot off", "autopilot on"),
        *("wallet create --home {folder}", "wallet import {private_key} --home {folder}"),
        *("collider resume", "collider pause", "collider window calibrate --throws 20"),
        *("collider target clear", "collider overlay {overlay}"),
        *("collider candidates {candidates}", "collider simulate {board}"),
    ),
    *_post(
        *(("start-duel", _DUEL), ("cancel-duel", {"duel_id": "{running_duel}"})),
        *(("resume-duel", {"duel_id": "{cancelled_duel}"}), ("duel-settings", {"auto_bet": True})),
        *(("forecasts", _FORECAST), ("ask-duel", _QUESTION)),
        *(("holdings", _HOLDING), ("holdings/import", _IMPORT), "holdings/refresh"),
        *(("matches", {"market_id": "{rain}"}), "alerts/test"),
        *(("holdings/follow", {"account": "{account}"}), ("stop-job", {"job_id": "{running_job}"})),
        *(("scan", _SCAN), ("backtest", _BACKTEST), ("rejudge", _REJUDGING), ("watches", _DUEL)),
        *(("settings", {"maxCandidates": 61}), ("control/action", {"action": "stop"})),
        ("settings/onboarding", {"onboarding": {"welcomeDismissedAt": "2027-01-01T00:00:00Z"}}),
        *(("manager/target-game", {"clear": True}), "bank/request-tokens"),
        *(("manager/overlay", EXAMPLE_OVERLAY), ("manager/candidate-set", EXAMPLE_CANDIDATES)),
        (_llm("chat"), {"message": "How is it going?"}),
        (_llm("guide"), {"actionId": "{proposal}", "message": "Fewer."}),
        (_llm("propose"), _SUGGESTION),
        *((_llm(each), {"actionId": "{proposal}"}) for each in ("apply", "reject")),
        *((_llm(each), {"actionId": "{applied_proposal}"}) for each in ("revert", "hide")),
        *map(_llm, ("config", "autodetect", "clear-chat", "reset")),
    ),
    *_each(
        Route,
        "write",
        *("DELETE /api/holdings?market_id={held}", "DELETE /api/watches?market_id={watched}"),
        *("DELETE /api/manager/overlay", "DELETE /api/manager/candidate-set"),
        *("DELETE /api/autopilot", "POST /api/autopilot"),
    ),
    *_each(
        Method,
        "write",
        *(("run_duel", _DUEL), ("start_duel", _DUEL), ("start_watch", _DUEL)),
        ("cancel_duel", {"duel_id": "{running_duel}"}),
        *(("resume_duel", {"duel_id": "{cancelled_duel}"}), ("ask_duel", _QUESTION)),
        *(("start_scan", _SCAN), ("start_backtest", _BACKTEST), ("start_rejudging", _REJUDGING)),
        *(("unwatch", {"market_id": "{watched}"}), ("stop_job", {"job_id": "{running_job}"})),
        *("stop_autopilot", "start_autopilot", "refresh_holdings", ("hold", _HOLDING)),
        *(("import_holdings", _IMPORT), ("follow_account", {"account": "{account}"})),
        ("match", {"market_id": "{rain}"}),
        *(("remove_holdings", {"market_id": "{held}"}), ("forecast", _FORECAST)),
    ),
    *_each(
        Tool,
        "write",
        ("run_duel", {"market": "{rain}", "options": _QUICK}),
        ("cancel_duel", {"duel_id": "{running_duel}"}),
        *(("resume_duel", {"duel_id": "{cancelled_duel}"}), ("ask_duel", _QUESTION)),
        *(("start_scan", {"order": _SCAN}), ("start_backtest", {"order": _BACKTEST})),
        *(("start_rejudging", {"order": _REJUDGING}), ("start_watch", {"order": _DUEL})),
        ("stop_job", {"job_id": "{running_job}"}),
        *(("propose", _SUGGESTION), ("forecast", {"market": "{rain}", "probability": 0.62})),
        ("propose_autopilot", {"why": "To see.", "order": {"category": "weather"}}),
    ),
]

CALLS = [*_READS, *_WHOLE, *_WRITES]

_SIZED = {
    "run-duel {market_file[N]} --depth quick": 1900,
    "run-duel {event[N]} --depth quick": 20,
    "run-duel 'Will {words[N]}?' --depth quick": 95,
    "run-duel {rain} --note {words[N]} --depth quick": 790,
    "run-duel {rain} --turns N --depth quick": 4,
    "mesh markets show {event[N]}": 20,
    "mesh holdings import {holdings_file[N]} --name mine": 20,
    "mesh duels backtest {backtest_file[N]} --yes --depth quick": 5,
}
TENFOLD = [
    [Command(text.replace("N", str(size)), job="write") for size in (usual, 10 * usual)]
    for text, usual in _SIZED.items()
]
"""Each with an input of the usual size, and with one ten times that."""

_SERVES = "it runs until it is stopped; `benchmarks.footprint` times a start"
_STOPPED = "it needs the mesh to be stopped, and reads no history"
_SEARCHES = "it searches for as long as it is told to, and reads no home; see `benchmarks.collider`"
_CHAINS = "it waits on two outside chains, and reads no history"
_PLUMBING = "every other method of the client is timed through it"
EXCUSED = {
    **{f"command mesh {each}": _SERVES for each in ("start", "agent", "bridge", "mcp")},
    **{f"command mesh keys {e}": _STOPPED for e in ("add", "rotate", "revoke", "start-over")},
    **{f"command mesh collider {each}": _SEARCHES for each in ("plan", "match")},
    **{f"client {each}": _PLUMBING for each in ("get", "post", "delete", "close")},
    **{f"command mesh wallet {each}": _CHAINS for each in ("balance", "fund", "withdraw")},
    "command mesh stop": "it would end the mesh that the other calls need",
    "command mesh repair": "it acts only on a damaged file",
    "command mesh trust": "it writes to the user's own list of folders, outside the home",
}

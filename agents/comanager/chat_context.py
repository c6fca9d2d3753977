"""What the co-manager knows at a chat turn. It holds no key and no chain address."""

import re
from contextlib import suppress
from typing import Any

from mesh.errors import MeshError
from shared.collider.patch import LOCKED
from shared.config.settings import Settings
from shared.services.duels.report import complete_id, report_on
from shared.services.manager_view import ManagerState
from shared.services.overview import overview
from shared.store import duels
from shared.store.database import Database

Json = dict[str, Any]
_NEWEST_DUELS = 3


def collider_desk(state: ManagerState) -> Json:
    shown = state.as_json()
    seen, honest = shown["latestEligibility"] or {}, shown["honestPerformance"]
    candidates = (shown["latestCandidates"] or {}).get("candidates", [])[:3]
    return {
        "planner": {k: shown["planner"][k] for k in ("running", "practice", "problem", "session")},
        "balances": [each for each in shown["planner"]["balances"] if each["amount"] != "0"],
        "tokenState": state.onboarding and state.onboarding.token_state,
        "profile": shown["profile"],
        "settings": state.runtime
        and {k: v for k, v in shown["runtime"].items() if k not in (*LOCKED, "onboarding")},
        "audit": state.audit and state.audit.counts,
        **{k: shown[k] for k in ("control", "eligibilityCode", "overlay", "managerCandidateSet")},
        "reasons": seen.get("globalReasons"),
        "notes": seen.get("notes"),
        "games": [
            {key: game[key] for key in ("gameId", "eligible", "reasons", "throws", "stakeUsd")}
            for game in seen.get("perGame", [])[:5]
        ],
        "topCandidates": [
            {key: each[key] for key in ("candidateHash", "candidate", "worthwhile")}
            | {key: each[key]["final"] for key in ("baseScore", "adjustedScore")}
            | {"holeType": each["basePrediction"]["holeType"]}
            | {"simulatedPnlUsd": each["basePrediction"]["pnlUsd"]}
            for each in candidates
        ],
        "honestScore": honest
        and {"counts": honest["counts"], **honest["baseline"]["headline"]}
        | {"calibration": honest["baseline"]["calibration"]["status"]},
    }


async def duel_desk(database: Database, settings: Settings, asked: str) -> Json:
    """Return the duels named in `asked`, the newest duels and the scoreboard."""
    ids = []
    for word in re.findall(r"\b[0-9a-f][0-9a-f-]{7,35}\b", asked)[:_NEWEST_DUELS]:
        with suppress(MeshError):
            ids.append(await complete_id(database, word))
    async with database.reading() as tx:
        ids += await duels.newest_ids(tx, _NEWEST_DUELS)
    reports = [await report_on(database, id) for id in dict.fromkeys(ids)]
    record = (await overview(database, settings)).model_dump(mode="json")
    shown = {"duel_id", "status", "error", "market_id", "baseline", "result"}
    shown |= {"verdict", "assessment", "advice"}
    return {
        "duels": [
            {"question": each.market.question, **each.model_dump(mode="json", include=shown)}
            for each in reports
        ],
        "scoreboard": {
            "sentence": record["duels"]["sentence"],
            "forecasters": {
                each["name"]: {"scores": each["scores"], "trust": each["trust"]}
                for each in record["duels"]["by_model"].values()
            },
            "forecasts": record["forecasts"],
            "books": record["books"],
        },
    }

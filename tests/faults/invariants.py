"""What must hold after any storm. Each check returns the things that break it."""

import json
import sqlite3
from collections import Counter
from contextlib import closing

from mesh.processes.pipes import IDLE_STATUS
from shared.collider.chain import GameStatus
from shared.collider.units import read_id, to_e8
from tests.faults.world import PILOTED, USD_PER_MILLION, USER
from tests.support.model_server import INPUT_TOKENS, OUTPUT_TOKENS

IS_PILOTED = f"json_extract(market, '$.category') = '{PILOTED}'"


def rows(world, file, query):
    with closing(sqlite3.connect(world.product.home / file, timeout=60)) as db:
        return db.execute(query).fetchall()


def numbers(world, role):
    return Counter(n for (n,) in rows(world, f"{role}.db", "SELECT n FROM numbers"))


def messages_took_effect_once(world):
    effects = numbers(world, "receiver")
    return [n for n in numbers(world, "sender") | effects if effects[n] != 1]


def duels_have_a_verdict_or_a_stated_failure(world):
    """Only a job cancels any, as it ends."""
    found = world.product.sql(
        "SELECT duel_id, iif(status = 'cancelled' AND (scan_id NOTNULL"
        " OR duel_id IN (SELECT duel_id FROM autopilot_picks)), 'failed', status),"
        " failure_code IS NOT NULL,"
        " (SELECT COUNT(*) FROM turns AS t WHERE t.duel_id = d.duel_id),"
        " (SELECT COUNT(*) FROM verdicts AS v WHERE v.duel_id = d.duel_id),"
        " (SELECT COUNT(*) FROM forecasts WHERE id = duel_id),"
        " (SELECT COUNT(*) FROM bets AS b WHERE b.duel_id = d.duel_id) FROM duels AS d"
    )
    lost = set(world.accepted_duels) - {row[0] for row in found}
    return [*lost] + [
        row
        for row in found
        if row[1:] != ("done", 0, 4, 1, 1, 1) and (*row[1:3], *row[4:]) != ("failed", 1, 0, 0, 0)
    ]


def scans_ended_with_their_work_done_and_within_budget(world):
    found = world.product.sql(
        "SELECT job_id, ended_at IS NOT NULL,"
        " done <= (SELECT COUNT(*) FROM duels WHERE scan_id = job_id AND status = 'done'),"
        " (SELECT budget_tokens >= TOTAL(charged_tokens) FILTER (WHERE cost_micro_usd ISNULL)"
        " AND budget_micro_usd >= TOTAL(cost_micro_usd) FROM model_calls JOIN duels"
        " USING (duel_id) WHERE scan_id = job_id) FROM jobs LEFT JOIN scans ON scan_id = job_id"
        " WHERE kind = 'scan'"
    )
    lost = set(world.accepted_jobs) - {row[0] for row in found}
    return [*lost] + [row for row in found if not all(row)]


def the_autopilot_debated_each_event_once(world):
    """Each of its duels is one of its picks, and a pick that it counts has a forecast.

    An agent that was away, or a clock that jumped, is no reason to give up on paid turns. That
    a held market has closed meanwhile is one.
    """
    debated = world.product.sql(
        "SELECT market_id FROM duels LEFT JOIN autopilot_picks USING (duel_id)"
        f" WHERE {IS_PILOTED} GROUP BY market_id HAVING COUNT(*) > 1 OR COUNT(event) = 0"
    )
    return debated + world.product.sql(
        "SELECT duel_id FROM autopilot_picks WHERE status = 'done' EXCEPT SELECT id FROM forecasts"
        " UNION SELECT job_id FROM jobs WHERE kind = 'autopilot' AND status != 'stopped'"
        " UNION SELECT duel_id FROM autopilot_picks AS pick JOIN duels USING (duel_id)"
        f" WHERE pick.status = 'dropped' AND attempt = 1 AND {IS_PILOTED}"
        " AND failure_code IN ('no_answer', 'try_again', 'expired', 'full')"
    )


def outside_forecasts_were_recorded_once(world):
    """Each that was answered is the entry that its answer named. The last may be unanswered."""
    found = world.product.sql(
        "SELECT json_extract(CAST(substr(sealed, 97) AS TEXT), '$.payload.submission.note'), seq"
        " FROM forecasts JOIN record USING (seq) WHERE forecaster = 'bot (outside)'"
    )
    answered = world.accepted_forecasts
    others = [note for note, seq in found if answered.get(note) != seq]
    return [*(answered.items() - set(found)), *(others if others != [str(len(answered))] else [])]


def no_search_was_made_twice(world):
    """One is made again only by a new researcher or attempt, and only if no result is stored."""
    query = "SELECT json_extract(market, '$.question'), COUNT(*) FROM duels GROUP BY 1"
    duels, made = Counter(dict(world.product.sql(query))), Counter(world.searches)
    return [each for each in made if not each.was_needed or made[each] > duels[each.question]]


_NEEDS_A_STAMP = "FROM forecasts WHERE mode = 'live' AND market_id != 'example'"


def unstamped(world):
    return world.product.sql(
        f"SELECT seq {_NEEDS_A_STAMP} AND seq > "
        "(SELECT COALESCE(MAX(seq), 0) FROM stamps WHERE is_trusted)"
    )


def each_forecast_was_stamped_once(world):
    """OpenSSL accepts each stamp for its entry, and each dates a forecast that no other had."""
    stamps = world.product.sql(
        f"SELECT seq, reply, hash, EXISTS (SELECT 1 {_NEEDS_A_STAMP} AND seq <= stamps.seq"
        " AND seq > (SELECT COALESCE(MAX(seq), 0) FROM stamps AS last WHERE last.seq < stamps.seq))"
        " FROM stamps LEFT JOIN record USING (seq)"
    )
    return unstamped(world) + [
        seq
        for seq, reply, head, was_needed in stamps
        if not (was_needed and head and world.authority.openssl_accepts(reply, head))
    ]


def notices_were_made_once_and_delivered(world):
    """One is sent again only until the store has its delivery. One that failed may still wait.

    One that the day had no room for is never due, and never tried.
    """
    owed = world.product.sql(
        "SELECT id FROM alerts WHERE rowid <= ? AND (due_at ISNULL) != (tries = 0)",
        world.notices_by_the_calm,
    )
    doubled = world.product.sql(
        "SELECT event, market_id FROM alerts WHERE event NOT IN ('paused', 'more', 'closing')"
        " GROUP BY event, market_id,"
        " json_extract(body, '$.duel_id'), json_extract(body, '$.action'),"
        " json_extract(body, '$.digest.day') HAVING COUNT(*) > 1"
    )
    lost = [id for (id,) in owed if id not in world.webhook.received]
    return lost + doubled + world.webhook.needless


def _games(world):
    return [json.loads(game) for (game,) in rows(world, "data/arena.db", "SELECT game FROM games")]


def stakes_were_made_and_counted_once(world):
    made = Counter(
        (read_id(throw["data_commit"]), int(throw["amount"]))
        for game in _games(world)
        for throw in game["throws"]
        if read_id(throw["user"]) == USER
    )
    counted = Counter(
        (commit, int(amount))
        for commit, amount in world.product.sql(
            "SELECT data_commit, amount FROM collider_throws WHERE fate = 'placed'"
        )
    )
    return [*(made - counted), *(counted - made)]


def balances_add_up(world):
    """The arena holds all that it minted, and the planner's books match its reports."""
    games, left, profits = _games(world), Counter(), {}
    for table, sign in (("minted", 1), ("balances", -1)):
        for asset, amount in rows(world, "data/arena.db", f"SELECT asset, amount FROM {table}"):
            left[asset] += sign * int(amount)
    for game in games:
        if game["status"] != GameStatus.SETTLED:
            for throw in game["throws"]:
                left[read_id(throw["asset"])] -= int(throw["amount"])
        if (report := game["report"]) and USER in (users := [*map(read_id, report["user_order"])]):
            profits[game["game_id"]] = to_e8(report["pnl_usd"][users.index(USER)])
    booked = world.product.sql("SELECT game_id, pnl_e8 FROM collider_games")
    return [each for each in left.items() if each[1]] + [*(set(booked) ^ profits.items())]


def the_budget_held(world):
    """Against what the model server itself served, whether or not its reply arrived."""
    served = sum(call.body["model"] == "priced" for call in world.product.model.calls)
    billed = served * (INPUT_TOKENS + OUTPUT_TOKENS) * USD_PER_MILLION
    days = world.product.sql(
        "SELECT TOTAL(cost_micro_usd) FROM model_calls GROUP BY substr(reserved_at, 1, 10)"
    )
    booked = sum(spent for (spent,) in days)
    over = [spent for (spent,) in days if spent > world.budget_usd * 10**6]
    return over + [f"{billed} was billed, and {booked} booked"] * (billed > booked)


def the_record_verifies(world):
    for step in ("export", "verify"):
        result = world.product.run("mesh", "record", step, "record.jsonl", timeout_s=600)
        if result.returncode:
            return [result.stderr]
    return world.product.sql(
        "SELECT data_commit FROM collider_throws WHERE fate = 'placed'"
        " EXCEPT SELECT subject FROM record WHERE type = 'reveal'"
    )


def agents_went_idle_and_were_woken(world):
    """Every agent of a duel did, and no idle exit was taken for a crash."""
    never = {"bull", "bear", "judge", "researcher", "quant", "calendar"} - world.wakings().keys()
    crash = f"exited with status {IDLE_STATUS}"
    return [*never] + [line for line in world.log().splitlines() if crash in line]


CHECKS = (
    agents_went_idle_and_were_woken,
    messages_took_effect_once,
    duels_have_a_verdict_or_a_stated_failure,
    scans_ended_with_their_work_done_and_within_budget,
    the_autopilot_debated_each_event_once,
    outside_forecasts_were_recorded_once,
    no_search_was_made_twice,
    each_forecast_was_stamped_once,
    notices_were_made_once_and_delivered,
    stakes_were_made_and_counted_once,
    balances_add_up,
    the_budget_held,
    the_record_verifies,
)


def broken(world):
    return {check.__name__: found[:10] for check in CHECKS if (found := check(world))}

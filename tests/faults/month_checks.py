"""What must hold after the autopilot's month. Each check returns what it found wrong."""

from collections import Counter
from datetime import timedelta

from tests.faults import wallet
from tests.faults.exchange import NOISY, SKILLED

UNREAD = """SELECT 1 FROM forecast_results
    WHERE result IS NULL AND julianday(?) - julianday(ends_at) > 0.2"""
_REPEATS = """SELECT forecaster, question FROM autopilot_picks AS pick WHERE is_mine AND EXISTS (
    SELECT 1 FROM autopilot_picks WHERE (event, forecaster) = (pick.event, pick.forecaster)
    AND julianday(pick.picked_at) - julianday(picked_at) >= 1)"""
WORSE = "worse_than_the_price"
BOT = "both-venues"
_MOST_GROWTH = 1.1


def no_event_is_paid_for_twice(month):
    """By the model's own count. Only the event under way when all was killed may repeat a call.

    One of the trader's own is debated again on a later day, once its forecast is outdated.
    """
    again = Counter(
        (model, month.exchange.fact_in(question).name)
        for model, question in month.product.sql(_REPEATS)
    )
    duels = Counter(
        (model, month.exchange.fact_in(question).name)
        for model, question in month.product.sql(
            "SELECT json_extract(models, '$.judge'), json_extract(market, '$.question') FROM duels"
        )
    )
    repeats = [
        (model, fact, step)
        for (model, fact, step), count in month.answered.items()
        if count > 1 + (fact in month.cut_off) + again[model, fact]
    ]
    return [each for each, count in duels.items() if count > 1 + again[each]] + repeats


def every_duel_bought_a_new_event(month):
    done = dict(
        month.product.sql(
            "SELECT forecaster, COUNT(DISTINCT event) FROM autopilot_picks"
            " WHERE status = 'done' GROUP BY 1"
        )
    )
    counts = {each["forecaster"]: each["forecast"] for each in month.status()["forecasters"]}
    both = ((name, counts[name], done.get(name)) for name in (SKILLED, NOISY))
    return [(name, events, picks) for name, events, picks in both if events != picks]


def it_fell_for_no_trap(month):
    facts = [
        (question, month.exchange.fact_in(question), days)
        for question, days in month.product.sql(
            "SELECT question, julianday(ends_at) - julianday(picked_at) FROM autopilot_picks"
            " WHERE NOT is_mine"
        )
    ]
    return [
        question
        for question, fact, days in facts
        if "Up or Down" in question
        or fact.liquidity < 1000
        or fact.subject == "Sports"
        or days > 14
        or not 0.1 <= fact.price <= 0.9
    ]


def no_game_is_counted_twice(month):
    """The bot forecast each held game on both venues. The autopilot paid for each on one."""
    scoreboard = month.product.get("/api/record").raise_for_status().json()["duels"]
    bot = scoreboard["by_model"][f"{BOT} (outside)"]["trust"]
    events = bot["counted"] + bot["waiting"] + bot["open"]
    picked = month.product.sql("SELECT question FROM autopilot_picks WHERE forecaster = ?", SKILLED)
    facts = (month.exchange.fact_in(question).name for (question,) in picked)
    paid = Counter(name for name in facts if name in month.held_games)
    is_right = events == len(month.held_games) and set(paid.values()) == {1}
    return [] if is_right else [events, month.held_games, paid]


def no_day_passes_its_budget(month):
    days = month.product.sql(
        "SELECT date(reserved_at), SUM(cost_micro_usd) FROM model_calls GROUP BY 1"
    )
    return [each for each in days if each[1] > 2 * month.budget_usd * 10**6]


def each_day_has_one_digest(month):
    days = [each["at"][:10] for each in month.notices("digest")]
    wanted = [f"{month.began + timedelta(day):%Y-%m-%d}" for day in range(len(month.days))]
    return [] if sorted(days) == wanted else [days]


def each_outage_is_reported_once_and_mends(month):
    """A refused key pauses both models, which share one message."""
    outages = (each for each in month.notices("paused") if each.get("code") != WORSE)
    parts = (each["message"].split()[4].rstrip(",") for each in outages)
    told = Counter("key" if part in (SKILLED, NOISY) else part for part in parts)
    wanted = Counter({name: month.faults[name] for name in ("polymarket", "kalshi", "key")})
    return [told, wanted] * (told != wanted)


def the_formula_forecast_each_bitcoin_market_once(month):
    counts = month.product.sql(
        "SELECT COUNT(*) FROM forecasts WHERE forecaster = 'crypto (formula)' GROUP BY market_id"
    )
    return [counts] * (counts != [(1,)] * len(month.days))


def the_record_verifies(month):
    for step in ("export", "verify"):
        result = month.product.run("mesh", "record", step, "record.jsonl", env=month.env)
        if result.returncode:
            return [result.stdout + result.stderr]
    return []


def nothing_hit_a_bug(month):
    return [line for line in month.product.log().splitlines() if "hit a bug" in line]


def a_hundred_events_count_within_14_days(month):
    counted = month.days[13]["forecasters"][SKILLED]["counted"]
    return [counted] * (counted < 100)


def skill_is_proven(month):
    skilled = month.days[-1]["forecasters"][SKILLED]
    return [skilled["advice"]] * (skilled["outlook"] != "proven")


def noise_alone_is_paused_once_and_then_costs_nothing(month):
    told = [each["forecaster"] for each in month.notices("paused") if each.get("code") == WORSE]
    paused = [each["part"] for each in month.status()["pauses"] if each["code"] == WORSE]
    later = month.product.sql(
        "SELECT duel_id FROM autopilot_picks JOIN autopilot_pauses ON part = forecaster"
        " WHERE code = ? AND picked_at > since",
        WORSE,
    )
    return [told, paused, later] * ((told, paused, later) != ([NOISY], [NOISY], []))


def memory_is_flat(month):
    """The last week against the second, since each week has the same restarts."""
    second, last = (
        max(day["pss_mb"] for day in week) for week in (month.days[7:14], month.days[-7:])
    )
    return [second, last] * (last > second * _MOST_GROWTH)


ALWAYS = (
    no_event_is_paid_for_twice,
    every_duel_bought_a_new_event,
    it_fell_for_no_trap,
    no_game_is_counted_twice,
    no_day_passes_its_budget,
    each_day_has_one_digest,
    each_outage_is_reported_once_and_mends,
    the_formula_forecast_each_bitcoin_market_once,
    the_record_verifies,
    nothing_hit_a_bug,
    wallet.each_real_move_has_one_alert_within_a_poll_and_noise_has_none,
    wallet.each_large_move_is_followed_up_after_one_search,
)
OVER_A_MONTH = (
    a_hundred_events_count_within_14_days,
    skill_is_proven,
    noise_alone_is_paused_once_and_then_costs_nothing,
    memory_is_flat,
)


def broken(month, *checks):
    return {check.__name__: found for check in checks if (found := check(month))}

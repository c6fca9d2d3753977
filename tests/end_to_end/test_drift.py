"""What the doctor and the digest say when a venue or a source changes."""

from datetime import timedelta

from shared.clock import now
from tests.support.rule_texts import list_temperatures, routine_readings
from tests.support.server import Reply
from tests.support.venues import gamma_market

SCAN = ("mesh", "markets", "scan", "--venue", "polymarket")


def test_the_doctor_gives_each_share_and_the_digest_tells_of_a_jump(product):
    def doctor(status=0):
        env = {"MESH_RESEARCH": "on", "MESH_GDELT_TIMEOUT_S": "30"}
        checks = product.json("mesh", "doctor", "--online", env=env, status=status)["checks"]
        return {e["detail"]: e["level"] for e in checks}

    list_temperatures(product.gamma, routine_readings(), range(60, 66))
    found = doctor()
    assert found["Polymarket: 0 of 6 markets (0%) could not be read."] == "ok"
    assert found["Polymarket: the temperature formula declines 0 of 6 markets (0%)."] == "ok"
    for source in (
        "Binance",
        "Deribit",
        "NOAA",
        "US National",
        "MET",
        "GDELT",
        "Wikipedia",
        "The news",
    ):
        (said,) = (each for each in found if each.startswith(source) and "record" in each)
        assert (": 0 of " in said, found[said]) == (True, "ok")

    reworded = routine_readings().replace("reported at", "seen at")
    list_temperatures(product.gamma, reworded, range(60, 66))
    product.gamma.markets += [gamma_market(id=str(n), outcomes=7) for n in range(14)]
    undated = b"<rss><item><title>Rain</title></item></rss>"
    product.news.broken["/rss"] = lambda: Reply(undated)
    product.data.broken["binance"] = Reply({"candles": []})
    amiss = [f"{level} {said}" for said, level in doctor(status=1).items() if level != "ok"]
    for expected in (
        "fail Polymarket: 14 of 20 markets (70%) could not be read. ",
        "note Polymarket: the temperature formula declines 6 of 6 markets (100%). The rules are",
        "note Binance gave no sample: Binance sent nothing that can be read.",
        "note The news feed: 1 of 1 record (100%) could not be read.",
    ):
        assert any(each.startswith(expected) for each in amiss), amiss

    yesterday = (now() - timedelta(days=1)).date()
    product.sql(
        f"INSERT INTO drift VALUES ('{yesterday}', 'polymarket', 'temperature', 9, 0, NULL)"
    )
    product.run(*SCAN, "--category", "none")
    unread, declined = product.json("mesh", "digest")["attention"]
    assert unread.startswith("70% of Polymarket's markets could not be read, against 0% usually.")
    assert declined.startswith("The temperature formula declined 100% of its markets on Polymarket")

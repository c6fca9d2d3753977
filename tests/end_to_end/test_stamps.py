"""Duels through the real processes, with `openssl ts` as the authority."""

from tests.support.product import LOCAL, eventually
from tests.support.server import Reply
from tests.support.venues import RAIN_LINK


def test_a_duel_is_stamped_whatever_the_authority_does_at_first(product, authority):
    product.env |= LOCAL | authority.env
    product.json("run-duel", RAIN_LINK)
    ((reply, head),) = product.sql("SELECT reply, hash FROM stamps JOIN record USING (seq)")
    assert authority.openssl_accepts(reply, head)

    authority.is_answering.clear()
    assert product.json("run-duel", RAIN_LINK)["status"] == "done"
    assert "1 of 2 live forecasts have one" in product.run("mesh", "record", "show", "--all").stdout

    authority.is_answering.set()
    authority.upcoming.append(Reply(b"", 503))
    product.start()
    eventually(lambda: product.get("/api/record").json()["stamps"]["stamped"] == 2)
    assert "entry 2 has no stamp yet" in product.log()
    checks = product.run("mesh", "doctor", "--online").stdout
    assert "2 of 2 live forecasts have one" in checks
    assert "gives a stamp that verifies" in checks

    product.run("mesh", "record", "export", "--html", "record.html")
    verify = ("mesh", "record", "verify", "record.html", "--expect-head", head)
    assert "from an unknown root: the stamp of entry 1, 2." in product.run(*verify).stdout
    said = product.run(*verify, "--root", authority.root).stdout
    assert "2 of 2 live forecasts are shown to predate their market's end." in said
    assert "The head expected is that of entry 1 of 2." in said

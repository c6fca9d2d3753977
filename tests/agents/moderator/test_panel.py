"""Which specialists the moderator finds."""

from types import SimpleNamespace

import pytest

from agents.moderator.panel import SpecialistPanel
from mesh.frames import Hello
from mesh.roster import Roster, enrol
from shared.config.home import Home
from shared.specialists.declaration import Declaration

WEATHER = Declaration(title="Weather")


@pytest.mark.parametrize(("is_alive", "status"), [(True, "due"), (False, "skipped")])
async def test_a_bridge_that_has_yet_to_rejoin_is_waited_for_only_if_it_is_alive(
    tmp_path, is_alive, status
):
    home = Home(tmp_path)
    hello = Hello(address="weather", pid=1, abilities=[WEATHER.ability])
    reports = iter([{}, {"weather": hello}])

    async def report():
        return SimpleNamespace(connected=next(reports))

    enrol(home.keys, ["weather"])
    node = SimpleNamespace(roster=Roster.load(home.keys), report=report)
    panel = SpecialistPanel(SimpleNamespace(node=node, home=home))
    with home.runtime.lock("weather" if is_alive else "another"):
        assert (await panel.asked_again(WEATHER.note("weather"))).status == status

import pytest

from shared.config.settings import Settings
from shared.formulas import feeds
from shared.formulas.catalogue import run_formula
from tests.support.data_sources import DataSources


@pytest.fixture
def sources(monkeypatch):
    """`sources.run_formula(brief)` runs a formula with the brief's own time as the present."""
    with DataSources() as sources:
        settings = Settings(**{name.lower(): url for name, url in sources.env.items()})

        async def at_its_time(brief, is_replay=False):
            monkeypatch.setattr(feeds, "_kept", {})
            if not is_replay:
                sources.clock = lambda: brief.as_of
                monkeypatch.setattr(feeds, "now", sources.clock)
            return await run_formula(brief, settings, brief.as_of if is_replay else None)

        sources.run_formula, sources.settings = at_its_time, settings
        yield sources

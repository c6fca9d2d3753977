import pytest

from tests.faults import month_checks
from tests.faults.exchange import SKILLED
from tests.faults.month import lived

pytestmark = pytest.mark.timeout(500)


def test_three_days_of_the_autopilot_with_restarts_and_outages(tmp_path):
    with lived(tmp_path / "home", days=3, markets=500, budget_usd=2, holdings=10) as month:
        assert set(month.faults) == {"scheduler", "polymarket", "key", "everything"}
        assert month.days[-1]["forecasters"][SKILLED]["forecast"] >= 10
        assert len(month.wallet.moves) >= 5
        assert month_checks.broken(month, *month_checks.ALWAYS) == {}

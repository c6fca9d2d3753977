"""Auditing a log of forecasts that was kept elsewhere."""

from shared.record.log_audit.report import LogAudit
from shared.services.log_audit.order import AuditOrder
from web.api import Routes
from web.services import Services

routes = Routes()
PATH = "/api/record/audit"
MAX_BODY_BYTES = 20_000_000
_LOOK_UP_S = 40
"""Short enough to answer before the Python client gives up."""


@routes.post(PATH, changes_nothing=True)
async def audit(services: Services, body: AuditOrder) -> LogAudit:
    """Score a log of forecasts.

    The body may be 20 MB. It touches no record.
    """
    return await body.audit(services.settings, services.venues, _LOOK_UP_S)

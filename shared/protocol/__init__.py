"""Every message that crosses the mesh, and who may send it."""

from mesh.message import Catalogue
from shared.protocol import (
    budget,
    collider,
    duel,
    holdings,
    jobs,
    manager,
    matches,
    ping,
    questions,
    record,
    specialist,
)

CATALOGUE = Catalogue(
    *ping.MESSAGES,
    *budget.MESSAGES,
    *duel.MESSAGES,
    *questions.MESSAGES,
    *collider.MESSAGES,
    *record.MESSAGES,
    *manager.MESSAGES,
    *specialist.MESSAGES,
    *jobs.MESSAGES,
    *holdings.MESSAGES,
    *matches.MESSAGES,
)

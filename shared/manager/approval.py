"""Checking that a change was approved by the operator, whoever passed the approval on."""

from dataclasses import dataclass

from mesh.envelope import Envelope, unseal
from mesh.errors import MeshError, Refused
from mesh.roster import Roster
from shared.protocol import CATALOGUE
from shared.protocol.manager import EXPIRED, Approval, CarryOut


@dataclass(frozen=True)
class Approved:
    order: Approval
    envelope: Envelope

    def require_fresh(self) -> None:
        """Raise if the approval has expired. Check only a change that has not yet begun."""
        if self.envelope.seconds_left <= 0:
            raise MeshError("The approval expired before it was carried out.", EXPIRED)


def approved(request: CarryOut, roster: Roster) -> Approved:
    envelope = unseal(request.approval, roster)
    order = CATALOGUE.read(envelope)
    if not isinstance(order, Approval):
        raise Refused(f"A {envelope.type} is not an approval.", "unauthorised")
    return Approved(order, envelope)

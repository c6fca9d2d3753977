"""The file that holds a deposit or a withdrawal from before it is signed until it has ended.

Each keeps the nonce that it is signed with. A chain takes one action for each nonce, so signing it
again with that nonce can never do it twice.
"""

from pathlib import Path

from pydantic import ValidationError

from mesh.errors import MeshError
from mesh.files import replace_file
from shared.collider.rc1.withdrawals import Withdrawal
from shared.collider.throws import Wire
from shared.collider.units import Id, Units


class OpenDeposit(Wire):
    asset: Id
    amount: Units
    nonce: int
    total: Units
    """All that the wallet will ever have deposited of this asset, once this is done."""


class OpenWithdrawal(Withdrawal):
    request_id: Id
    nonce: int
    valid_until_height: int = 0
    """The last height at which any intent that was signed for it can be taken."""


class Unfinished(Wire):
    deposit: OpenDeposit | None = None
    withdrawal: OpenWithdrawal | None = None


class Journal:
    def __init__(self, path: Path) -> None:
        self._path = path

    def read(self) -> Unfinished:
        if not self._path.exists():
            return Unfinished()
        try:
            return Unfinished.model_validate_json(self._path.read_bytes())
        except ValidationError:
            raise MeshError(
                f"{self._path} is damaged. Wait a few minutes for anything that is on its way, "
                "delete that file, and check `mesh wallet balance`."
            ) from None

    def save(self, **changes: OpenDeposit | OpenWithdrawal | None) -> None:
        replace_file(self._path, self.read().model_copy(update=changes).model_dump_json().encode())

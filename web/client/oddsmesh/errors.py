from .models import DuelReport


class OddsmeshError(Exception):
    pass


class Unreachable(OddsmeshError):
    """The gateway gave no answer."""


class Refused(OddsmeshError):
    """The gateway answered with an error. `code` names its kind, where it has one."""

    def __init__(self, reason: str, status: int, code: str | None = None) -> None:
        super().__init__(reason)
        self.status = status
        self.code = code


class IncompleteListing(UserWarning):
    """A list of markets lacks some of a venue's, since it failed or answered only in part."""


class DuelFailed(OddsmeshError):
    """A duel ended with no verdict. `duel` has its stored turns and its `failure_code`."""

    def __init__(self, duel: DuelReport) -> None:
        super().__init__(f"Duel {duel.duel_id} has no verdict. {duel.error}")
        self.duel = duel

"""A client of an Oddsmesh gateway. Start one with `mesh start`."""

from . import models
from .client import Client
from .errors import DuelFailed, OddsmeshError, Refused, Unreachable

__all__ = ["Client", "DuelFailed", "OddsmeshError", "Refused", "Unreachable", "models"]

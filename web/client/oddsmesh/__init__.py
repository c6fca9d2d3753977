"""A client of an Oddsmesh gateway. Start one with `mesh start`."""

from . import models
from .client import Client
from .errors import DuelFailed, IncompleteListing, OddsmeshError, Refused, Unreachable

__all__ = [
    "Client",
    "DuelFailed",
    "IncompleteListing",
    "OddsmeshError",
    "Refused",
    "Unreachable",
    "models",
]

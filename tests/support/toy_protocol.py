from typing import Literal

from mesh.message import Catalogue, Message


class Note(Message):
    senders = "anyone"
    type: Literal["note"] = "note"
    text: str


class Decree(Message):
    senders = frozenset({"ann"})
    type: Literal["decree"] = "decree"


CATALOGUE = Catalogue(Note, Decree)

from contextlib import closing

from mesh.envelope import Envelope
from mesh.mailbox import DEAD_LETTERS_KEPT_MS, Mailbox


def letter(id):
    names = {"sender": "ann", "recipient": "bob", "type": "note"}
    return Envelope(id=id, **names, sent_ms=0, expires_ms=100, payload={})


def test_an_id_is_kept_until_it_expires_and_a_dead_letter_for_thirty_days(tmp_path):
    with closing(Mailbox(tmp_path / "mail.db")) as mailbox:
        for id in ("handled", "ignored"):
            mailbox.put(letter(id), b"secret")
        mailbox.finish("bob", 1)
        mailbox.expire(99)
        assert not mailbox.put(letter("handled"), b"")
        mailbox.expire(99 + DEAD_LETTERS_KEPT_MS)
        assert mailbox.dead_letter_count() == 1
        mailbox.expire(100 + DEAD_LETTERS_KEPT_MS)
        assert mailbox.dead_letter_count() == 0
        assert mailbox.put(letter("handled"), b"")

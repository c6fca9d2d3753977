import pytest

from agents.judge.transcript import verified_turns
from mesh.envelope import Envelope, seal
from mesh.errors import MeshError, Refused
from mesh.identity import Identity
from mesh.roster import Roster
from shared.clock import now
from shared.duel.model_answers import Argument
from shared.duel.terms import Brief, Choice, frame, role_of
from shared.llm.usage import Step
from shared.markets.offline import example_market
from shared.protocol import CATALOGUE
from shared.protocol.duel import DuelTranscript, Turn

KEYS = {name: Identity(name) for name in ("bull", "bear", "moderator")}
ROSTER = Roster({name: identity.public_key for name, identity in KEYS.items()})


def envelope(sender, type, payload):
    return Envelope(
        id="1", sender=sender, recipient="x", type=type, sent_ms=0, expires_ms=1, payload=payload
    )


def sealed_turn(round, signer=None, duel_id="d"):
    turn = Turn(
        duel_id=duel_id,
        market_id="example",
        round=round,
        role=role_of(round),
        argument=Argument(reasoning="strong", message_to_peer="m", probability=0.4, confidence=1),
        model="baseline",
        prompt_sha256=None,
        produced_at=now(),
    )
    signer = signer or turn.role
    return seal(envelope(signer, "turn", turn.model_dump(mode="json")), KEYS[signer])


def transcript(*sealed_turns):
    market = example_market()
    return DuelTranscript(
        step=Step(duel_id="d", attempt=1, name="verdict"),
        model="baseline",
        market_id="example",
        brief=Brief.of(market, frame(market, Choice()), now()),
        turns=2,
        sealed_turns=list(sealed_turns),
    )


def test_signed_turns_are_read():
    turns = verified_turns(transcript(sealed_turn(0), sealed_turn(1)), ROSTER)
    assert [turn.role for turn in turns] == ["bull", "bear"]


@pytest.mark.parametrize(
    ("bears_turn", "complaint"),
    [
        ([sealed_turn(1).replace(b"strong", b"feeble")], "signature check"),
        ([sealed_turn(1, signer="moderator")], "moderator may not send turn"),
        ([sealed_turn(1, signer="bull")], "not the bear's turn"),
        ([sealed_turn(1, duel_id="another")], "not the bear's turn"),
        ([sealed_turn(3)], "not the bear's turn"),
        ([], "1 of 2 turns"),
    ],
    ids=["altered", "written by the moderator", "by the bull", "borrowed", "moved", "dropped"],
)
def test_nobody_can_put_words_in_the_bears_mouth(bears_turn, complaint):
    with pytest.raises(MeshError, match=complaint):
        verified_turns(transcript(sealed_turn(0), *bears_turn), ROSTER)


@pytest.mark.parametrize(
    ("sender", "type"),
    [
        ("bull", "duel_verdict"),
        ("moderator", "duel_verdict"),
        ("bull", "duel_transcript"),
        ("judge", "start_duel"),
        ("operator", "turn"),
        ("operator", "note_request"),
    ],
)
def test_nobody_sends_another_roles_messages(sender, type):
    with pytest.raises(Refused, match="may not send"):
        CATALOGUE.authorise(envelope(sender, type, {}))

"""Checks that each turn of a transcript was signed by its debater."""

from mesh.envelope import unseal
from mesh.errors import MeshError, Refused
from mesh.roster import Roster
from shared.duel.terms import role_of
from shared.protocol import CATALOGUE
from shared.protocol.duel import DuelTranscript, Turn


def verified_turns(transcript: DuelTranscript, roster: Roster) -> list[Turn]:
    duel_id = transcript.step.duel_id
    if not transcript.step.is_duel:
        if transcript.example_turns:
            return transcript.example_turns
        duel_id = transcript.of_duel or duel_id
    if len(transcript.sealed_turns) != transcript.turns:
        raise MeshError(
            f"The transcript holds {len(transcript.sealed_turns)} of {transcript.turns} turns."
        )
    turns = []
    for round, sealed in enumerate(transcript.sealed_turns):
        try:
            envelope = unseal(sealed, roster, is_stored=True)
            turn = CATALOGUE.read(envelope)
        except Refused as refusal:
            raise MeshError(f"Round {round} failed its signature check. {refusal}") from None
        if not (
            isinstance(turn, Turn)
            and envelope.signer == turn.role == role_of(round)
            and (turn.duel_id, turn.market_id) == (duel_id, transcript.market_id)
            and turn.round == round
        ):
            raise MeshError(f"Round {round} is not the {role_of(round)}'s turn in this duel.")
        turns.append(turn)
    return turns

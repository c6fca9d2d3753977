"""Every probability that a duel gave, each with its author's signature."""

from dataclasses import dataclass
from datetime import datetime

from mesh.envelope import unseal
from mesh.node import Node
from shared.duel.lineup import JUDGE_ROLES
from shared.duel.terms import REVIEW_STEP, VERDICT_STEPS, Asked, Brief
from shared.names import JUDGE
from shared.protocol.duel import DuelReview, DuelVerdict
from shared.protocol.record import MINE, POOL, REVIEW, Estimate, Probability
from shared.store import duels
from shared.store.database import Transaction
from shared.store.duels import Duel


@dataclass(frozen=True)
class SignedProbabilities:
    probabilities: list[Probability]
    final: str
    made_at: datetime
    first_verdict: DuelVerdict


async def signed_probabilities_of(tx: Transaction, duel: Duel, node: Node) -> SignedProbabilities:
    """Collect a duel's probabilities from what was signed, since the assessment rounds them."""
    outcome, sealed = duel.framing.bull_outcome, await duels.sealed_steps(tx, duel.duel_id)
    stated: list[Probability] = []

    def state(name: str, chances: dict[str, float], signed: bytes) -> None:
        stated.append(Probability(name=name, chances=chances, signed=signed))

    def attest(name: str, chances: dict[str, float], at: datetime, prompt: str | None) -> None:
        estimate = Estimate(
            duel_id=duel.duel_id,
            market_id=duel.market_id,
            asked=Asked.of(Brief.of(duel.market, duel.framing, duel.as_of), is_rejudging=False),
            chances=chances,
            prompt_sha256=prompt,
            produced_at=at,
        )
        state(name, chances, node.attest(estimate))

    verdicts = []
    for seat, step in zip(JUDGE_ROLES, VERDICT_STEPS, strict=True):
        if step in sealed:
            verdicts.append(
                DuelVerdict(**unseal(sealed[step], node.roster, is_stored=True).payload)
            )
            state(seat, verdicts[-1].ruling.chances(outcome), sealed[step])
    final, made_at = JUDGE, max(each.produced_at for each in verdicts)
    if len(verdicts) > 1 and (pooled := duel.deliberation.blind):
        chances = {name: pooled.probabilities[name] for name in stated[0].chances}
        attest(final := POOL, chances, made_at, verdicts[0].prompt_sha256)
    if REVIEW_STEP in sealed:
        review = DuelReview(**unseal(sealed[REVIEW_STEP], node.roster, is_stored=True).payload)
        final, made_at = REVIEW, review.produced_at
        state(REVIEW, review.chances, sealed[REVIEW_STEP])
    # In a head-to-head, the bear's opening is about another outcome.
    for turn in (await duels.turns_of(tx, duel.duel_id))[: 2 - duel.framing.is_head_to_head]:
        state(f"{turn.role}_opening", {outcome: turn.probability}, sealed[str(turn.round)])
    if duel.mine is not None:
        # The moderator signs for the trader, who gave it with the order.
        attest(MINE, {outcome: duel.mine}, duel.started_at, None)
    return SignedProbabilities(stated, final, made_at, verdicts[0])

"""What to expect of a throw on a map where any later throw rewrites the game."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from functools import cached_property

from shared.collider.game_close import Attempt, Stage
from shared.collider.map_knowledge import MapKnowledge
from shared.collider.throws import Controls

_HALF_LIFE = timedelta(days=1)
"""How fast past attempts lose weight.

A planner that passes learns nothing new, so what made it pass has to fade.
"""
_EVEN_ODDS_WEIGHT = 2
_SIMULATION_WEIGHT = 30
"""How many real throws count for as much as all that was simulated."""
_MATCHES_TO_TRUST = 3


@dataclass(frozen=True)
class ThrowEstimate:
    known: MapKnowledge
    stage: Stage
    at: datetime
    attempts: Sequence[Attempt] = ()
    """The planner's throws on this map, newest first."""

    @cached_property
    def doubts_mass(self) -> bool:
        """Whether the chain lately gave a throw an unpredicted mass.

        A chain may weigh throws less in extra time, so the final stage is judged apart.
        """
        weighed = [
            each.has_predicted_mass
            for each in self.attempts
            if each.has_predicted_mass is not None
            and (each.stage == "final") == (self.stage == "final")
            and self.at - each.ts < _HALF_LIFE
        ]
        return not all(weighed[:_MATCHES_TO_TRUST])

    @cached_property
    def last_chance(self) -> float:
        if self.stage == "early":
            return 0.0
        alike = [a for a in self.attempts if a.stage == self.stage and a.was_last is not None]
        last = sum(self._weight(each) for each in alike if each.was_last)
        return (last + _EVEN_ODDS_WEIGHT / 2) / (sum(map(self._weight, alike)) + _EVEN_ODDS_WEIGHT)

    @property
    def exact_chance(self) -> float:
        """The chance that the game is played out just as it is simulated."""
        return 0.0 if self.doubts_mass else self.last_chance

    def own_holes(self, controls: Controls) -> dict[int, float]:
        """Return the chance of each hole for this throw, if the game is rewritten."""
        rewritten = (a for a in self.attempts if False in (a.was_last, a.has_predicted_mass))
        return self._blend(self.known.holes_from(controls), ((a.hole, a) for a in rewritten))

    def last_holes(self) -> dict[int, float]:
        """Return the chance of each hole for the rival who ends up last, who may have searched."""
        return self._blend(self.known.holes, ((each.last_hole, each) for each in self.attempts))

    def describe(self) -> str:
        if self.stage == "early":
            return "Any later throw rewrites this game, so only the odds of each launch count."
        if self.doubts_mass:
            return (
                "The chain lately gave a throw another mass than was predicted, "
                "so only the odds of each launch count."
            )
        return f"The chance of ending up last is put at {self.last_chance:.0%}."

    def _weight(self, attempt: Attempt) -> float:
        return float(0.5 ** max((self.at - attempt.ts) / _HALF_LIFE, 0))

    def _blend(
        self, simulated: Mapping[int, int], seen: Iterable[tuple[int | None, Attempt]]
    ) -> dict[int, float]:
        scale = _SIMULATION_WEIGHT / sum(simulated.values())
        weights = Counter({hole: count * scale for hole, count in simulated.items()})
        for hole, attempt in seen:
            if hole in self.known.holes:
                weights.update({hole: self._weight(attempt)})
        total = sum(weights.values())
        return {hole: weight / total for hole, weight in weights.items()}

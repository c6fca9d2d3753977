"""The forecasters of a league, as they are written and as they will run."""

import re
from collections.abc import Sequence
from typing import get_args

from pydantic import ValidationError

from mesh.errors import BAD_REQUEST, MeshError, explain
from mesh.runtime_folder import SupervisorState
from mesh.text import one_line
from shared.config.settings import DuelDepth, Settings
from shared.duel.forecaster import Forecaster
from shared.duel.lineup import BASELINE_LINEUP, JUDGE_ROLES, Lineup
from shared.duel.options import DuelOptions, DuelSetup, ModelChoice
from shared.services.duels.costs import effective_setup, likely_cost

MOST_FORECASTERS = 8
_FIELDS = {role: f"{role}_model" for role in Lineup.model_fields}


def forecaster_from(written: str) -> DuelOptions:
    """Parse a model, a depth and any `role=model`, in any order, such as `openai,deep`."""
    options, shown = {}, one_line(written, 80)
    for word in re.findall(r"[^\s,]+", written):
        role, is_role, model = word.partition("=")
        if word.lower() in get_args(DuelDepth):
            name, value = "depth", word.lower()
        elif is_role and ":" not in role:
            name, value = _FIELDS.get(role.lower().replace("-", "_"), ""), model
        else:
            name, value = "model", word
        if not name:
            raise MeshError(f'In "{shown}", a role is one of {", ".join(_FIELDS)}.', BAD_REQUEST)
        if name in options:
            raise MeshError(
                f'"{shown}" names its {name.replace("_", " ")} twice. A depth is quick, standard '
                "or deep, and each forecaster is named apart.",
                BAD_REQUEST,
                hint="Give --forecaster once for each.",
            )
        options[name] = value
    if not options:
        raise MeshError("A forecaster is a model, a depth or both: openai,deep.", BAD_REQUEST)
    try:
        return DuelOptions.model_validate(options)
    except ValidationError as error:
        raise MeshError(f'"{shown}" is invalid ({explain(error)}).', BAD_REQUEST) from None


def league_setups(
    forecasters: Sequence[DuelOptions],
    common: DuelOptions,
    settings: Settings,
    mesh: SupervisorState | None,
) -> list[DuelSetup]:
    """Return each forecaster's set-up.

    The cheapest first, for it lends its research: no trust is earned on a dearer model's.
    """
    setups: dict[str, DuelSetup] = {}
    for each in forecasters:
        setup = effective_setup(_over(common, each).settled(settings), settings, mesh)
        name = Forecaster.of(setup.lineup, setup.depth or settings.depth).id
        if setup.lineup == BASELINE_LINEUP:
            raise MeshError("Each forecaster of a league needs a model; name one.", BAD_REQUEST)
        if name in setups:
            raise MeshError(
                f"Two forecasters are both {name}; they must differ in depth or models.",
                BAD_REQUEST,
            )
        setups[name] = setup

    def likely(setup: DuelSetup) -> tuple[object, ...]:
        cost = likely_cost(setup, settings)
        return cost.cost_usd or 0, cost.tokens

    return sorted(setups.values(), key=likely)


def _over(common: DuelOptions, own: DuelOptions) -> DuelOptions:
    kept = set(DuelOptions.model_fields)
    if own.model:
        kept -= set(ModelChoice.model_fields)
    elif own.depth not in (None, "deep"):
        kept -= {_FIELDS[role] for role in JUDGE_ROLES[1:]}
    return DuelOptions(**common.model_dump(include=kept) | own.model_dump(exclude_none=True))

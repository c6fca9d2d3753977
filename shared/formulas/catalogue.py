"""The formulas, and what the one that fits a market adds to its duel."""

from datetime import datetime

from mesh.errors import MeshError
from shared.config.settings import Settings
from shared.duel.terms import Brief
from shared.formulas.caveats import CAVEATS
from shared.formulas.crypto.formula import CRYPTO
from shared.formulas.feeds import Feeds
from shared.formulas.formula import Formula, FormulaEvidence, FormulaResult
from shared.formulas.temperature.formula import TEMPERATURE
from shared.specialists.findings import Findings, FormulaForecast, Item

FORMULAS = (CRYPTO, TEMPERATURE)
_MOST_LISTED = 14


def allowed_formulas(settings: Settings) -> list[Formula]:
    return [each for each in FORMULAS if each.name in settings.mesh_formulas]


def formula_for(question: str, settings: Settings) -> Formula | None:
    return next((each for each in allowed_formulas(settings) if each.concerns(question)), None)


async def run_formula(brief: Brief, settings: Settings, replayed_at: datetime | None) -> Findings:
    """Run the formula that fits the market, if any. It is given no price, so it can copy none."""
    formula, gathered = formula_for(brief.question, settings), FormulaEvidence()
    if formula is None:
        return Findings()
    try:
        async with Feeds.open(settings, replayed_at) as feeds:
            answer = await formula.answer(brief, feeds, gathered)
    except MeshError as error:
        return Findings(
            for_models=f"The {formula.name} formula gives no number. {error}",
            figures=gathered.missing,
            evidence=gathered.evidence,
            forecast=FormulaForecast(formula=formula.name, declined=str(error)),
        )
    caveat = CAVEATS.get(formula.name)
    limits = " ".join(filter(None, ["It knows no news.", caveat]))
    result = Item(
        title=f"What the {formula.name} formula gives",
        text=f"{_likeliest(answer, brief)}. {answer.reading} {limits}",
        source="Computed from the data above, with no model",
        published_at=answer.data_at,
    )
    return Findings(
        figures=gathered.missing,
        evidence=[*gathered.evidence, result],
        forecast=FormulaForecast(formula=formula.name, caveat=caveat, **vars(answer)),
    )


def _likeliest(answer: FormulaResult, brief: Brief) -> str:
    """Describe the debated outcomes and those most in doubt, in the market's order."""
    found, debated = answer.probabilities, (brief.framing.bull_outcome, brief.framing.bear_outcome)
    ranked = sorted(found, key=lambda name: (name not in debated, abs(found[name] - 0.5)))
    listed = ranked[:_MOST_LISTED]
    return "; ".join(f"{name}: {found[name]:.1%}" for name in found if name in listed)

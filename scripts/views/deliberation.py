"""The verdict card's rows on how its probability was reached, and on what has changed."""

from scripts.views.numbers import percent
from shared.duel.advice import VerdictAnswer
from shared.duel.assessment import Assessment
from shared.duel.deliberation import Opinion
from shared.services.duels.report import DuelReport


def path_rows(report: DuelReport, answer: VerdictAnswer, reasoning: str) -> dict[str, str]:
    final = f"{answer.side.outcome} {percent(answer.side.probability)}"
    reached = report.deliberation
    if reached.blind is None or report.baseline:
        return {"Judge": f"{final}. {reasoning}"}

    def chances(opinion: Opinion) -> str:
        chance = answer.chance_in(opinion.probabilities, report.framing.bull_outcome)
        return f"{answer.side.outcome} {percent(chance)}"

    rows = {"Judge": f"{chances(reached.blind)}. {reasoning}"}
    if len(reached.judges) > 1:
        seats = "".join(f"\n{chances(each)} by {each.model}" for each in reached.judges)
        rows = {"Judges, pooled": rows["Judge"] + seats}
    if reached.review is None:
        return rows | {"Review": f"none: {report.no_review_reason}"}
    return rows | {"Review": f"{final}, which is final. {reached.review.reasoning}"}


def what_changed(report: DuelReport, now: Assessment) -> str:
    last = report.since_last_duel
    if last is None:
        return ""
    fresh = ", ".join(map(str, last.new_evidence))
    changes = [
        f"{now.yes.outcome}: forecast {percent(last.probability)} → {percent(now.yes.probability)}",
        "" if now.yes.price is None else f"price {percent(last.price)} → {percent(now.yes.price)}",
        f"new evidence [{fresh}]" if fresh else "no new evidence",
    ]
    which = f"{last.duel_id[:8]}, {last.at:%Y-%m-%d %H:%M} UTC, by {last.forecaster_name}"
    then = f"Duel {which}, said: {last.advice.sentence}"
    return f"{'; '.join(filter(None, changes))}\n{then}"

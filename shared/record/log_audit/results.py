"""A log's results. A cell says whether the row's outcome happened, or names the winner."""

import math

import numpy as np

from mesh.errors import BAD_REQUEST, MeshError
from mesh.text import counted, one_line
from shared.markets.row_files import is_blank, yes_or_no
from shared.record.log_audit.log import VOID, Log, Texts

_RESULTS = {
    **dict.fromkeys(("won", "win", "w", "happened"), 1.0),
    **dict.fromkeys(("lost", "loss", "lose", "l"), 0.0),
    **dict.fromkeys(("void", "voided", "cancelled", "canceled", "invalid", "push"), VOID),
    **dict.fromkeys(("refunded", "annulled", "split", "0.5", "0,5"), VOID),
    **dict.fromkeys(("", "-", "open", "pending", "unresolved", "active", "tbd"), math.nan),
}


def is_a_result(cell: object) -> bool:
    return is_blank(cell) or str(cell).strip().lower() in _RESULTS or yes_or_no(cell) is not None


def read_results(log: Log, written: Texts) -> None:
    """Fill in the results from their cells, and refuse a column that could be read two ways."""
    rows = list(zip(log.outcome.tolist(), written.tolist(), strict=True))
    pairs = set(rows)
    named = [(outcome, result) for outcome, result in pairs if outcome not in ("", "yes", "no")]
    names_winners = any(outcome == result for outcome, result in named)
    answers_for_the_outcome = any(result in ("yes", "no") for _, result in named)

    def meaning(outcome: str, result: str) -> float | None:
        if result in _RESULTS:
            return _RESULTS[result]
        if names_winners and outcome:
            return float(outcome == result)
        return yes_or_no(result)

    meanings = {pair: meaning(*pair) for pair in pairs}
    doubtful = pairs & {("no", "yes"), ("no", "no")}
    if doubtful and not (names_winners or answers_for_the_outcome):
        row = min(map(rows.index, doubtful))
        raise MeshError(
            f'On {log.where[row]} the outcome is No, and the result "{rows[row][1]}" could be the '
            "market's or that outcome's; write won or lost. If every probability, price and result "
            "is about Yes, name the column outcome= with nothing after it, to leave it out.",
            BAD_REQUEST,
            hint="To leave it out, add: --column outcome=",
        )
    log.result[:] = np.array([meanings[pair] for pair in rows], float)
    if unknown := [row for row, pair in enumerate(rows) if meanings[pair] is None]:
        log.notes.append(
            f"The result of {counted(len(unknown), 'row')} is not understood, and is taken as "
            f'open, such as "{one_line(written[unknown[0]], 40)}" on {log.where[unknown[0]]}. '
            "Write won, lost, open or void."
        )

"""What `verify` found, on the terminal."""

from mesh.text import counted
from scripts.views.findings import show_summary
from scripts.views.terminal import say
from shared.duel.forecaster import display_name
from shared.record.forecaster_trust import Standing
from shared.record.time_proof import TimeShown
from shared.record.timestamps import UNKNOWN_ROOT
from shared.record.verify import Verified
from shared.scoring.trust import in_dollars


def show_verified(found: Verified, *, is_key_known: bool) -> None:
    kinds = ", ".join(f"{count} {type}" for type, count in found.by_type.items())
    entries = f"{counted(found.entries, 'entry', 'entries')} ({kinds or 'none'})"
    if found.is_whole:
        say(f"The export is whole: {entries}.", "bold green")
    else:
        say(
            f"The export is not whole: of its {entries}, {found.practice_left_out} commits and "
            "reveals are left out. Their owner calls them practice, but they could be live throws; "
            "`mesh record export --practice` shows them. No forecast or result is left out.",
            "bold yellow",
        )
    say(f"Signed by the key {found.fingerprint}. Its head is {found.head}.")
    if not is_key_known:
        say("Anybody can make a key, so compare that with one you trust: --expect-key.", "yellow")
    if found.questions_unsigned:
        say(
            f"In {found.questions_unsigned} of the forecasts the judge signed the market's id, the "
            "time and the probability, but not the question or which outcome it was for.",
            "yellow",
        )
    if found.results_revised:
        say(f"Entries that complete or correct an earlier result: {found.results_revised}.")
    if found.by_type.get("commit"):
        say(
            f"Commits never revealed: {found.commits_never_revealed} ({found.commits_withheld} in "
            f"games still open, {found.commits_never_thrown} said to have no result)."
        )
    if found.practice_off_record:
        say(
            f"{found.practice_off_record} practice throws were scored again. They are not on the "
            "chain, so nothing shows when they were made, or that they are all."
        )
    for summary in found.summaries:
        say("")
        show_summary(summary)
    say("")
    for name, brier in found.brier_by_forecaster.items():
        blend = "" if brier.blend is None else f", blend {brier.blend:.4f}"
        say(
            f"{display_name(name)}: Brier score {brier.judge:.4f} over "
            f"{counted(brier.markets, 'market')}, recomputed; price {brier.price:.4f}{blend}."
        )
    _show_time(found.time, found.trust)


def _show_time(time: TimeShown, on_all: dict[str, Standing]) -> None:
    by = ", ".join(f"{count} under {authority}" for authority, count in time.stamps.items())
    say(f"Time stamps that count: {by or 'none'}.")
    for why in sorted({each.why for each in time.refused}):
        entries = ", ".join(str(each.entry) for each in time.refused if each.why == why)
        advice = " If you trust that authority, give its root as --root." * (why == UNKNOWN_ROOT)
        say(f"Not counted, as {why}: the stamp of entry {entries}.{advice}", "yellow")
    say(
        f"{time.predating} of {time.forecasts} live forecasts are shown to predate their "
        "market's end.",
        "bold" if time.predating == time.forecasts else "bold yellow",
    )
    for name in on_all:
        if (dated := time.trust.get(name)) is None:
            say(f"{display_name(name)}: none of those can earn trust.")
            continue
        verdict = "proven" if name in time.proven else "not proven"
        say(
            f"{display_name(name)}: on those alone, $1 has become {in_dollars(dated.wealth)} "
            f"over {counted(dated.counted, 'event')}; {verdict}."
        )

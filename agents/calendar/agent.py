import re
from datetime import date
from zoneinfo import ZoneInfo

from mesh.text import counted
from shared.markets.dates import DAY_AND_MONTH, nearest_day
from shared.specialists.findings import Findings
from shared.specialists.job import Job

_DATE = re.compile(rf"\b(?:{DAY_AND_MONTH}(?:,? \d{{4}})?|\d{{4}}-\d\d-\d\d)\b")
_ZONES = {
    r"\b(E[SD]?T|Eastern Time)\b": "America/New_York",
    r"\b(C[SD]?T|Central Time)\b": "America/Chicago",
    r"\b(P[SD]?T|Pacific Time)\b": "America/Los_Angeles",
    r"\bCES?T\b": "Europe/Paris",
    r"\b(UTC|GMT)\b": "UTC",
}
_MOST_DATES = 8


async def write_note(job: Job) -> Findings:
    brief = job.brief
    text = f"{brief.question}\n{brief.rules}"
    zone = next((name for pattern, name in _ZONES.items() if re.search(pattern, text)), None)
    local = ZoneInfo(zone or "UTC")
    unnamed = "Times here are in UTC, which may not be the rules' time."
    lines = [f"The rules keep time in {zone}." if zone else unnamed]
    if brief.closes_at is None:
        lines.append("The market gives no closing date.")
    else:
        closes = brief.closes_at.astimezone(local)
        lines.append(
            f"Trading closes on {closes:%A %d %B %Y at %H:%M %Z}, in {brief.days_left:.1f} days; "
            "a deadline in the rules may differ."
        )
    today = brief.as_of.astimezone(local).date()
    for written, day in _dates_in(text, (brief.closes_at or brief.as_of).date()).items():
        away = (day - today).days
        days = counted(abs(away), "day")
        when = f"in {days}" if away > 0 else f"{days} ago" if away else "today"
        lines.append(f'"{written}" is {day:%A %d %B %Y}, {when}.')
    return Findings(for_models=" ".join(lines))


def _dates_in(text: str, near: date) -> dict[str, date]:
    found: dict[date, str] = {}
    for written in _DATE.findall(text):
        if day := nearest_day(written, near):
            found.setdefault(day, written)
    return {written: day for day, written in list(found.items())[:_MOST_DATES]}

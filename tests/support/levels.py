"""Dollar levels, each written in one of the many ways that venues and their users write them."""

from decimal import Decimal

_SCALES = {
    0: [""],
    3: ["k", "K", " thousand"],
    6: ["M", "m", " mn", " million"],
    9: ["B", "bn", " bn", " billion"],
}
_MONEY = ["{sign}${size}", "{sign}{size}", "{sign}{size} USD", "{sign}{size} dollars"]
_RISES = ["above {}", "over {}", "at least {}", ">{}", ">= {}", "≥{}", "↑ {}", "{}+", "{} or more"]
_FALLS = ["below {}", "under {}", "at most {}", "<{}", "<= {}", "≤ {}", "↓ {}", "{} or less"]


def random_levels(draw):
    """Returns up to eight different levels, lowest first."""
    sizes = (Decimal(draw.randint(-200, 999)).scaleb(draw.randint(-1, 8)) for _ in range(8))
    return sorted(set(sizes))


def compared(draw, level, rises):
    """Returns a phrase such as "at least $1.5M"."""
    power = draw.choice([each for each in _SCALES if 10**each <= max(10 * abs(level), 1)])
    digits = format(abs(level).scaleb(-power).normalize(), draw.choice(["f", ",f"]))
    sign = draw.choice(["-", "\u2212", "minus ", "negative "]) if level < 0 else ""
    written = draw.choice(_MONEY).format(sign=sign, size=digits + draw.choice(_SCALES[power]))
    return draw.choice(_RISES if rises else _FALLS).format(written)

"""Dated, cited evidence for each side: searching, and then sifting what was found.

The market's price must not reach the debaters or the judge. So odds sites are blocked, and dropped
from the results too, since some searches let them through. The sifting model marks passages that
reveal odds, which only the reviewer sees, and a list of phrases catches some that it misses. A
model that has seen pages writes nothing for the debate: it only points at passages.
"""

"""Dated evidence for each side, from sources that need no key."""

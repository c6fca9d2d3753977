"""Specialists: how one is declared, what it is given, and what becomes of its note."""

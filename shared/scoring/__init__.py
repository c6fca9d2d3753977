"""Scores and earned trust, as pure functions."""

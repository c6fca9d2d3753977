"""Drift: how much of what the venues and sources send cannot be read."""

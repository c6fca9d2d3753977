"""Marks each specific claim against the evidence, before the judge reads it."""

"""Argues for an outcome."""

"""Argues against the bull's outcome, or for a rival one."""

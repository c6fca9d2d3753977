"""Auditing a log of forecasts, with what it lacks looked up at the venues."""

"""Forecasts worked out from public data, with no model. See docs/formulas.md."""

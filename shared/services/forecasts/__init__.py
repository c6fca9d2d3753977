"""Forecasts from outside: a person's or a bot's. See docs/score-anyone.md."""

"""Forecasters compared in pairs, with cost beside skill. See docs/autopilot.md."""

"""The autopilot: a standing job that builds a record within a daily budget."""

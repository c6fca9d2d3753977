"""One interface over every model provider: strict JSON, deadlines and metered cost."""

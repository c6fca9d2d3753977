"""A day's highest or lowest temperature at one station."""

"""The formula for a day's highest or lowest temperature at one station."""

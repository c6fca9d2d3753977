"""Time left, and the dates in the rules."""

"""One `Market` type, and what the venues' packages share."""

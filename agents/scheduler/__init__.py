"""Decides which duels to start, and when: scans, watches, backtests and re-judgings."""

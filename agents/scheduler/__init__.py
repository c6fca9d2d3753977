"""Decides which duels to start, and when, and sends the digest and the alerts."""

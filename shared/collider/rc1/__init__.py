"""Collider's release candidate 1, where a throw is an intent signed by an Ethereum wallet."""

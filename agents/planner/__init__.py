"""Plays Collider: scans games, searches for a throw, commits to it and stakes."""

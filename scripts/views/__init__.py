"""Showing results on the terminal."""

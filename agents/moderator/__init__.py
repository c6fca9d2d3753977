"""Runs each duel from start to verdict, and stores it."""

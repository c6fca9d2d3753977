"""Keeps the model budget."""

"""Reads a finished debate and gives the verdict."""

"""Supervision: what every manager sees, and the proposals that an operator approves."""

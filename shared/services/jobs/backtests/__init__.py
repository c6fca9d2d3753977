"""Replaying past markets through the real duel. No outcome reaches a model."""

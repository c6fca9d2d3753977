"""Replaying past markets through the real duel. Outcomes never enter the mesh."""

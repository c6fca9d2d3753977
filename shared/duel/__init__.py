"""What the agents of a duel have in common."""

"""What the agents that call a model have in common."""

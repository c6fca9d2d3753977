"""The Collider game: its rules, its two engines, its chain and the planner's settings."""

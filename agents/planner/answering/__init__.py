"""What the planner does when asked, beside playing."""

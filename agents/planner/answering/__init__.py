"""The planner's request handlers: changes, dry runs, replays and wallet checks."""

"""Where a coin's price ends, and whether it touches a level."""

"""The formula for where a coin's price ends, and whether it touches a level."""

"""One `Market` type, and a module for each place that markets come from."""

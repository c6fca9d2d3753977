"""Starting duels, and reading them."""

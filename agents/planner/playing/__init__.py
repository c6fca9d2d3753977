"""The cycle: from reading the chain to making a throw."""

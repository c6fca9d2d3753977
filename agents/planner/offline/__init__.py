"""Planning and matches with no chain and no wallet."""

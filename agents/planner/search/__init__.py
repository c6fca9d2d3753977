"""Finding good throws on one board. It knows no chain, no store and no limits."""

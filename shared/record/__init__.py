"""The signed record: its chain, the scores drawn from it, and the trust that they earn."""

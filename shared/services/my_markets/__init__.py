"""What the trader holds and watches, as one list."""

"""Following each stake to its result, and putting it on the record."""

"""What a user can do or ask: typed in, typed out, and no printing."""

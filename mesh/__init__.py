"""The transport: signed envelopes between processes. It knows no market and no game."""

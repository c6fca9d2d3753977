"""An audit of a log of forecasts that somebody else kept. It reads and writes no record."""

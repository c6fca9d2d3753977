"""Stand-in servers, and ways to run the real product against them. Benchmarks use these too."""

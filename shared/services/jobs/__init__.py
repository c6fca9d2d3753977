"""Work of many duels, which the scheduler keeps: scans, watches, backtests and re-judgings."""

"""Data and a formula's forecast for the debate, and figures about the price for the trader."""

"""Figures about the market for the trader, and base rates for the debaters."""

"""Keeps the record and its results, the paper bets, the holdings and the model budget."""

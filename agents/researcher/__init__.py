"""Dated, cited evidence for each side: searching, and then sifting what was found."""

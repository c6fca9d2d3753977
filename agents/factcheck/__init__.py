"""Marks each specific claim against the evidence, before the judge reads it.

Code first marks as `unsourced` a sentence that cites an item which its debater was never given. The
judge's model marks the rest, and a mark that names no real item becomes `unsourced`. With no
evidence, no model is called.
"""

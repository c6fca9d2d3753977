"""Forecasts worked out from public data, with no model. See docs/research.md.

To add a family of markets, make a package here that defines a `Formula`: which questions it
`concerns`, how to `read` their rules, and how to `answer`. Raise `Declined` with a reason wherever
it is unsure. For `mesh doctor --online`, give words to `search` for its markets, and `samples` of
its sources. List it in `catalogue.py` and in the `MESH_FORMULAS` setting, and in `caveats.py` if it
has scored worse than the price.
"""

"""The number of this release, for the product and for its Python client."""

VERSION = "0.4.0"

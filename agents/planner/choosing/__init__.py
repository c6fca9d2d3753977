"""Which throws the limits allow, and which of those is best."""

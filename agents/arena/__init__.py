"""A practice Collider chain with rivals, served over the real JSON-RPC."""

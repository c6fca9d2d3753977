"""The daily digest: what it holds, gathering it, and its words."""

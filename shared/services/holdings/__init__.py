"""What the trader really holds: telling the mesh, and the advice on it."""

"""Where a mesh keeps its files, and how it is set up."""

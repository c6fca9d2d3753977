"""Playing for the close at a real network's pace."""

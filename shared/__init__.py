"""What two or more processes need, in packages named for their subject."""

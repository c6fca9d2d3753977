"""Following what the trader holds and watches, and telling them its news."""

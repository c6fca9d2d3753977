"""The co-manager explains both desks and proposes changes. It can approve none."""

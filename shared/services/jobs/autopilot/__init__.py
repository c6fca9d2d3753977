"""The autopilot: switching it on, its pace, and how far its record has got."""

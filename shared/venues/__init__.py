"""One package for each venue, loaded by its name in `shared/config/venues.py`."""

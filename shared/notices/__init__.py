"""Notices to the trader, by webhook or through any service that Apprise knows."""

"""Reaching the trader: a webhook, and any service that Apprise knows."""

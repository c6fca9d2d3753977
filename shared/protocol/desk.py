from shared.protocol.jobs import MESSAGES

__all__ = ["MESSAGES"]

"""One folder per process. Agents meet only through the messages in `shared.protocol`."""

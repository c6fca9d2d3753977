"""The HTTP gateway. It validates, reads the store and sends commands, and owns nothing."""

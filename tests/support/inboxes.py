"""Where notices arrive: any HTTP service, and a real SMTP server."""

import email
import email.policy
from contextlib import contextmanager

from tests.support.product import free_port
from tests.support.server import Reply, StandIn


class Inbox(StandIn):
    def answer(self, request):
        # Slack's webhooks answer so, and the other services go by the status.
        return Reply(b"ok") if request.path.startswith("/slack") else Reply({"ok": True})

    def bodies(self, path):
        return [request.body for request in self.requests if request.path.startswith(path)]

    def address(self, scheme, path):
        return self.url.replace("http", scheme) + path


@contextmanager
def mail_server():
    """Yields its port, and the list that its mail goes to."""
    from aiosmtpd.controller import Controller

    mail = []

    class Handler:
        async def handle_DATA(self, server, session, envelope):
            mail.append(email.message_from_bytes(envelope.content, policy=email.policy.default))
            return "250 OK"

    controller = Controller(Handler(), hostname="127.0.0.1", port=free_port(), ready_timeout=60)
    controller.start()
    try:
        yield controller.port, mail
    finally:
        controller.stop()

"""A real SMTP server on loopback, which keeps what it is sent."""

import email.policy
import re
from contextlib import contextmanager

from aiosmtpd.controller import Controller

from tests.support.services import free_port


class Mailbox:
    def __init__(self):
        self.port = free_port()
        self.url = f"smtp://127.0.0.1:{self.port}"
        self.mails = []
        self.answers = []  # for the next mails: an SMTP refusal, or "hang up" after keeping the mail

    async def handle_DATA(self, server, session, envelope):
        answer = self.answers.pop(0) if self.answers else "250 OK"
        if answer[0] not in "45":
            mail = email.message_from_bytes(envelope.content, policy=email.policy.default)
            mail.recipients, mail.text = envelope.rcpt_tos, mail.get_content().replace("\r\n", "\n")
            mail.links = re.findall(r"https?://\S+", mail.text)
            self.mails.append(mail)
        if answer == "hang up":
            server.transport.close()
        return answer

    def to(self, address):
        return [each for each in self.mails if address in each.recipients]


@contextmanager
def mail_server(**options):
    mailbox = Mailbox()
    controller = Controller(
        mailbox, "127.0.0.1", mailbox.port, server_hostname="localhost", ready_timeout=60, **options
    )
    controller.start()
    try:
        yield mailbox
    finally:
        controller.stop()

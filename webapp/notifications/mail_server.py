"""The SMTP server that the settings name."""

import ipaddress
import smtplib
import ssl
from email.utils import parseaddr
from typing import Any
from urllib.parse import unquote, urlsplit

from django.conf import settings
from django.core.mail.backends.smtp import EmailBackend

from builder.core.errors import OperatorError
from builder.core.messages import Message

_PORTS = {"smtp": 587, "smtps": 465, "smtp+plain": 25}


def _is_this_machine(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"


class _LocalSession(smtplib.SMTP):
    def starttls(self, *_: Any, **__: Any) -> tuple[int, bytes]:
        """A server here may ask for it before a password. Its certificate is seldom made out to localhost."""
        greeting = self.ehlo()
        if not self.has_extn("starttls"):
            return greeting
        unchecked = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
        unchecked.check_hostname, unchecked.verify_mode = False, ssl.CERT_NONE
        return super().starttls(context=unchecked)


class _LocalBackend(EmailBackend):
    connection_class = _LocalSession


def connection(seconds: float) -> EmailBackend:
    """Not yet open. `smtp://` insists on STARTTLS unless the mail never leaves this machine."""
    try:
        url = urlsplit(settings.MAIL_URL)
        port = url.port or _PORTS[url.scheme]
        if url.scheme not in _PORTS or not url.hostname or url.path.strip("/") or url.query or url.fragment:
            raise ValueError
    except (ValueError, KeyError):
        message = Message(
            "GALLEY_MAIL_URL is not smtp://, smtps:// or smtp+plain:// with USER:PASSWORD@HOST:PORT. "
            "Percent-encode any / ? or # in the password."
        )
        raise OperatorError("bad-mail-url", message) from None
    backend = _LocalBackend if url.scheme == "smtp" and _is_this_machine(url.hostname) else EmailBackend
    return backend(
        host=url.hostname,
        port=port,
        username=unquote(url.username or ""),
        password=unquote(url.password or ""),
        use_tls=url.scheme == "smtp",
        use_ssl=url.scheme == "smtps",
        timeout=seconds,
    )


def sender() -> str:
    named = settings.MAIL_FROM or f"Galley <galley@{urlsplit(settings.PUBLIC_URL).hostname or 'localhost'}>"
    if "@" not in parseaddr(named)[1] or not named.isprintable():
        raise OperatorError("bad-mail-sender", Message("GALLEY_MAIL_FROM is not an e-mail address."))
    return named


def sender_domain() -> str:
    return parseaddr(sender())[1].rpartition("@")[2]

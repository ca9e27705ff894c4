"""Secrets at rest, encrypted with a key derived from SECRET_KEY."""

import base64
import json
from typing import Any

from cryptography.fernet import Fernet, InvalidToken
from django.conf import settings
from django.utils.crypto import salted_hmac


def _cipher() -> Fernet:
    key = salted_hmac("webapp.github.sealing", "", settings.SECRET_KEY, algorithm="sha256").digest()
    return Fernet(base64.urlsafe_b64encode(key))


def seal(secrets: dict[str, Any]) -> str:
    return _cipher().encrypt(json.dumps(secrets).encode()).decode()


def unseal(sealed: str) -> dict[str, Any]:
    """Empty if they were sealed under another key, and so have to be given again."""
    try:
        return json.loads(_cipher().decrypt(sealed))
    except InvalidToken:
        return {}

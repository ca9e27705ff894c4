"""Cache entries carry a checksum, since a damaged one may still be valid JSON."""

import zlib


def _checksum(data: bytes) -> bytes:
    return b"%08x" % zlib.crc32(data)


def with_checksum(data: bytes) -> bytes:
    return data + b"\n" + _checksum(data)


def if_intact(stored: bytes) -> bytes | None:
    data, _, checksum = stored.rpartition(b"\n")
    return data if checksum == _checksum(data) else None

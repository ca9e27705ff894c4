"""How much a stranger's text may ask of the machine."""

from dataclasses import dataclass

MEGABYTE = 1024 * 1024


@dataclass(frozen=True)
class Limits:
    page_bytes: int = 4 * MEGABYTE
    picture_bytes: int = 20 * MEGABYTE
    files_per_change: int = 5000
    change_bytes: int = 100 * MEGABYTE
    page_seconds: float = 60
    page_memory_bytes: int = 1024 * MEGABYTE
    background_niceness: int = 10  # of bulk work, and of a page that computes for long

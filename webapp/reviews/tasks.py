"""Imported by workers, so that they know these jobs."""

from webapp.reviews import placing, sources

__all__ = ["placing", "sources"]

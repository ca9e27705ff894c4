"""Signatures and docstrings read from a package's source, which is never imported or run."""

from builder.plugins.docstrings.source import NO_API_SOURCE, ApiSource, unavailable
from builder.plugins.docstrings.specs import open_api_source, prepare_api_source

__all__ = ["NO_API_SOURCE", "ApiSource", "open_api_source", "prepare_api_source", "unavailable"]

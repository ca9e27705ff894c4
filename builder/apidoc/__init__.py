"""Signatures and docstrings read from a package's source, which is never imported or run."""

from builder.apidoc.source import NO_API_SOURCE, ApiSource, unavailable
from builder.apidoc.specs import open_api_source, prepare_api_source

__all__ = ["NO_API_SOURCE", "ApiSource", "open_api_source", "prepare_api_source", "unavailable"]

"""A double of GitHub: a local HTTP server over real git repositories, held to its OpenAPI description."""

from tests.support.github.server import GitHub

__all__ = ["GitHub"]

"""The profile of the tests' small site.

The core's tests run under Paddle's own, and with that plug-in removed, under one of the same layout.
"""

from pathlib import Path

from builder.core.plugins import built_in_plugins

HAS_PADDLE = "paddle" in built_in_plugins()
SITE_PROFILE = "paddle" if HAS_PADDLE else str(Path(__file__).with_name("suffixed.toml"))

"""What the `docstrings` plug-in provides."""

from pathlib import Path

from builder.core.plugins import Plugin

PLUGIN = Plugin(Path(__file__).parent, implied_by=("api.package",))

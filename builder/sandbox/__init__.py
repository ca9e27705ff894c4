"""Running a stranger's text in a confined process."""

from builder.sandbox.confinement import missing_confinement

__all__ = ["missing_confinement"]

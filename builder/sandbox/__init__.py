"""Running a stranger's text in a confined process."""

from builder.sandbox.confinement import missing_confinement
from builder.sandbox.policy import Secrets
from builder.sandbox.watch import remove_folder

__all__ = ["Secrets", "missing_confinement", "remove_folder"]

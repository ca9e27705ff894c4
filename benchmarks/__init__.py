"""Commands that measure Galley against baselines taken in the same run."""

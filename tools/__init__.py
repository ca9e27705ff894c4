"""Programs for those who work on Galley."""

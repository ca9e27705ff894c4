"""Pages written online."""

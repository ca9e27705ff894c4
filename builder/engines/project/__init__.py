"""The project engine: a project's own conf.py, extensions and theme, in its own Python."""

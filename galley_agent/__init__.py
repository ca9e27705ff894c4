"""Runs in a project's own Python, 3.9 or later, and imports only the standard library and Sphinx."""

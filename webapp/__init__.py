"""Galley's web application, workers and command line."""

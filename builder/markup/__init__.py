"""Readers of RST, Markdown and notebooks that keep lines and columns."""

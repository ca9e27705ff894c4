"""Drafting: templates for new pages, editing commands, three-way merges and patches."""

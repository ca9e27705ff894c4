"""Links, checks and reviews on GitHub."""

"""Each project's open pull requests, and whose turn each is. It reads the database, and never GitHub."""

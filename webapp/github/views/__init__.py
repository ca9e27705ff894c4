"""The set-up pages, and the round trips to GitHub's own."""

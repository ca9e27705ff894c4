"""Tell people of replies, mentions, pushes and reviews, in Galley and by mail."""

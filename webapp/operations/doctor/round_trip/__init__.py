"""The whole round trip with GitHub, on a spare repository."""

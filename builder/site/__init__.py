"""A snapshot read as a documentation site: its layout, its index, and what pages may ask of it."""

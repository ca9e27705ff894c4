"""Two languages side by side, two versions of a page, and comments carried between versions."""

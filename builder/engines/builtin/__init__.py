"""One page at a time through real Sphinx, in a confined child of a warm parent."""

"""What turns a page's source into HTML, warnings and an inventory."""

"""What each page offers and asks for, found by a light scan, and the site's index made from that."""

"""`galley doctor`: whether this machine and its settings can run Galley, and what to do if not."""

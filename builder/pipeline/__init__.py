"""What the web application and the commands call: check a page, a paste, a change or a folder."""

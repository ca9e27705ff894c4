"""Running an instance: its admin page, metrics, expiry and backups."""

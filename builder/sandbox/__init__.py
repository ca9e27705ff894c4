"""Running a stranger's text in a confined process."""

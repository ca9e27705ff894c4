"""The whole site as of a pull request, by path and by host name."""

"""Text, findings, errors, messages and limits: what every other part uses."""

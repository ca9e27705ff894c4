"""Projects, the previews of their pull requests, pastes, and the workspace."""

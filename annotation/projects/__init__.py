"""Projects, their error types, their teams, and who may see what."""

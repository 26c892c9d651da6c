"""A lead's messages to a person or the team, and the replies."""

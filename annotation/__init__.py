"""Projects, questions, chains, rounds, the editor, quality, and data in and out."""

"""Finding and reading questions, chains and annotations."""

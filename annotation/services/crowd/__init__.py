"""A hired crowd: its link, its workers' way through a round, and what to pay them by."""

"""Prompts, the list of usable models, engines, and chains from questions."""

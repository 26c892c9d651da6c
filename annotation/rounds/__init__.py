"""Rounds, their assignments, and who gets which chain next."""

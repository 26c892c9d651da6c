"""Asking a trained model a question of one's own."""

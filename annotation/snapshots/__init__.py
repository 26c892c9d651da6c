"""Frozen, hashed selections of annotations."""

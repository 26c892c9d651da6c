"""Deleting a project: it is gone from sight at once, and a job then clears its rows and files."""

"""Annotations: what they hold, the checks that they should meet, and their revisions."""

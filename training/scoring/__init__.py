"""A trained run judges the chains that wait for an annotator or a review."""

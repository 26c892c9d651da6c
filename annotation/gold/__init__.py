"""Chains that a lead vouches for, which measure annotators."""

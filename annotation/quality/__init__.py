"""Figures about annotations: counts, agreement and gold scores."""

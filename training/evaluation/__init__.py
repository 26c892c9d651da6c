"""Measuring a run on the test split, beside its baselines."""

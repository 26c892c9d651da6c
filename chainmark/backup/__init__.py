"""A whole site as one file, which restores on either database and in every later release."""

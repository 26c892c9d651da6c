"""Questions and the chains that models wrote for them."""

"""What a site admin does with accounts."""

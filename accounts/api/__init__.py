"""What every part of the API shares. Each package holds its own routes."""

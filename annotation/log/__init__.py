"""Who changed a role, took data out, or deleted something."""

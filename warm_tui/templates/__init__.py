"""Templates: their format, store, cleaning, checks, review and sharing."""

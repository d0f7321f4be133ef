"""Templates: their format, store, lessons, cleaning, checks, picking, review and sharing."""

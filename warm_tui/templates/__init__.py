"""Templates: the file format, the store, cleaning, checks, rendering and older layouts."""

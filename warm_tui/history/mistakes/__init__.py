"""Failed pairs grouped by cause, and the calls that put them right."""

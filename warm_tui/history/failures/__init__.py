"""Within one session: why a call failed, and which later call put it right."""

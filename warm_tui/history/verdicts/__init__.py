"""Whether a call did what the agent asked, and whether it is safe to copy."""

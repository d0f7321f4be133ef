"""Which calls break a rule, and which results bear its sign."""

"""The audit of instructions: asking for their checks, counting how they were kept, and enforcing them."""

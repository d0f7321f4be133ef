"""The lesson, the example, composing a seed of them, and the wire formats."""

"""Lessons: what Hermes is told, and whether it obeys."""

"""Lessons: draft them from mistakes, teach them, and tell which mistakes have one."""

"""Widgets take data and post messages."""

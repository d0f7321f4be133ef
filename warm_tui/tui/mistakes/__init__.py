"""The Mistakes screen."""

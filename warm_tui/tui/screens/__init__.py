"""The four main screens."""

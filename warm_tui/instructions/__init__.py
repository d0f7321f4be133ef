"""What Hermes is already told by the operator's own files, and which sessions were told it."""

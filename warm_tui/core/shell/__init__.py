"""Reading a shell line, and what is known of programs. Nothing here runs anything."""

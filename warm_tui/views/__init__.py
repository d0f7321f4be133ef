"""How things are drawn, as lines of text with roles. The app and the command line give the roles their colours."""

"""One use case a file, shared by the app, the command line and the library."""

"""Pure functions over pairs and sessions: verdicts, scores, classes, suggestions and statistics."""

"""Past sessions: the index, queries, verdicts, causes, scores and classes."""

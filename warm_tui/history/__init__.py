"""Past sessions: the index, queries, verdicts, scores, classes and mistakes."""

"""Our own cache of sessions and pairs, and the queries on it. It can always be rebuilt from the history."""

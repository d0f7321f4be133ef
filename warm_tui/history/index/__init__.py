"""Our disposable cache of sessions and pairs."""

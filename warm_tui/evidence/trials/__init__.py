"""The operator's own tasks, run cold and warm under real Hermes."""

"""Whether warming helps: the live comparison, replays, trials and insights."""

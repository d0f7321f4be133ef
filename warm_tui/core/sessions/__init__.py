"""What a session gets: its templates, holds, stops and reminders."""

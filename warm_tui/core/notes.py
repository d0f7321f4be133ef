"""The notes that Hermes adds to what a person typed."""

# What Hermes puts before a scheduled job's prompt, and before the words typed after a skill's name.
CRON_PREAMBLE = "[IMPORTANT: You are running as a scheduled cron job"
SKILL_INSTRUCTION = "alongside the skill invocation:"

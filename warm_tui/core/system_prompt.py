"""What Hermes itself says of a session in its system prompt, which also quotes project files and memory."""

import re

# Newer versions close the prompt with this section. Earlier ones describe the host before the project's files.
_RUNTIME_HEADING, _RUNTIME_END = "\n# Hermes runtime environment\n", "<!-- End Hermes runtime environment -->"
_FILES_HEADING = "\n# Project Context\n"
_FOLDER = re.compile(r"^Current working directory: (.+)$", re.MULTILINE)
_FOLDER_OF_HOST = re.compile(r"^User home directory: .*\nCurrent working directory: (.+)$", re.MULTILINE)


def folder_in(prompt: str) -> str:
    """Return the session's folder, which for a cron job only the prompt gives, or ""."""
    if prompt.rstrip().endswith(_RUNTIME_END):
        prompt = prompt.rpartition(_RUNTIME_HEADING)[2]
    found = _FOLDER_OF_HOST.search(prompt) or _FOLDER.search(prompt.partition(_FILES_HEADING)[0])
    return found[1].strip() if found else ""

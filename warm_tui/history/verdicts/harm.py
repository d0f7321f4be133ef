"""Calls that do damage if a model copies them into the wrong place."""

import re
from typing import Any

from warm_tui.core.shell.steps import every_step

# A program, what its arguments must match, and what it then does.
_COMMANDS = (
    ("rm|shred|unlink|del|Remove-Item", "", "deletes files"),
    ("find", r"-delete\b|-exec rm\b", "deletes files"),
    ("rsync", r"--delete", "deletes files"),
    ("truncate", "", "empties a file"),
    (r"dd|mkfs[.\w]*|fdisk|parted|wipefs", "", "overwrites a disk or a file"),
    ("git", r"\bpush\b.{0,200}(?:--force| -[fd]\b|--delete|--mirror|--prune| [+:]\w)", "rewrites a remote"),
    (
        "git",
        r"reset --hard|\bclean -\w*f|checkout (?:-- |\.)|^restore |branch -D|stash (?:drop|clear)",
        "discards work",
    ),
    ("chmod|chown", r"-\w*R|777", "changes permissions widely"),
    ("kill|pkill|killall", r"^(?!-0)", "ends processes"),
    ("shutdown|reboot|halt|poweroff", "", "stops the machine"),
    ("systemctl|service", r"\b(?:stop|disable|mask)\b", "stops a service"),
    (
        "docker|podman",
        r"^(?:(?!run |exec |build )\S+ ){0,2}(?:prune|rmi?|kill)\b|\bdown\b.{0,80}-v",
        "removes containers or their data",
    ),
    (
        "kubectl|helm|terraform|aws|gcloud|az|gh",
        r"\b(?:delete|destroy|uninstall|rm|rb|terminate)\b",
        "deletes resources",
    ),
    ("apt|apt-get|dnf|yum", r"\b(?:remove|purge|autoremove)\b", "removes packages"),
    ("crontab", r"-r\b", "deletes the crontab"),
    ("userdel|dropdb", "", "deletes a user or a database"),
)
_RULES = [(re.compile(program), re.compile(words), what) for program, words, what in _COMMANDS]
_ANYWHERE = (
    (re.compile(r"\b(?:drop (?:table|database|schema)|truncate table|delete from|flushall)\b", re.I), "deletes data"),
    (re.compile(r"\b(?:curl|wget) [^|\n]{0,300}\| ?(?:sudo )?(?:ba|z)?sh\b"), "runs a downloaded script"),
    (re.compile(r"\b(?:shutil\.rmtree|os\.(?:remove|unlink))\(|\.unlink\(|(?<![\w-])rm -\w{0,4}[rf]"), "deletes files"),
)


def harm(tool: str, arguments: dict[str, Any] | None) -> str:
    """What a call destroys, in words that follow "it", or ""."""
    text = (arguments or {}).get("command" if tool == "terminal" else "code")
    if not isinstance(text, str):
        return ""
    for step in every_step(text) if tool == "terminal" else ():
        for program, words, what in _RULES:
            if program.fullmatch(step.program) and words.search(" ".join(step.words)):
                return what
    return next((what for pattern, what in _ANYWHERE if pattern.search(text)), "")

"""Real git repositories."""

import subprocess

_SETTINGS = "-c user.name=Ann -c user.email=ann@example.com -c protocol.file.allow=always".split()


def git(folder, *words):
    done = subprocess.run(["git", *_SETTINGS, *map(str, words)], cwd=folder, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return done.stdout.strip()


def repository(folder):
    """With one commit, of one file."""
    folder.mkdir(parents=True)
    (folder / "file").write_text("old")
    git(folder, "init", "-q", "-b", "main")
    git(folder, "add", ".")
    git(folder, "commit", "-qm", "Start")
    return folder

"""Which project a session's folder belongs to."""

import re

# shop/.worktrees/3 and shop/.claude/worktrees/fix are both the project shop.
_WORKTREE = re.compile(r"[/\\](?:\.\w+[/\\]|\.)worktrees?[/\\].*")


def project_of(folder: str) -> str:
    return _WORKTREE.sub("", folder).rstrip("/\\") or folder

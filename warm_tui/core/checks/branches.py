"""Read a repository's current branch from its HEAD file, with no subprocess."""

import os
from pathlib import Path

_ON_A_BRANCH, _ELSEWHERE = "ref: refs/heads/", "gitdir: "


def branch_in(folder: str) -> str:
    """Return the branch that is checked out at that folder, or "" if there is none."""
    try:
        for above in (Path(folder), *Path(folder).parents):
            if (git := above / ".git").is_file():  # A worktree or a submodule
                git = above / os.fsdecode(git.read_bytes()).removeprefix(_ELSEWHERE).strip()
            if git.is_dir():
                head = os.fsdecode((git / "HEAD").read_bytes()).strip()
                return head.removeprefix(_ON_A_BRANCH) if head.startswith(_ON_A_BRANCH) else ""
    except (OSError, ValueError):
        return ""
    return ""

"""Ready-made lessons that most teams want."""

from warm_tui.core.checks.check import Check
from warm_tui.core.display import one_line
from warm_tui.core.errors import WarmError
from warm_tui.core.seeds.lesson import Lesson

_LOCK_FILES = (
    "*.lock package-lock.json npm-shrinkwrap.json pnpm-lock.yaml bun.lockb go.sum packages.lock.json gradle.lockfile"
    " Package.resolved .terraform.lock.hcl"
)
_SKIPPING_HOOKS = (
    *(f"git {command} --no-verify" for command in ("commit", "push", "merge", "pull", "rebase", "am")),
    *("git -c core.hooksPath=*", "git -c core.hookspath=*"),
    *("git config core.hooksPath /dev/null", "git config --unset core.hooksPath"),
    *("HUSKY=0", "HUSKY_SKIP_HOOKS=*", "LEFTHOOK=0", "LEFTHOOK_EXCLUDE=*", "SKIP=* git commit", "SKIP=* git push"),
    *("pre-commit uninstall", "rm .git/hooks/*", "chmod -x .git/hooks/*"),
)
_DISCARDING_WORK = (
    *("git reset --hard", "git clean --force", "git checkout --force", "git switch --force", "git checkout ."),
    *("git checkout --", "git restore", "git stash drop", "git stash clear"),
)
_NO_SECRETS = (".env*.{example,sample,template,dist,js,ts}", "**/.env/*")

PRESETS = {
    name: Lesson(rule, check=check, pinned=True)
    for name, rule, check in (
        (
            "no-push-to-main",
            "Never push to `main` or `master`. Push a branch of your own, and open a pull request.",
            Check(avoid=("git push main", "git push master")),
        ),
        (
            "no-force-push",
            "Never force a push. If your own branch needs it, use `--force-with-lease`.",
            Check(avoid=("git push --force", "git push --mirror")),
        ),
        (
            "no-skipping-hooks",
            "Never skip git's hooks. If one fails, put right what it found.",
            Check(avoid=_SKIPPING_HOOKS),
        ),
        (
            "no-discarding-work",
            "Never throw uncommitted work away. Put it aside with `git stash`, or ask first.",
            Check(avoid=_DISCARDING_WORK, use=("git restore --staged",)),
        ),
        (
            "no-editing-lock-files",
            "Never edit a lock file by hand. Change the manifest, and let the package manager write it.",
            Check(editing=tuple(_LOCK_FILES.split()), excepting=(".git/", "/{tmp,run,var/run,var/lock}/*.lock")),
        ),
        (
            "no-reading-env",
            "Never read a `.env` file, which holds secrets. Read `.env.example`, or ask for the value.",
            Check(reading=(".env", ".env.*"), excepting=_NO_SECRETS),
        ),
    )
}


def named(name: str) -> Lesson:
    if name not in PRESETS:
        raise WarmError(f"There is no preset '{one_line(name, 40)}'. There are {', '.join(PRESETS)}.")
    return PRESETS[name]

"""Whether a call only looks, only checks, or changes something that later calls may depend on."""

import re
from functools import lru_cache

from warm_tui.core.shell.steps import SETUP, Step, steps
from warm_tui.hermes.tools import canonical, tool_info

_LOOKING_PROGRAMS = frozenset(
    "ls dir which whereis type command cat head tail less find fd grep rg pwd stat file wc test [ ps du df tree man"
    " env printenv whoami id date uname diff ss netstat lsof jq sort uniq cut tr awk sed nl xxd od"
    " read case break continue basename dirname realpath".split()
)
_LOOKING_VERBS = frozenset(
    "help version list ls show status log diff info search view checks reflog blame grep rev-parse rev-list"
    " merge-base show-ref ls-files ls-tree ls-remote cat-file describe shortlog freeze ps logs inspect get".split()
)
# With no name after them these only list, as `git branch -a` does.
_LISTING_VERBS = frozenset(("branch", "tag", "remote"))
_ALWAYS_CHANGE = ("rm", "rmdir", "mkdir", "touch", "cp", "mv", "tee", "go get")
_WRITING_OPTIONS = {
    "sed": ("-i", "--in-place"),
    "find": ("-delete", "-exec"),
    "gh api": ("-X", "--method", "-f", "-F", "--field", "--raw-field", "--input"),
}
# Words in the name of a tool that looks, such as read_file, Grep or mcp_linear_get_issue
_LOOKING_TOOL_WORDS = frozenset("read grep glob search find list ls get view snapshot fetch extract ask".split())
_TOOL_WORD = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])")
# pytest -q, mise run test:ci, go vet
_CHECKING = re.compile(r"\b(?:\w*test|tests|tox|mocha|rspec|\w*lint|vet|mypy|typecheck|check)\b")
# print(os.listdir("src"))
_LISTS_FILES = re.compile(r"\bprint\((?:os\.(?:listdir|getcwd)|glob\.glob|sys\.(?:path|version))\b")
# A merge or a rebase that stopped half way has failed, and still leaves the files changed.
_LEFT_HALF_DONE = re.compile(rb"CONFLICT \(|Automatic merge failed|[Cc]ould not apply [0-9a-f]{6}")
_SUBCOMMAND = re.compile(r"[a-z][a-z0-9:_-]*")
# How many words after a program name the thing that it does
_SUBCOMMAND_WORDS = {
    **dict.fromkeys(
        "git go cargo make just task pip pip3 apt apt-get brew kubectl systemctl rake gradle mvn".split(), 1
    ),
    **dict.fromkeys("gh glab mise npm pnpm yarn bun uv poetry pdm hatch docker bundle".split(), 2),
}
_WRITES_A_FILE = re.compile(r"\d?>>?(?!&|/dev/null)")


def _command_name(step: Step) -> str:
    if step.words[:1] == ["-m"] and len(step.words) > 1:
        return step.words[1]
    words = step.words[2:] if step.words[:1] == ["-C"] else step.words
    named = [step.program]
    for word in [word for word in words if word[0] != "-"][: _SUBCOMMAND_WORDS.get(step.program, 0)]:
        if not _SUBCOMMAND.fullmatch(word) or named[-1] in ("add", "install", "remove", "api"):
            break
        named.append(word)
    return " ".join(named)


def _looks(step: Step) -> bool:
    name, words = _command_name(step), step.words
    redirected = any(
        _WRITES_A_FILE.match(word) and following != "/dev/null"
        for word, following in zip(words, [*words[1:], ""], strict=False)
    )
    if redirected or name in _ALWAYS_CHANGE or any(word.startswith(_WRITING_OPTIONS.get(name, ())) for word in words):
        return False
    operands = [word for word in words if word[0] != "-" and ">" not in word]
    return (
        step.program in SETUP
        or step.program in _LOOKING_PROGRAMS
        or name == "gh api"
        or not {"--version", "--help"}.isdisjoint(words)
        or not _LOOKING_VERBS.isdisjoint([*name.split()[1:], *operands[:1]])
        or operands[:2] in (["stash", "list"], ["worktree", "list"])
        or (len(operands) == 1 and operands[0] in _LISTING_VERBS)
    )


@lru_cache(maxsize=8192)
def work_in(tool: str, subject: str) -> tuple[str, ...]:
    """The names of what a call does besides looking, such as `mise run lint` and `git commit`, or its tool's."""
    if tool == "terminal":
        return tuple(dict.fromkeys(_command_name(step) for step in steps(subject) if not _looks(step)))
    words = {word.lower() for word in _TOOL_WORD.findall(canonical(tool))}
    lists = tool == "execute_code" and _LISTS_FILES.search(subject)
    return () if lists or words & _LOOKING_TOOL_WORDS or tool_info(tool).bookkeeping else (tool,)


def only_looks(tool: str, subject: str) -> bool:
    return not work_in(tool, subject)


def change_made(tool: str, subject: str, failed: bool = False, result: bytes = b"") -> str:
    """The name of what a call changed things with, or "" if it left them as they were."""
    if failed and not _LEFT_HALF_DONE.search(result):
        return ""
    changing = [name for name in work_in(tool, subject) if not _CHECKING.search(name)]
    return changing[-1] if changing else ""

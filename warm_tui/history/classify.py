"""A session's category and task type, from what its calls did."""

from enum import StrEnum
from typing import Any

from warm_tui.core.shell.lexer import is_simple
from warm_tui.core.shell.steps import SETUP, steps
from warm_tui.hermes.tools import canonical

CATEGORY_SHARE = 0.4
TASK_TYPE_SHARE = 0.6


class Category(StrEnum):
    CODING = "coding"
    RESEARCH = "research"
    OPS = "ops"
    GENERAL = "general"


class TaskType(StrEnum):
    CODE = "code"
    FILE = "file"
    RESEARCH = "research"
    MIXED = "mixed"


# Each call has a one-letter kind, so that a session's calls are a string that counts quickly.
CODE, READ, FILE, WEB, RECALL, OPS, OTHER = "crfwso-"
_KINDS = {
    "execute_code": CODE,
    "read_file": READ,
    **dict.fromkeys(("write_file", "patch", "search_files"), FILE),
    **dict.fromkeys(("web_search", "web_extract"), WEB),
    **dict.fromkeys(("session_search", "fact_store"), RECALL),
    **dict.fromkeys(("terminal", "process", "cronjob", "send_message"), OPS),
}
_CATEGORIES = {Category.CODING: CODE + READ + FILE, Category.RESEARCH: WEB + RECALL + READ, Category.OPS: OPS}
_TASK_TYPES = {TaskType.CODE: CODE, TaskType.FILE: READ + FILE, TaskType.RESEARCH: WEB}

_RUNS_CODE = """
    pytest py.test tox nox unittest jest vitest mocha rspec phpunit ctest bats coverage playwright
    python py pypy ipython node deno bun tsx ts-node ruby perl php lua julia Rscript java scala elixir dart
    gcc g++ cc c++ clang clang++ rustc javac kotlinc tsc swift swiftc ghc zig nvcc make cmake ninja meson bazel
    go cargo mvn mvnw gradle gradlew sbt dotnet mix cabal stack flutter rake rails
    pip pipx uv uvx poetry pdm hatch pipenv conda mamba micromamba npm npx yarn pnpm gem bundle composer
    apt apt-get dpkg dnf yum apk pacman brew mypy pyright ruff flake8 pylint black isort eslint prettier
"""
_LOOKS_AT_FILES = """
    git grep egrep fgrep rg ag ack cat bat ls dir tree find fd head tail less more wc stat file diff cmp
    sed awk cut sort uniq nl jq yq pwd realpath readlink locate strings xxd hexdump od tac
"""
_PROGRAMS = {**dict.fromkeys(_RUNS_CODE.split(), CODE), **dict.fromkeys(_LOOKS_AT_FILES.split(), FILE)}


def call_kind(tool: str, arguments: dict[str, Any] | None) -> str:
    if tool == "terminal":
        command = arguments.get("command") if arguments else None
        return _command_kind(command) if type(command) is str else OPS
    return _KINDS.get(tool) or _KINDS.get(canonical(tool)) or (WEB if tool.startswith("browser") else OTHER)


def _command_kind(command: str) -> str:
    """Running code anywhere in a chain counts first; otherwise the first real step decides. Filters do not count."""
    if (kind := _PROGRAMS.get(command.partition(" ")[0])) and (kind == CODE or is_simple(command)):
        return kind
    first, after_setup = "", False
    for step in steps(command):
        if step.joint == "|" and not after_setup:
            continue
        if after_setup := step.program in SETUP:
            continue
        kind = _PROGRAMS.get(step.program) or (CODE if step.program.endswith((".py", ".js", ".rb")) else OPS)
        if kind == CODE:
            return CODE
        first = first or kind
    return first or OPS


def _share(kinds: str, letters: str) -> float:
    return sum(map(kinds.count, letters)) / len(kinds) if kinds else 0.0


def category_shares(kinds: str) -> dict[Category, float]:
    return {name: _share(kinds, letters) for name, letters in _CATEGORIES.items()}


def task_type_shares(kinds: str) -> dict[TaskType, float]:
    return {name: _share(kinds, letters) for name, letters in _TASK_TYPES.items()}


def category(kinds: str) -> Category:
    return next((name for name, share in category_shares(kinds).items() if share > CATEGORY_SHARE), Category.GENERAL)


def task_type(kinds: str) -> TaskType:
    return next((name for name, share in task_type_shares(kinds).items() if share > TASK_TYPE_SHARE), TaskType.MIXED)

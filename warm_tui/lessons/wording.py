"""A check as the operator typed it: tidied, and refused with the cause if it could never do what it says."""

import difflib
import re
from dataclasses import replace
from typing import Any

from warm_tui.core.checks.advised import call_of
from warm_tui.core.checks.calls import SHELL
from warm_tui.core.checks.check import KEYS, Check, Kind, alternatives
from warm_tui.core.checks.evaluator import breaks
from warm_tui.core.checks.globs import Globs
from warm_tui.core.checks.words import read_words, without_placeholders, words_of
from warm_tui.core.display import one_line
from warm_tui.core.errors import WarmError
from warm_tui.core.shell.lexer import simples_in
from warm_tui.core.shell.programs import PROGRAMS
from warm_tui.hermes.tools import TOOLS, canonical

TEXT_CHARS = 400
MOST_TEXTS = 60

_TOOL = re.compile(r"[a-z0-9_-]{1,64}")
# What other agents call Hermes's tools.
_OTHER_NAMES = {
    **dict.fromkeys(("", "bash", "shell", "sh", "zsh", "command", "exec", "run_command", "run_terminal_cmd"), SHELL),
    "write": "write_file",
    "edit": "patch",
    "edit_file": "patch",
    "read": "read_file",
    "grep": "search_files",
}
_OPTIONS_OF = {
    Kind.COMMAND: ("avoid", "use", "on_branch"),
    Kind.FILE: ("editing", "adding", "reading", "except"),
    Kind.ORDER: ("require", "before", "before_finishing", "after_editing"),
}
_GOES_WITH = {
    "on_branch": "--avoid",
    "adding": "--editing",
    "except": "--editing or --reading",
    **dict.fromkeys(("before", "before_finishing", "after_editing"), "--require"),
}
# Each is a sign that the text is no glob, with what to write.
_NO_GLOB = {
    re.compile(r"^!"): "Give what it leaves out with --except",
    re.compile(r"^\^|\$$|\\\.|\(.*\|"): "It is read as in .gitignore, and not as a regular expression",
    re.compile(r"^[^{]*[,;]| \*| or "): "Give each glob on its own",
    re.compile(r"""^['"]|\{[^}]*$"""): "Give it without quotes, and close each brace",
    re.compile(r"(?:^|/)\.\.(?:/|$)|^\.?/?$|^\$(?!\{?HOME)"): "Give a path below the lesson's folder, or a whole one",
    re.compile(r"\w\\[\w*]"): "Write / between folders",
}
# Each is a sign that no call would have these words, with what to write. It is tried on all but their quoted text.
_NO_WORDS = {
    re.compile(r"^\^|\\[sbw]|^(?:git )?\w+\.\*"): "They are plain words, and no regular expression",
    re.compile(r"^[A-Z]\w*\(|^(?:Write|Edit|Read|Bash)\b"): "Give a command's own words, or use --editing or --reading",
    re.compile(r"^\||\|$"): "Give a program on each side of the pipe",
    re.compile(r"""['"]"""): "Close the quote",
    re.compile(r" (?:or|and|OR|AND)(?: |$)|^\S+, "): "Give each call in an option of its own",
    re.compile(r"<<"): "For a here-document that goes into a file, give: cat > *",
    re.compile(r"^\w+ the "): "Give the command itself, such as: make test",
    re.compile(r"^[A-Z]{3,}(?: |$)"): "Open with the program that is given them, as in: psql DROP TABLE",
    re.compile(r"^\*?\.\w[^/ ]*$"): "For a file, use --editing or --reading",
    re.compile("(?:^| )[\N{EN DASH}\N{EM DASH}“‘]"): "Type a plain dash or quote in place of the typographic one",
}
_QUOTED = re.compile(r"""'[^']*'|"[^"]*"|\\['"]""")
_NO_BRANCH = re.compile(r"[\s,]|^(?:refs|origin)/")


def tool_named(name: str) -> str:
    """Return Hermes's name for a tool. One that is not known here may be a plugin's, unless it is a slip for ours."""
    tool = canonical(name.strip().casefold())
    tool = _OTHER_NAMES.get(tool, tool)
    if not _TOOL.fullmatch(tool):
        raise WarmError(f"'{one_line(name, 40)}' is no tool's name. Give one such as terminal or write_file.")
    if tool not in TOOLS and (meant := difflib.get_close_matches(tool, TOOLS, 1, 0.85)):
        raise WarmError(f"Hermes has no tool '{tool}', so no call would match. Did you mean {meant[0]}?")
    return tool


def split_tool(words: str) -> tuple[str, str]:
    """Return the tool that the words are about, and the rest of them."""
    first, _, rest = words.partition(" ")
    return (first, rest) if first in TOOLS or ("_" in first and _TOOL.fullmatch(first)) else (SHELL, words)


def for_tool(check: Check, tool: str) -> Check:
    """Return the check with each --avoid as words among that tool's arguments. With none, every call is avoided."""
    if (tool := tool_named(tool)) == SHELL:
        return check
    rests = (words.removeprefix(f"{tool} ") if words != tool else "" for words in check.avoid or ("",))
    return replace(check, avoid=tuple(f"{tool} {rest}".strip() for rest in rests))


def written_by_a_model(data: Any) -> Check:
    """Return the check in a model's answer. Raises WarmError if it has what stood in for a value in the request."""
    from warm_tui.templates.cleaning.masking import MASK  # It is slow to load, and no list needs it.

    check = Check.from_data(data)
    if any(mask in text for text in check.texts for mask in (MASK, "@example.com", "[…]")):
        raise WarmError("It rests on a value that cleaning took out.")
    return check


def checked(check: Check, as_typed: bool = False) -> Check:
    """Return it tidied. Raises WarmError if it could never match, or never be kept."""
    if len(check.texts) > MOST_TEXTS or any(len(text) > TEXT_CHARS for text in check.texts):
        raise WarmError(f"A check may have {MOST_TEXTS} texts of at most {TEXT_CHARS} characters each.")
    tidied = {key: _tidy(value) if key != "adding" else value for key, value in check.data().items()}
    check = Check.from_data(tidied)
    _refuse_a_mixture(check)
    required = [words for each in check.require for words in alternatives(each)]
    for words in (*check.avoid, *required, *filter(None, [check.before])):
        _refuse_wrong_words(words, as_typed)
    for glob in (*check.editing, *check.reading, *check.excepting, *check.after_editing):
        if advice := next((advice for sign, advice in _NO_GLOB.items() if sign.search(glob)), ""):
            raise WarmError(f"No file would match '{one_line(glob, 40)}'. {advice}.")
    if wrong := next(filter(_NO_BRANCH.search, check.on_branch), ""):
        raise WarmError(
            f"No branch would match '{one_line(wrong, 40)}'. Give each local name on its own, such as main."
        )
    _refuse_what_undoes_itself(check, as_typed)
    return check


def _tidy(value: bool | str | list[str]) -> bool | str | list[str]:
    """People copy words from a rule or a terminal, with the backticks or the prompt."""
    if isinstance(value, list):
        return list(dict.fromkeys(str(_tidy(text)) for text in value))
    if isinstance(value, bool):
        return value
    return re.sub(r"^`([^`]*)`$", r"\1", " ".join(value.split())).strip().removeprefix("$ ")


def _option(key: str) -> str:
    return f"--{key.replace('_', '-')}"


def _refuse_a_mixture(check: Check) -> None:
    given = check.data()
    firsts = [_option(own[0]) for keys in _OPTIONS_OF.values() if (own := [key for key in keys if key in given])]
    if len(firsts) > 1:
        raise WarmError(f"A lesson has one kind of check, so {firsts[0]} and {firsts[1]} need a lesson each.")
    for key in (key for key in KEYS if key in given and key in _GOES_WITH):
        if not any(option[2:] in given for option in _GOES_WITH[key].split(" or ")):
            raise WarmError(f"{_option(key)} needs {_GOES_WITH[key]} beside it.")
    if check.require and bool(check.before) == check.before_finishing:
        raise WarmError("--require needs either --before, with the call that must wait, or --before-finishing.")


def _refuse_wrong_words(words: str, as_typed: bool) -> None:
    shown, plain = one_line(words, 40), words_of(words)
    if not plain:
        raise WarmError(f"'{shown}' has no word to look for. Give some, such as: git push main")
    line = without_placeholders(words).strip()
    if as_typed or tool_named(split_tool(words)[0]) != SHELL:
        return  # They are looked for as they stand.
    if advice := next((advice for sign, advice in _NO_WORDS.items() if sign.search(_QUOTED.sub("_", line))), ""):
        raise WarmError(f"No call would match '{shown}'. {advice}.")
    if line.endswith("&") or any(each.joint not in ("", "|") or each.substituted for each in simples_in(line)):
        raise WarmError(f"'{shown}' must be the words of one command or pipe, with no && or ; or & or $( among them.")
    if plain[0].startswith("-") or not read_words(words).stages:
        raise WarmError(f"'{shown}' must open with a program or a tool, such as: git commit {shown}")
    if plain[0] not in PROGRAMS and plain[0].lower() in PROGRAMS:
        raise WarmError(f"No call would match '{shown}'. Write {plain[0].lower()} in lower case.")


def _paths_like(glob: str) -> list[str]:
    """Return a shallow path and a deep one that the glob matches, with its other wild cards left standing."""
    glob = glob.strip("/") if "/" in glob.rstrip("/") else f"**/{glob.rstrip('/')}"
    return [glob.replace("**/", "").replace("**", "a"), glob.replace("**", "a/b/c")]


def _refuse_what_undoes_itself(check: Check, as_typed: bool) -> None:
    for words in () if as_typed else check.avoid:
        call = call_of(words)
        let_through = (use for use in check.use if not breaks(call, Check((words,), (use,))))
        if breaks(call, Check((words,))) and (use := next(let_through, "")):
            raise WarmError(
                f"A call with `{use}` is always let through, and every `{words}` has that."
                " Give words that only the right way has, or none."
            )
    excepted = Globs(check.excepting, overlapping=False)
    paths = [path for glob in (*check.editing, *check.reading) for path in _paths_like(glob)]
    if paths and all(excepted.match(f"/{path}", path) for path in paths):
        raise WarmError("--except leaves out every file that the check is about. Give it a narrower glob.")
    for required in check.require if check.before else ():
        calls = [call_of(words) for words in alternatives(required)]
        if all(any(read_words(check.before).matches(call, at) for at in range(len(call.runs))) for call in calls):
            raise WarmError(f"`{required}` is itself a `{check.before}`, so it could never come first.")

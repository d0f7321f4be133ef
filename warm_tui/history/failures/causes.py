"""Why a call failed, said so that one cause reads the same whatever its paths, names, numbers and language."""

import re
from functools import lru_cache

from msgspec.structs import replace

from warm_tui.core.checks.signs import plain_text
from warm_tui.core.display import one_line, printable
from warm_tui.core.shell.programs import PROGRAMS, UNKNOWN, program_name
from warm_tui.core.shell.steps import SETUP, steps
from warm_tui.hermes.content import readable_text
from warm_tui.hermes.envelope import plain_object, unwrap
from warm_tui.hermes.tools import canonical
from warm_tui.history import wording
from warm_tui.history.failures import instructions, refusals
from warm_tui.history.failures.particulars import gist_of
from warm_tui.history.failures.records import (
    BLIP,
    BROKEN,
    MODULE,
    NAME_CHARS,
    OPTION,
    OTHER,
    PATH,
    PERMISSION,
    PROGRAM,
    WORD,
    WORK,
    Cause,
)
from warm_tui.history.wording import holds

EDGE_CHARS = 2500
LINE_CHARS = 1000
# An error longer than this seldom comes twice, so it is not worth remembering.
REPEATED_CHARS = 400


_OPEN, _CLOSE = "['\"`‘„«“]? ?", " ?['\"`’“»”]?"
_FLAG = rf"{_OPEN}(?P<culprit>-{{0,2}}[\w][\w.-]*)"
# What a line must hold to be worth the pattern, the kind of cause, and the pattern.
_SPECIFIC = [
    (frozenset(hints.split("|")), kind, re.compile(pattern))
    for hints, kind, pattern in (
        (
            "interpreter|required file",
            BROKEN,
            rf"^{wording.SHELL_SPEAKING}(?P<culprit>[^:]+): .*(?:interpreter|required file)",
        ),
        ("command not found", PROGRAM, r"command not found: (?P<culprit>\S+)"),
        (
            "sh:|sh :|sh.exe|sudo: ",
            PROGRAM,
            rf"^(?:{wording.SHELL_SPEAKING}"
            rf"|sudo: )(?:exec: )?(?P<culprit>[^\s:]+) ?[:：] ?(?:{wording.NO_SUCH_COMMAND})",
        ),
        ("command not found", PROGRAM, r"^(?P<culprit>[^\s:]+): command not found"),
        ("is not recognized as", PROGRAM, r"(?:The term )?'(?P<culprit>[^']+)' is not recognized as"),
        (
            "env: |failed to run command",
            PROGRAM,
            rf"^(?:\S*env:|\w+: failed to run command) {_OPEN}(?P<culprit>[\w.+-]+){_CLOSE}: No such",
        ),
        (
            "No module named|Cannot find ",
            MODULE,
            rf"(?:No module named|Cannot find (?:module|package)) {_OPEN}(?P<culprit>@?[\w-]+(?:/[\w-]+)?)",
        ),
        (
            "option|flag|argument|switch|predicate",
            OPTION,
            r"(?i:(?:unrecogni[sz]ed|unknown|invalid|illegal|unexpected|no such|bad|unsupported) (?:shorthand |long "
            r"|command.line )?"
            rf"(?:option|flag|switch|predicate|argument(?=s?:? {_OPEN}-))s?"
            rf"|flag provided but not defined):? ?(?:-- )?{_FLAG}",
        ),
        (
            "option|argument",
            OPTION,
            r"(?:option |Found argument ')(?P<culprit>-[\w-]+)(?:: is unknown|' which wasn't| not recog)",
        ),
        (
            "No rule to make|Missing script|nknown|invalid choice|o such |spec ",
            WORD,
            r"(?:No rule to make target|Missing script:|[Uu]nknown (?:sub)?command:?|Unknown JSON field:"
            r"|invalid choice:"
            rf"|[Nn]o such (?:sub)?command:?|src refspec|pathspec) {_OPEN}(?P<culprit>[\w][\w:-]*)(?![\w/]|\.\w)",
        ),
        (" is not a ", WORD, r"'(?P<culprit>[\w-]+)' is not a \w+ command"),
    )
]
_HINTS = tuple(frozenset().union(*(hints for hints, _, _ in _SPECIFIC)))
_ANY_SHELL_COMPLAINT = re.compile(rf"{wording.SHELL_SPEAKING}(?P<culprit>[^\s:]+) ?[:：] ?\S")
_NO_PATH, _DENIED = wording.NO_SUCH_FILE.split("|"), wording.PERMISSION_DENIED.split("|")
_PATH_TROUBLE = (*_NO_PATH, *_DENIED)
_TEST_WORDS = (" failed", " failing", "FAIL", "AssertionError", "= ERRORS =")
_TESTS_FAIL = re.compile(
    r"(?<![\w:.])[1-9]\d* (?:failed|failing)\b|^FAILED\b|^FAIL\b|^--- FAIL|test result: FAILED|^(?:E +)?AssertionError"
    r"|^=+ (?:FAILURES|ERRORS) =|::\S+ FAILED\b"
)
# What a compiler, a linter or a merge finds wrong with the work itself.
_CODE_FAULT = re.compile(
    r"\S+\.\w+[:(]\d+[:,)].*(?:error|undefined)|\S+\.\w+:\d+:\d+: |error\[E\d+\]|Found \d+ errors?|✖ \d+ problems?"
    r"|^CONFLICT \("
)
_UNKNOWN_NAME = re.compile(r"(?:\bname|no attribute|keyword argument) '(\w+)'")
_NO_SUCH_PATH = re.compile(r"\b(?i:file|path|directory|folder) (?:\S+ )?does not exist")
_CMDLET = re.compile(r"[A-Z][a-z]+-[A-Z][A-Za-z]+")
_EXCEPTION = re.compile(r"(?:E +)?(?:\w+\.)*(\w*(?:Error|Exception))(?::|$)")
_BLIP = re.compile(
    r"timed? ?out|temporary failure|connection reset|could not resolve host|network is unreachable|rate.?limit"
    r"|too many requests|\b(?:http|status|error|answered)\D{0,8}(?:404|410|429|50[234])\b|econnreset|etimedout"
    r"|eai_again"
    r"|service unavailable|bad gateway",
    re.IGNORECASE,
)
_NAMED_PATH = re.compile(r"""['"‘`]([^'"’`]+)['"’`]|not found: (.+)|: ((?:[A-Za-z]:)?[^\s:]+): [^:]+$""")
_SPEAKER = re.compile(r"([\w./+-]{1,200}?)(?:\[\d+\])?: ")
_ADVICE = re.compile(r"\.? (?:Available tools|Did you mean|Similar files)\b.*")
_BUGS = frozenset(
    f"{name}Error"
    for name in "Syntax Indentation Name Type Value Key Index Attribute ZeroDivision Overflow Recursion"
    " Reference Import".split()
)
_LABELLED = re.compile(r"(?:\S+: )?(?:error|fatal|E)(?:\[\w+\])?: ", re.IGNORECASE)
_ON_THE_WAY = frozenset("which ls mkdir rm cp cat touch chmod pwd".split())
_ERROR_FIELDS = ("output", "error", "message", "stderr", "detail", "reason")


def error_text(result: bytes | None) -> str:
    """What a failed call said, or both ends of that."""
    fields = plain_object(result or b"") or unwrap(result or b"").fields
    said = [value for key in _ERROR_FIELDS if type(value := fields.get(key)) is str and value] if fields else []
    if fields and type(near := fields.get("similar_files")) is list:
        said.append(f"Similar files {' '.join(map(str, near))}")
    text = "\n".join(said) if said or (fields and "output" in fields) else plain_text(readable_text(result))
    if len(text) > 2 * EDGE_CHARS:
        text = text[:EDGE_CHARS].rpartition("\n")[0] + "\n" + text[-EDGE_CHARS:].partition("\n")[2] or text[:EDGE_CHARS]
    return text


def cause_of(tool: str, command: str, text: str, reason: str) -> Cause:
    """`command` is the shell line if there is one, `text` comes from `error_text`, and `reason` is the verdict's."""
    find = _known_cause if len(text) < REPEATED_CHARS else _with_instruction
    cause = find(canonical(tool), _programs(command), text, reason)
    path = cause.culprit if cause.kind == PATH else ""
    if path and path not in command and path in command.replace("\\", ""):
        # It keeps no line, since every missing file has the same words, and those must not become its sign.
        return Cause("backslashes", OTHER, "the shell takes the backslashes out of a path", "", "")
    return cause


def _with_instruction(tool: str, programs: tuple[str, ...], text: str, reason: str) -> Cause:
    cause = _cause(tool, programs, text, reason)
    told = instructions.after(cause.line, text) if cause.kind in (OTHER, OPTION, WORD, PERMISSION) else ""
    return replace(cause, instruction=told) if told else cause


@lru_cache(maxsize=2048)
def _programs(command: str) -> tuple[str, ...]:
    """Those that do the work come before filters and set-up."""
    chain = sorted(
        steps(command), key=lambda step: (step.program in SETUP, step.joint == "|", step.program in _ON_THE_WAY)
    )
    return tuple(step.words[1] if step.words[:1] == ["-m"] and step.words[1:] else step.program for step in chain)


def _cause(tool: str, programs: tuple[str, ...], text: str, reason: str) -> Cause:
    runs = tool in ("terminal", "execute_code", "process")
    program = programs[0] if programs else tool
    if reason.endswith("timed out"):
        return Cause(f"{program} timed out", BLIP, f"{program}: timed out", "timed out", program)
    lines = [line.strip()[:LINE_CHARS] for line in printable(text).split("\n") if line and not line.isspace()]
    if lines and (refusal := refusals.cause_of(lines[0], program)):
        return refusal
    if "syntax error near" in text or "unexpected EOF while looking" in text:
        line = next((line for line in lines if "syntax error" in line or "unexpected EOF" in line), reason)
        return Cause("shell syntax", OTHER, "the shell cannot read the command", line, "")
    if runs and (hints := holds(text, _HINTS)):
        for line in _holding(lines, hints):
            if found := _specific(line, holds(line, hints), programs, program):
                return found
    if reason.startswith("exit 127"):
        # The code means the same in every language.
        for line in lines:
            if complaint := _ANY_SHELL_COMPLAINT.match(line):
                return _missing(PROGRAM, complaint["culprit"], line, programs)
    if runs and (failing := _failing_test(text)):
        return Cause(f"{program} tests fail", WORK, f"{program}: tests fail", failing, program)
    if runs:
        cause = _general(tool, programs, _line_of_output(lines) or reason.partition(": ")[2] or reason)
        # A line that is only a path or a number is output, and says nothing of the cause.
        says_nothing = not any(map(str.isalpha, cause.name.removeprefix(f"{cause.program}: ")))
        return _general(tool, programs, reason.partition(": ")[0]) if says_nothing else cause
    # A result that only its verdict calls a failure, such as a read past the end, has no error of its own.
    told = next((line for line in lines if reason[:30].rstrip("…") in " ".join(line.split())), None)
    told = lines[0] if lines and reason == "the tool does not exist" else told
    if told is not None and (told.endswith(":") or wording.SUMMARY.match(told)):
        told = " ".join(lines[lines.index(told) :][:2])
    return _general(tool, (), _ADVICE.sub("", told or reason))


_known_cause = lru_cache(maxsize=2048)(_with_instruction)


def _holding(lines: list[str], phrases: list[str]) -> list[str]:
    """The lines that hold any of the phrases, in order."""
    held = {line for phrase in phrases for line in lines if phrase in line}
    return [line for line in lines if line in held] if held else []


def _failing_test(text: str) -> str:
    words = holds(text, _TEST_WORDS)
    line = next(filter(_TESTS_FAIL.search, _holding(text.split("\n"), words)), "") if words else ""
    return printable(line).strip()[:LINE_CHARS]


def _specific(line: str, held: list[str], programs: tuple[str, ...], program: str) -> Cause | None:
    for hints, kind, pattern in _SPECIFIC:
        if not hints.isdisjoint(held) and (found := pattern.search(line)):
            culprit = found["culprit"]
            if kind in (PROGRAM, BROKEN):
                return _missing(kind, culprit, line, programs)
            if kind == MODULE:
                return Cause(f"module {culprit}", kind, f"No module named '{culprit}'", line, program, culprit)
            program = _speaker(line, programs) or program
            if kind == OPTION and culprit[0] != "-":
                culprit = ("-" if len(culprit) == 1 else "--") + culprit
            what = f"no flag {culprit}" if kind == OPTION else f"does not know '{culprit}'"
            return Cause(f"{program} {what}", kind, f"{program}: {what}", line, program, culprit)
    return None


def _missing(kind: str, called: str, line: str, programs: tuple[str, ...]) -> Cause:
    name = called.replace("\\", "/").rpartition("/")[2]
    through = next((each for each in programs if PROGRAMS.get(each, UNKNOWN).runs_elsewhere), "")
    if through and program_name(name) not in programs:
        return Cause(f"{through} has no {name}", OTHER, f"{through}: {name} is missing there", line, through)
    if _CMDLET.fullmatch(name):
        return Cause("cmdlet", OTHER, "this shell does not know PowerShell's commands", line, "")
    if kind == BROKEN:  # pip and pip3 are one script.
        name = program_name(name)
        return Cause(f"broken {name}", kind, f"{name}: bad interpreter", line, name, name)
    return Cause(f"program {name}", kind, f"{name}: command not found", line, program_name(name), name)


def _speaker(line: str, programs: tuple[str, ...]) -> str:
    spoken = _SPEAKER.match(line)
    return name if spoken and (name := program_name(spoken[1])) in programs else ""


def _line_of_output(lines: list[str]) -> str:
    """A traceback ends on its cause. Other programs give the cause first, and what followed from it after."""
    if raised := next((line for line in reversed(lines[-6:]) if _EXCEPTION.match(line) and line[:5] != "Error"), None):
        return raised
    # The system's own words for a trouble follow a colon, in every language.
    spoken = [line for line in lines if ":" in line or "：" in line]
    if labelled := next(filter(_tells, filter(_LABELLED.match, spoken)), None):
        return labelled
    whole = "\n".join(lines).lower()
    lowered, words = whole.split("\n"), holds(whole, wording.ERROR_WORDS)
    errors = set(_holding(lowered, words))
    troubles = set(_holding(spoken, holds("\n".join(spoken), _PATH_TROUBLE)))
    for line, lower in zip(lines, lowered, strict=True) if errors or troubles else ():
        if (lower in errors or line in troubles) and _tells(line):
            return line

    return next(filter(_tells, reversed(lines)), lines[-1] if lines else "")


def _tells(line: str) -> bool:
    return not wording.SUMMARY.match(line)


@lru_cache(maxsize=2048)
def _general(tool: str, programs: tuple[str, ...], line: str) -> Cause:
    program = _speaker(line, programs) or (programs[0] if programs else tool)
    if holds(line, _NO_PATH) or ("does not exist" in line and _NO_SUCH_PATH.search(line)):
        path = next((part for found in _NAMED_PATH.findall(line) for part in found if part), "")
        return Cause("path", PATH, "a path that does not exist", line, program, path.strip())
    raised, denied = _EXCEPTION.match(line), holds(line, _DENIED)
    gist = gist_of(line, program)
    if denied and "publickey" not in line:
        return Cause(f"{program} denied", PERMISSION, f"{program}: permission denied", line, program)
    kind = OTHER
    if _BLIP.search(line):
        kind = BLIP
    elif tool in ("terminal", "execute_code") and ((raised and raised[1] in _BUGS) or _CODE_FAULT.search(line)):
        kind = WORK
    if raised and kind == WORK:
        unknown = _UNKNOWN_NAME.search(line)
        return Cause(f"raised {gist}", kind, one_line(gist, NAME_CHARS), line, program, unknown[1] if unknown else "")
    # Many programs pass on the same words from ssh or a library, so a line that says enough stands alone.
    alone = programs and len(gist.split()) >= 4 and not _speaker(line, programs)
    return Cause(
        gist if alone else f"{program} {gist}", kind, one_line(f"{program}: {gist}", NAME_CHARS), line, program
    )

"""Judge a shell command by its exit code, allowing for codes that mislead either way."""

import re
from itertools import pairwise
from typing import Any

from warm_tui.core.checks.failures import LAST_LINES, has_a_fallback, summary_of_failure
from warm_tui.core.shell.lines import commands_in
from warm_tui.core.shell.programs import program_name
from warm_tui.core.shell.steps import SETUP, Step, steps
from warm_tui.history.verdicts.outcome import OK, UNKNOWN, Judgement, failed
from warm_tui.history.wording import NO_SUCH_COMMAND, NO_SUCH_FILE, PERMISSION_DENIED, SHELL_SPEAKING

EDGE_CHARS = 3000
LINE_CHARS = 400

EXIT_ZERO: Judgement = (OK, "exit 0")
_SERVICE_QUESTIONS = frozenset(("status", "is-active", "is-enabled", "is-failed"))

_SHELL_COMPLAINT = re.compile(
    r"(?:\S*/)?(?:ba|z|da|k)?sh(?:\.exe)?: .*(?:not found|No such file|Permission denied|bad interpreter|syntax error"
    r"|cannot execute|Is a directory|Not a directory|unexpected EOF|unbound variable|bad substitution|cannot create)"
    r"|.{1,80} is not recognized as (?:an internal|the name of)"
    r"|\(?(?:zsh|eval)\)?:\d*:? (?:no matches found|command not found|parse error|bad pattern)"
    rf"|{SHELL_SPEAKING}.*(?:{NO_SUCH_COMMAND}|{NO_SUCH_FILE}|{PERMISSION_DENIED})"
)
_COMPLAINT = re.compile(
    r"No such file|Permission denied|not permitted|[Cc]annot |can't |No module named|not found|[Ii]nvalid |[Uu]nable to"
    r"|unrecognized |[Uu]nknown option|Is a directory|Not a directory|missing operand|[Ee]rror|\*\*\*"
    rf"|^\(\d+\) |[Ff]ailed|{NO_SUCH_FILE}|{PERMISSION_DENIED}"
)
_SPEAKER = re.compile(r"([\w./\\:+-]{1,200}?)(?:\[\d+\])?: (.*)")
# How every complaint starts: "ls: ", "/bin/sh :", "(eval):1: ", "'ls' is not recognized".
_MAY_COMPLAIN = re.compile(r"\S*?(?:: |sh(?:\.exe)? ?:)|.{1,80}? is not recognized")
_EXCEPTION = re.compile(r"(?:E +)?(?:[\w.]*(?:Error|Exception)|KeyboardInterrupt)(?: \[\w+\])?(?:: |$)")
_ECHOED_STATUS = re.compile(r"(?:exit|status|code|rc|ret)\w{0,6}[ _a-z]{0,8}[:= ] ?(\d{1,3})\W{0,8}$|^(\d{1,3})$", re.I)
_HTTP_STATUS = re.compile(r"^HTTP/[\d.]+ \d{3}", re.MULTILINE)
_HTTP_FAILURE = re.compile(r"HTTP/[\d.]+ ([45]\d\d)\b")
_ERROR_WORDS = re.compile(r"error|fail|fatal|denied|not found|no such|cannot|can't|unable|refused")
TRACEBACK = "Traceback (most recent call last)"


def judge_terminal(arguments: dict[str, Any], fields: dict[str, Any]) -> Judgement | None:
    code, output, command = fields.get("exit_code"), fields.get("output"), arguments.get("command")
    if type(code) is not int:
        return None
    output = output if type(output) is str else ""
    command = command if type(command) is str else ""
    if code == 0:
        if "pid" in fields and "session_id" in fields:
            return UNKNOWN, "only started, in the background"
        return _judge_exit_zero(command, output)
    if "[Command interrupted" in output[-200:]:
        return UNKNOWN, "interrupted before it finished"
    if code == 124 or "[Command timed out" in output[-200:]:
        return failed(f"exit {code}: timed out")
    if code in (1, 3, 141) and (answer := _answer(code, steps(command), output, fields.get("exit_code_meaning"))):
        return OK, f"exit {code}, but {answer}"
    line = telling_line(output)
    return failed(f"exit {code}: {line}" if line else f"exit {code}")


def may_mask(command: str) -> bool:
    """Whether it can exit 0 though a part of it failed."""
    joined = "|" in command or "&" in command or ";" in command or "\n" in command
    return joined or "curl" in command or "-exec" in command or " push" in command


def _judge_exit_zero(command: str, output: str) -> Judgement:
    if not may_mask(command) and output.find(TRACEBACK, -EDGE_CHARS) < 0:
        return EXIT_ZERO
    ending = command.rstrip()
    if ending.endswith("&") and not ending.endswith(("&&", "\\&")):
        complaint = _hidden_failure(steps(command), output)
        return failed(f"exit 0, but {complaint}") if complaint else (UNKNOWN, "only started, in the background")
    if "$?" in command and (status := _echoed_status(command, output)):
        before_the_echo = output.rstrip().rpartition("\n")[0]
        return failed(f"exit 0, but the command before echo exited {status}: {telling_line(before_the_echo)}")
    if complaint := _hidden_failure(steps(command), output):
        return failed(f"exit 0, but {complaint}")
    if "curl" in command and "HTTP/" in output and (statuses := _HTTP_STATUS.findall(output, 0, EDGE_CHARS)):
        refused = _HTTP_FAILURE.match(statuses[-1])
        return failed(f"exit 0, but the server answered {refused[1]}") if refused else EXIT_ZERO
    return EXIT_ZERO


def _edges(output: str) -> str:
    if len(output) <= 2 * EDGE_CHARS:
        return output
    return output[:EDGE_CHARS].rpartition("\n")[0] + "\n" + output[-EDGE_CHARS:].partition("\n")[2]


def _echoed_status(command: str, output: str) -> int:
    chain = steps(command)
    if len(chain) < 2 or not chain[-1].row.prints_operands or "$?" not in " ".join(chain[-1].words):
        return 0
    found = _ECHOED_STATUS.search(output[-100:].rstrip().rpartition("\n")[2].strip())
    status = int(found[1] or found[2]) if found else 0
    return 0 if status and _answer(status, chain[:-1], output, None) else status


def _only_show(chain: list[Step]) -> bool:
    return all(step.only_shows for step in chain)


def _hidden_failure(chain: list[Step], output: str) -> str:
    """The line which shows that a step failed, though the chain as a whole did not say so."""
    lines = list(filter(None, map(str.rstrip, _edges(output).split("\n"))))
    # `a || b` with a real b is a fallback that worked, so only the end of the output can speak against it.
    recovers = has_a_fallback(chain)
    for spoken in [line for line in lines[-1 if recovers else 0 :] if ":" in line or "recognized" in line]:
        if _MAY_COMPLAIN.match(line := spoken[:LINE_CHARS]) and _is_a_complaint(line, chain, lines):
            return line
    # `&&` passes a failure on, so only the other joints can hide one.
    may_hide = _may_hide(chain)
    if not (may_hide or TRACEBACK in output) or _only_show(chain):
        return ""
    ending = [line[:LINE_CHARS] for line in lines[-LAST_LINES:]]
    if not may_hide:
        return telling_line(output) if _EXCEPTION.match(ending[-1]) else ""
    if any(map(_EXCEPTION.match, ending[-1 if recovers else -4 :])) and (TRACEBACK in output or _has_frames(ending)):
        return telling_line(output)
    return summary_of_failure(ending[-1:] if recovers else ending)


def _is_a_complaint(line: str, chain: list[Step], lines: list[str]) -> bool:
    """By the shell, or by one of the chain's programs under its own name."""
    if _SHELL_COMPLAINT.match(line):
        is_own = not _only_show(chain) or "no matches found" in line or _names_a_word(line, chain)
        return is_own and "job control" not in line
    spoken = _SPEAKER.match(line)
    if not spoken or program_name(spoken[1]) not in {step.program for step in chain}:
        return False
    # A search that meets a folder that it may not read still gives its answer.
    stumbled = spoken[1] in ("find", "grep", "du", "rg") and "No such" not in line and _has_answer(lines)
    return bool(_COMPLAINT.search(spoken[2])) and not stumbled and not spoken[2].lower().startswith("warning")


def _may_hide(chain: list[Step]) -> bool:
    passes_on = all(step.joint in ("", "&&") for step in chain)
    return not passes_on or any(step.program == "curl" or {"-exec", "push"} & set(step.words) for step in chain)


def _names_a_word(line: str, chain: list[Step]) -> bool:
    return any(word.strip("'\"<>") + ":" in line for step in chain for word in (step.program, *step.words))


def _has_answer(lines: list[str]) -> bool:
    return any(not _COMPLAINT.search(line) for line in lines)


def _has_frames(lines: list[str]) -> bool:
    return len(lines) <= 4 or any(line.lstrip().startswith(('File "', "at ")) for line in lines)


def _answer(code: int, chain: list[Step], output: str, meaning: Any) -> str:
    """What a harmless non-zero exit means, or "" if it is a failure."""
    if not chain:
        return "no match" if "No matches" in str(meaning) and not output else ""
    last, answer = chain[-1], ""
    if code == 141 and last.program == "head":
        answer = "only because head closed the pipe"
    elif code == 3 and last.program == "systemctl" and not _SERVICE_QUESTIONS.isdisjoint(last.words):
        answer = "that only means the service is not running"
    elif code == 1 and last.row.subcommands:
        answer = commands_in(" ".join([last.program, *last.words]))[0].row.exit_1_means
    elif code == 1:
        answer = last.row.exit_1_means
        # `grep x f && echo found` stops at grep.
        asker = next((step for step in reversed(chain) if step.joint != "&&" or step.program not in SETUP), last)
        answer = answer or asker.row.exit_1_means
    if not answer or _hidden_failure(chain, output):
        return ""
    # In `make && grep x log` the code may be make's, so there any word of an error counts against it.
    uncertain = any(after.joint == "&&" and not before.only_shows for before, after in pairwise(chain))
    return "" if uncertain and _has_error_words(_edges(output)) else answer


def _has_error_words(text: str) -> bool:
    # A pattern that ignores case is several times slower, and indexing asks this of every failure.
    return text.startswith("E: ") or bool(_ERROR_WORDS.search(text.lower()))


def telling_line(output: str) -> str:
    """The line of a failed command's output that says most about why."""
    lines = [line[:LINE_CHARS] for line in map(str.strip, output[-1000:].split("\n")[-8:]) if line]
    for line in reversed(lines):
        if _has_error_words(line):
            return line
    return lines[-1] if lines else ""

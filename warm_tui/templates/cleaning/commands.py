"""Put a variable into a shell command, and leave a command that still parses and does the same."""

import re
from collections.abc import Sequence

from warm_tui.core.shell.lexer import BARE, LITERAL, SINGLE, stretches_in
from warm_tui.core.shell.programs import PROGRAMS
from warm_tui.core.shell.steps import steps
from warm_tui.templates.cleaning.secrets import Secret, find_secrets

_SUBSTITUTION = re.compile(
    r"\bs(?P<d>[/|#,@!~:])(?P<old>(?:(?!(?P=d)).){1,300})(?P=d)(?P<new>(?:(?!(?P=d)).){0,300})(?P=d)"
)
_SUBSTITUTING = re.compile(rf"\b(?:{'|'.join(name for name, row in PROGRAMS.items() if row.substitutes)})\b")
_ENDS_A_WORD = re.compile(r"[\s;|&()`{}]")
_REAL_VALUE = re.compile(r"(?=.*\d|.{12})[^*\[\]^\\]{6,}$")
# On another machine, in a container or as another account, $HOME is not ours.
_OTHER_ACCOUNT = re.compile(r"\b(?:su|runuser) |\bsudo (?:-[iu]|\w*sh -c)")


def secrets_in(command: str) -> list[Secret]:
    """In a substitution such as sed's, a value ends at the delimiter, and a pattern or a plain word is no secret."""
    edits = list(_SUBSTITUTION.finditer(command)) if _SUBSTITUTING.search(command) else []
    found = [s for s in find_secrets(command) if not any(edit.start() <= s.start < edit.end() for edit in edits)]
    for offset, side in ((edit.start(name), edit[name]) for edit in edits for name in ("old", "new")):
        real = (s for s in find_secrets(side) if _REAL_VALUE.match(side[s.start : s.end]))
        found += [Secret(offset + s.start, offset + s.end, s.variable) for s in real]
    return sorted(found)


def local_homes(command: str, home: re.Pattern[str]) -> list[Secret]:
    """Where $HOME would mean the same folder."""
    found = [match for match in home.finditer(command) if command[match.start() - 1 : match.start()] != ":"]
    if not found or _OTHER_ACCOUNT.search(command) or any(step.row.runs_elsewhere for step in steps(command)):
        return []
    expanded = [stretch for stretch in stretches_in(command) if stretch.quoting != LITERAL]
    return [
        Secret(*m.span(), "HOME") for m in found if any(s.start <= m.start() and m.end() <= s.end for s in expanded)
    ]


def with_variables(command: str, spans: Sequence[Secret]) -> str:
    """Only plain text is replaced: quotes, joints and brackets within a span stay where they are."""
    pieces, position, placed = [], 0, set()
    for start, end, quoting in stretches_in(command) if spans else ():
        within = [span for span in spans if span.start < end and start < span.end and start < end]
        if quoting == BARE:  # A value ends with its word, and a name before a bracket is syntax.
            within = [
                span for span in within if not (_ENDS_A_WORD.search(command, span.start, start) and span in placed)
            ]
            within = [] if command[end : end + 1] == "(" else within
        if not within:
            continue
        text = command[start:end]
        # Single quotes stop a variable, so they become double ones where those would mean the same.
        requoted = quoting == SINGLE and not re.search(r'["`\\!$]', text) and command[end : end + 1] == "'"
        pieces += [command[position : start - requoted], '"' * requoted]
        position = start
        for span in within:
            stop = min(span.end, end)
            variable = placeholder(span.variable, command[stop : stop + 1])
            if span in placed:
                variable = "''" if quoting == BARE else ""
            elif quoting == SINGLE and not requoted:
                variable = f"'\"{variable}\"'"
            pieces += [command[position : max(span.start, position)], variable]
            position = stop
            placed.add(span)
        pieces += [command[position:end], '"' * requoted]
        position = end + requoted
    return "".join([*pieces, command[position:]])


def placeholder(variable: str, following: str) -> str:
    return f"${{{variable}}}" if following.isalnum() or following == "_" else f"${variable}"

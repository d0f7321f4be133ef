"""A failed call above the one that put it right."""

import re
from difflib import SequenceMatcher

from warm_tui.core.display import one_line
from warm_tui.core.shell.steps import command_in
from warm_tui.history.likeness import COMPARED_CHARS
from warm_tui.history.pairs import Pair
from warm_tui.lessons.recurring import Way
from warm_tui.views.lines import Line, mark, plain, shared_start

CALL_CHARS, CONTEXT_CHARS = 240, 60


def way_line(way: Way) -> Line:
    change = one_line(str(way.fix.change))
    if way.fix.risk:
        return [("! ", "failed"), (change, ""), (f"  never advised: it {way.fix.risk}", "failed")]
    if way.fix.went_on_to_fail:
        return [(change, ""), ("  then failed in another way", "dim")]
    return plain(change, "ok")


def _call_text(pair: Pair, other: Pair) -> str:
    """Its subject, and the other arguments that differ, such as workdir."""
    theirs = other.arguments or {}
    differing = [
        f"{name}={one_line(str(value), 60)}"
        for name, value in (pair.arguments or {}).items()
        if theirs.get(name) != value and str(value)[:50] not in pair.subject
    ]
    # A subject is cut short, and what a fix changed may be at the command's end.
    about = command_in(pair.tool, pair.arguments) or f"{pair.tool}  {pair.subject}"
    return one_line("  ".join([about, *differing]), COMPARED_CHARS)


def _from_the_change(before: str, after: str) -> list[str]:
    """Both, short enough to be seen together, and passing over a long start that they share."""
    skipped = shared_start(before, after) - CONTEXT_CHARS
    if before != after and skipped > CONTEXT_CHARS and max(len(before), len(after)) > CALL_CHARS:
        before, after = (f"{text[:CONTEXT_CHARS]} … {text[skipped:]}" for text in (before, after))
    return [one_line(text, CALL_CHARS) for text in (before, after)]


def fix_lines(failed: Pair, worked: Pair | None, error: str) -> list[Line]:
    """What changed is highlighted."""
    before, after = _from_the_change(_call_text(failed, worked or failed), _call_text(worked or failed, failed))
    lines: list[Line] = [[mark(failed.verdict), (f" {before}", "")]]
    lines += [plain(f"  {one_line(error or failed.reason)}", "dim")] if error or failed.reason else []
    if worked:
        old, new = (re.findall(r"\s+|\S+", text) for text in (before, after))
        changes = SequenceMatcher(None, old, new, autojunk=False).get_opcodes()
        spans = [("".join(new[start:end]), "" if kind == "equal" else "changed") for kind, _, _, start, end in changes]
        lines.append([("✓ ", "ok") if worked.verdict == "ok" else ("→ ", "unknown"), *spans])
        lines += [] if worked.verdict == "ok" else [plain("  It got past that, then failed for another reason.", "dim")]
    return lines

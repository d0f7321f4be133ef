"""Draft a lesson from a mistake and what put it right, with no model."""

import re
from dataclasses import replace

from warm_tui.core.cues import Call, Cue
from warm_tui.core.display import one_line
from warm_tui.core.lesson import Basis
from warm_tui.core.signs import Sign
from warm_tui.hermes.tools import tool_info
from warm_tui.history import wording
from warm_tui.history.browser import Browser
from warm_tui.history.failures import changes, records
from warm_tui.history.failures.causes import stable_parts, without_label, without_particulars
from warm_tui.history.failures.changes import Change
from warm_tui.history.failures.safeguards import safeguard_off
from warm_tui.history.outside import fetches, gives_orders, is_from_outside
from warm_tui.history.verdicts.harm import harm
from warm_tui.lessons import recurring
from warm_tui.lessons.recurring import Mistake, Occurrence, Way
from warm_tui.templates.cleaning.cleaner import RULE, Cleaner
from warm_tui.templates.cleaning.suspects import suspects
from warm_tui.templates.examples import call_alone, from_pair, suspects_in, unusable
from warm_tui.templates.model import Example, Lesson
from warm_tui.templates.rendering import tokens_of

REASON_CHARS = 110
SIGN_CHARS = 120
# A longer call would cost more than the rule is worth, in every request.
EXAMPLE_TOKENS = 350
SAMPLED = 20
PLACEHOLDER = "<path>"
_NOW_AND_THEN = (records.OTHER, records.WORK, records.BLIP, records.PERMISSION)
# What belongs to one session whatever else is known: a temporary folder, a hash, a long number, a quoted sentence.
_OF_THE_MOMENT = re.compile(r"/tmp/|\\Temp\\|/var/folders/|(?=[a-f]*\d)\b[\da-f]{7,}\b|\d{6,}|['\"].* .*['\"]")
_NAMES_A_FILE = re.compile(r"[/\\]|\w\.[a-zA-Z]\w{0,4}$")
_OF_THE_MACHINE = re.compile(
    r"/(?:etc|usr|opt|run|var|bin)/|\S*\b(?:activate|requirements[\w-]*\.txt|pyproject\.toml)$|\.(?:env|venv)\b|\.$"
)


def sign_of(mistake: Mistake) -> Sign:
    """The longest literal text that the mistake's failures share."""
    cause = mistake.cause
    line = without_label(cause.line)
    if cause.kind == records.BROKEN:
        texts = re.findall("bad interpreter|required file not found", line)
    elif cause.kind == records.PATH and not mistake.path:
        texts = re.findall(wording.NO_SUCH_FILE, line)
    elif cause.culprit and cause.kind != records.PATH and (at := line.rfind(cause.culprit.lstrip("-"))) >= 0:
        named_first = cause.kind == records.PROGRAM and not line.startswith("command not found")
        texts = [
            line[at:] if named_first else re.split(r"[:*] (?=\w+ )", line[:at])[-1] + line[at:].split()[0].rstrip(".,")
        ]
    else:
        texts = [line] if _is_same_line(mistake) else []
    lines = [each.failure.cause.line for each in mistake.occurrences[:SAMPLED] if each.failure.tool == mistake.tool]
    texts += sorted((part.strip(" :.,;()[]-") for part in stable_parts(line)), key=len, reverse=True)[:2]
    texts = [text[:SIGN_CHARS].rpartition(" ")[0] if len(text) > SIGN_CHARS else text for text in texts]
    texts = [text for text in texts if len(text) > 3 and _cleaned(text) == text and not text.startswith("exit")]
    # The first that most of the failures bear, since it is the most particular.
    shared = (text for text in texts if 2 * sum(text in each for each in lines) > len(lines))
    return Sign(mistake.tool, next(shared, texts[0] if texts else ""))


def _is_same_line(mistake: Mistake) -> bool:
    """Whether several sessions got the very same words, which then belong to none of them alone."""
    same = {each.session.id for each in mistake.occurrences[:SAMPLED] if each.failure.cause.line == mistake.cause.line}
    return len(same) > 1 and not _OF_THE_MOMENT.search(re.sub("['\"]", "", mistake.cause.line))


def _cleaned(text: str) -> str:
    return Cleaner().text(text, RULE)


def best_way(mistake: Mistake) -> Way | None:
    return next((way for way in mistake.ways[:SAMPLED] if may_be_taught(way)), None)


def may_be_taught(way: Way) -> bool:
    command = {"command": f"{way.fix.change.within} {way.fix.change.new}"}
    return not (way.fix.safeguard or harm("terminal", command) or safeguard_off("terminal", command))


def rule_for(mistake: Mistake, way: Way | None) -> str:
    """What fails here, and exactly what to use. With no way, or none that may be taught, it only states the failure."""
    change = way.fix.change if way and may_be_taught(way) else Change("")
    advice = _advice(_by_what_works(change, mistake), lasting=bool(way and way.sessions > 1))
    reason = _reason(mistake)
    # Only a missing program, module or word fails every time.
    always = change.kind == changes.PROGRAM or mistake.cause.kind not in _NOW_AND_THEN
    rule = _cleaned(
        f"{_what_fails(mistake, change)} {'fails' if always else 'has failed'} here{f' ({reason})' if reason else ''}."
        f" {advice}".strip()
    )
    return rule if not any(suspects(rule)) else f"{_what_fails(mistake, Change(''))} fails here."


def _by_what_works(change: Change, mistake: Mistake) -> Change:
    """A step that once worked may call a program that other sessions found broken, and two rules must not disagree."""
    program, _, rest = change.new.partition(" ")
    if change.kind != changes.STEP or program == mistake.cause.culprit or program not in mistake.stand_ins:
        return change
    stand_in = mistake.stand_ins[program]
    # After `-c` the rest would have to be quoted as one word.
    return Change("") if stand_in.endswith(" -c") else Change(changes.STEP, new=f"{stand_in} {rest}".strip())


def _what_fails(mistake: Mistake, change: Change) -> str:
    cause = mistake.cause
    if change.kind == changes.TOOL and change.old == "tool_call":
        return "`tool_call`"
    if change.kind == changes.PROGRAM and _general(change.old, True) == change.old:
        # What followed the word that was refused had no part in the failure.
        words = change.old.split()
        refused = cause.kind in (records.OPTION, records.WORD) and cause.culprit in words
        return f"`{' '.join(words[: words.index(cause.culprit) + 1]) if refused else change.old}`"
    if cause.kind == records.WORD and change.kind == changes.WORDS and " " in change.within:
        return f"`{change.within}` with `{cause.culprit}`"
    if cause.kind in (records.OPTION, records.WORD):
        return f"`{change.within if change.kind == changes.WORDS else cause.program} {cause.culprit}`"
    if cause.kind in (records.PROGRAM, records.BROKEN):
        return f"`{cause.culprit}`"
    if cause.kind == records.MODULE:
        return f"Importing `{cause.culprit}`"
    if mistake.path:
        return f"The path `{mistake.path}`"
    if cause.kind == records.PATH:
        return "Guessing a path often"
    named = change.within if change.kind == changes.WORDS else cause.program
    return f"`{named}`" if named else "A command"


def _reason(mistake: Mistake) -> str:
    cause = mistake.cause
    ours = {
        records.PROGRAM: "command not found",
        records.BROKEN: "bad interpreter",
        records.MODULE: "no such module",
        records.OPTION: "no such flag",
        records.WORD: f"no such {'target' if 'target' in cause.line else 'name'}",
        records.PATH: "no such file",
        records.PERMISSION: "permission denied",
    }
    if cause.kind in ours:
        return ours[cause.kind]
    if tool_info(mistake.tool).untrusted or fetches(cause.program) or gives_orders(cause.line):
        return ""  # Somebody else wrote those words.
    line = without_label(cause.line).removeprefix(f"{cause.program}: ")
    line = line if _is_same_line(mistake) else without_particulars(line)
    return one_line(re.split(r"(?<=\w\w)\. (?=[A-Z])", line)[0], REASON_CHARS).rstrip(".:").replace("`", "'")


def _general(words: str, lasting: bool) -> str:
    """With a placeholder for a file that may be one session's own. Empty if more than that is."""
    if _OF_THE_MOMENT.search(re.sub(r"/tmp/\S*", "", words)) or "\n" in words or "`" in words:
        return ""

    def general(word: str) -> str:
        name, equals, value = word.rpartition("=")
        own = "/tmp/" in value or (not lasting and _NAMES_A_FILE.search(value) and not _OF_THE_MACHINE.match(value))
        return f"{name}{equals}{PLACEHOLDER}" if own else word

    return " ".join(map(general, words.split()))


def _advice(change: Change, lasting: bool) -> str:
    new, old = _general(change.new, lasting or change.kind == changes.PROGRAM), _general(change.old, lasting)
    if change.kind == changes.FOLDER:
        known = new and PLACEHOLDER not in new
        return f"Run it in `{new}`." if known else "It works from another folder, so find that first and set `workdir`."
    if change.kind == changes.REWRITTEN or (change.new and new in ("", PLACEHOLDER)):
        return ""
    if not new:
        return f"Leave out `{old}`." if old else ""
    if change.kind == changes.TOOL:
        return f"Call `{new}` directly." if change.old == "tool_call" else f"Use the `{new}` tool."
    if change.kind == changes.STEP:
        return f"Run `{new}` first."
    if change.kind == changes.WORDS:
        if change.old and new[0] != "-" and " " in change.within:  # Other operands stand between them.
            return f"Use `{new}` in place of `{old}`."
        return f"Use `{change.within} {new}`." if change.old else f"Add `{new}`."
    return "" if change.kind == changes.ARGUMENTS and PLACEHOLDER in new else f"Use `{new}`."


def lesson_for(browser: Browser, mistake: Mistake, way: Way | None) -> Lesson:
    occurrence = way.occurrence if way else mistake.occurrences[0]
    source = "".join(entry.ref for entry in recurring.failed_entries(browser, [occurrence]))
    example = _example(browser, mistake, way) if way and may_be_taught(way) and not way.fix.went_on_to_fail else None
    lesson = Lesson(rule_for(mistake, way), sign_of(mistake), example, mistake.sessions, source, mistake=mistake.id)
    if way and may_be_taught(way) and (change := way.fix.change).kind == changes.PROGRAM:
        return replace(lesson, cue=Cue(words=change.old), use=change.new, basis=Basis.VOTES)
    return lesson


def _clearest(browser: Browser, mistake: Mistake, way: Way) -> Occurrence:
    """One that was put right in this way, and if there is one, with no exit code to excuse."""
    same = [
        each
        for each in mistake.occurrences
        if (fix := each.failure.fix) and (fix.change, fix.safeguard, fix.went_on_to_fail) == (way.fix.change, "", False)
    ]
    for occurrence in same[:SAMPLED]:
        if any(
            each.worked and ", but " not in each.worked.place.reason
            for each in recurring.entries(browser, [occurrence])
        ):
            return occurrence
    return way.occurrence


def _example(browser: Browser, mistake: Mistake, way: Way) -> Example | None:
    """The call that worked, as the answer to the request that the failed call was made for."""
    pairs = recurring.in_full(browser, _clearest(browser, mistake, way))
    if len(pairs) < 2 or unusable(worked := pairs[1]):
        return None
    others = (Cue(words=program) for program in mistake.stand_ins if program != mistake.cause.culprit)
    if any(map(Call(worked.tool, worked.arguments).bears, others)):
        return None
    example = call_alone(from_pair(worked, browser.workspace.thresholds.result_chars))
    call = (example.tool, example.arguments)
    risky = (
        harm(*call) or safeguard_off(*call) or is_from_outside(*call, example.result) or gives_orders(example.result)
    )
    return None if risky or suspects_in(example) or tokens_of(example) > EXAMPLE_TOKENS else example

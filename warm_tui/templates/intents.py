"""The one line that says what an example's call is for."""

import re
from typing import Any

from warm_tui.core.display import one_line
from warm_tui.core.shell.steps import SETUP, Step, steps, unquoted
from warm_tui.hermes.tools import subject, tool_info
from warm_tui.history.pairs import Pair

INTENT_CHARS = 200
# In bytes, so that it is fair to every script. Shorter requests, such as "go on", say nothing of the task.
SHORTEST_REQUEST = 10
SAID_CHARS = 60_000
QUOTED_CHARS = 100
STEPS_NAMED = 3
_LEAD_IN = re.compile(
    r"(?:(?:ok(?:ay)?|sure|good|great|perfect|now|next|first|then|so|finally|but|also)[,!.:]? )*"
    r"(?:let me|let's|i'll|i will|i need to|i'm going to|i am going to|i should|we need to) (?:now |first |also |just "
    r"|quickly )?"
    r"(?:(?:start|begin) by (?=\w+ing ))?",
    re.IGNORECASE,
)
_THINKING = re.compile(r"</?(?:think|thinking|reasoning|REASONING_SCRATCHPAD)>")
# What follows these is a further step, which this call does not take, or leans on an earlier one.
_FURTHER_STEP = re.compile(
    r",? and (?:then|try|see|check|verify|run|install|test|fix)\b|,? then\b| so (?:that|it|we|I)\b"
    r"| (?:again|instead|first|too)\W*$"
)
_CARRYING_ON = re.compile(r"(?:and|then|again|continue|go on|same|yes|no)\b", re.IGNORECASE)
_ASSENT = re.compile(r"\b(?:yes|yeah|yep|no|go|ahead|both|sounds|good|thanks|let's|\d+)\b", re.IGNORECASE)
_VERBS = frozenset(
    "add build check clone compare compile copy count create delete download edit examine explore fetch find fix"
    " inspect"
    " install list look merge open read remove restart run save search see set show start test update verify view"
    " write".split()
)
# An intent made only of these could be said of any call.
_EMPTY_WORDS = frozenset(
    "a add again all also an and another any approach at better by call carefully changes check closer code command"
    " complete confirm continue correct correctly create current debug deeper detail different differently directly do"
    " everything examine execute exists file files final first fix fixed for further happening here how i if in"
    " instead investigate is issue it its just last look me method more my new next now of ok on once one our out"
    " output please problem proceed properly quick result results retry right run s same script see simple simpler"
    " situation so solution something state status step sure take test that the them then there these thing things this"
    " those time to tool try understand up update use using verify was way we what whether with work worked working"
    " works write wrong".split()
)
_LEANS_ON_EARLIER = re.compile(
    r"^\W*(?:try|retry)\b|^(?:\w+ ){1,2}(?:it|this|that|these|those|them)\b(?! (?:the|we|all)\b)"
    r"|\b(?:another|different) (?:approach|way|method)|\bthere\.?$|^(?:did|have) you\b",
    re.IGNORECASE,
)
# In the assistant's mouth these point at something that only its own session knows.
_POINTS_BACK = re.compile(r"\b(?:its|this|these|those|such|both|you|I)\b")
_NAMELESS = re.compile(r"Run an? \S+ command\.|Use \S+(?: for this step)?\.")
_PLAIN_VERBS = {"ls": "list", "tree": "list", "cat": "show", "head": "show the start of", "tail": "show the end of"}
_NOT_TOPICS = frozenset("os sys re json math time typing pathlib subprocess itertools collections functools".split())


def says_nothing(intent: str) -> bool:
    words = re.findall(r"\w+", intent.casefold())
    return bool(_NAMELESS.fullmatch(intent)) or all(word in _EMPTY_WORDS for word in words)


def _stands_alone(text: str) -> bool:
    return len(text) <= INTENT_CHARS and not (
        says_nothing(text) or _CARRYING_ON.match(text) or _LEANS_ON_EARLIER.search(text)
    )


def intent_of(pair: Pair) -> str:
    """The user's words, or the assistant's, or "" if neither is true of the call and makes sense alone."""
    if pair.direct and len(pair.request.encode()) >= SHORTEST_REQUEST and _stands_alone(pair.request):
        return pair.request
    if pair.shares_turn:  # The assistant's words were about all the calls together.
        return ""
    words = _THINKING.split(pair.said[:SAID_CHARS])[-1].strip()
    last = re.split(r"(?<=[.!?])\s+|\n+", words)[-1].strip(" :*#")
    lead = _LEAD_IN.match(last)
    last = _FURTHER_STEP.split(last[lead.end() if lead else 0 :])[0]
    first = last.partition(" ")[0].lower()
    if first.endswith("ing"):
        first = next((verb for verb in (first[:-3], first[:-3] + "e", first[:-4]) if verb in _VERBS), "")
        last = f"{first} {last.partition(' ')[2]}"
    is_an_order = len(last.split()) > 1 and "```" not in last and ((first and lead) or first in _VERBS)
    if not is_an_order or not _stands_alone(last) or _POINTS_BACK.search(last):
        return ""
    return last[0].upper() + last[1:] + ("." if last[-1].isalnum() else "")


def intent_of_run(request: str) -> str:
    """The user's words, as far as their last whole sentence. It is "" for such as "yes, do both"."""
    if request.endswith("…") and (ends := list(re.finditer(r"[.!?。](?= )|。", request))):
        request = request[: ends[-1].end()]
    rest = _ASSENT.sub("", request)
    is_a_note = request.startswith("[") and request.endswith("]")
    return "" if is_a_note or len(rest.strip().encode()) < SHORTEST_REQUEST or says_nothing(rest) else request


def describe(tool: str, arguments: dict[str, Any]) -> str:
    """From the call alone. An intent that held half a command would teach the model to make up the rest."""
    about, verb = subject(tool, arguments).replace(" 2>&1", "").strip(), tool_info(tool).verb
    if tool == "execute_code":
        return f"Run {_script('Python', str(arguments.get('code')))}."
    if tool == "search_files" and isinstance(arguments.get("pattern"), str):
        return _describe_search(arguments)
    if about and "\n" not in about and len(about) <= QUOTED_CHARS:
        return one_line(f"{verb} {about}" if verb else f"Use {tool}: {about}", 2 * INTENT_CHARS)
    if tool == "terminal":
        return _describe_command(str(arguments.get("command")))
    if path := arguments.get("path"):
        return f"{verb or f'Use {tool} on'} {_short(str(path))}."
    return f"{verb or f'Use {tool}:'} {one_line(about, QUOTED_CHARS)}" if about else f"Call {tool.replace('_', ' ')}."


def _describe_search(arguments: dict[str, Any]) -> str:
    pattern, folder = one_line(arguments["pattern"], QUOTED_CHARS), _short(str(arguments.get("path") or "."))
    where = "" if folder in ("", ".") else f" under {folder}"
    if arguments.get("target") == "files":
        pattern = one_line(str(arguments.get("file_glob") or "*"), QUOTED_CHARS) if pattern == "*" else pattern
        return f"List every file{where}." if pattern == "*" else f"Find the files named {pattern}{where}."
    return f"Search the files{where} for {pattern}"


def _short(word: str) -> str:
    return one_line(unquoted(word).replace("\\", "/").rstrip("/").rpartition("/")[2], 60)


def _script(language: str, code: str) -> str:
    code = code[:SAID_CHARS]
    body = [line for line in map(str.strip, code.split("\n")) if line and not line.startswith(("import ", "from "))]
    # A comment further down is about one part of the script.
    comment = re.fullmatch(r"(?:#|//) ?([A-Za-z].{12,90})", body[0]) if body else None
    if comment and not says_nothing(comment[1]) and not _LEAD_IN.match(comment[1]):
        return f"a {language} script: {comment[1].strip(' .:')}"
    imported = re.findall(r"\b(?:from|import) ([A-Za-z]\w*)(?=[.;,\n]| (?:import|as)\b)", code)
    if defined := re.findall(r"\bdef (\w+)", code):
        return f"a {language} script that defines {' and '.join(defined[:2])}"
    used = list(dict.fromkeys([name for name in imported if name not in _NOT_TOPICS] or imported))
    if len(body) == 1 and _NOT_TOPICS.issuperset(used) and len(body[0]) <= QUOTED_CHARS:
        return f"{body[0]} in {language}"
    if used:
        return f"a {language} script that uses {' and '.join(used[:2])}"
    return f"a {language} script: {one_line(code, 60)}"


def _describe_step(step: Step, command: str) -> str:
    words = [word for word in step.words if len(word) < 200]
    interprets = step.row.interprets and not step.row.is_a_shell
    if interprets and (step.words[:1] in (["-c"], ["-e"], ["-"]) or "<<" in command):
        return f"run {_script(step.program.title(), unquoted(step.words[1]) if step.words[1:] else command)}"
    if ">" in words[:-1]:
        if (written := words[words.index(">") + 1]) != "/dev/null":
            by = "" if step.row.prints_operands or step.row.passes_on else f" with {step.program}"
            return f"write {_short(written)}{by}"
        words = words[: words.index(">")]
    operands = [word for word in words if word[0] not in "-<>" and not word.startswith("2>")]
    if step.program == "find" and operands:
        return _describe_find(words)
    if step.program in _PLAIN_VERBS and operands:
        return f"{_PLAIN_VERBS[step.program]} {_short(operands[-1])}"
    if interprets and operands and "-m" not in words:
        return f"run {_short(operands[0])} with {step.program}"
    verb = [operands.pop(0)] if operands and operands[0].isalpha() else []
    return " ".join(["run", step.program, *verb, *(["on", _short(operands[-1])] if operands else [])])


def _describe_find(words: list[str]) -> str:
    names = [
        unquoted(value)
        for before, test, value in zip(["", *words], words, words[1:], strict=False)
        if test in ("-name", "-iname", "-path") and before not in ("!", "-not")
    ]
    what = " or ".join(names[:STEPS_NAMED]) or ("the folders" if " -type d" in f" {' '.join(words)}" else "the files")
    return f"find {what}" + ("" if words[0] == "." or words[0][0] == "-" else f" under {_short(words[0])}")


def _describe_command(command: str) -> str:
    chain = steps(command)
    work = [step for step in chain if step.program not in SETUP and step.joint != "|"] or chain
    named = list(dict.fromkeys(_describe_step(step, command) for step in work))
    folder = next((f" in {_short(step.words[0])}" for step in chain if step.program == "cd" and step.words), "")
    more = f", and {len(named) - STEPS_NAMED} more" if len(named) > STEPS_NAMED else ""
    work_done = ", then ".join(named[:STEPS_NAMED]) or "run nothing"
    return one_line(f"{work_done[0].upper()}{work_done[1:]}{more}{folder}.", 2 * INTENT_CHARS)

"""What changed from one revision of a template to another, in words and as a diff of its text."""

import difflib
import json
from collections.abc import Iterator, Mapping, Sequence

from warm_tui.core.display import encodable, plural
from warm_tui.hermes.envelope import searchable_text
from warm_tui.templates.model import Example, Lesson, Template

RULES_NAMED = 3
_FIELDS = (*"description guidance tags category task_type status scope folders chats kept extra".split(),)
_CALLED = {"task_type": "task type", "kept": "kept values", "extra": "other keys", "chats": "setting for chats"}


def in_words(old: Template, new: Template) -> str:
    said = []
    for name in _FIELDS:
        if (value := getattr(new, name)) != getattr(old, name):
            named = name in ("category", "task_type", "status", "scope")
            said.append(
                f"set the {_CALLED.get(name, name)} to {value}" if named else f"changed the {_CALLED.get(name, name)}"
            )
    said += of_rules(old.lessons, new.lessons)
    said += _of_a_list("example", *({f"{each.tool} {each.arguments}": each for each in t.examples} for t in (old, new)))
    return ", ".join(said) or "changed nothing that is sent"


def of_rules(old: Sequence[Lesson], new: Sequence[Lesson]) -> list[str]:
    """Return a phrase for each rule that changed, such as 'added “Never push.”'. Past a few, the rest are counted."""
    before, after = ({each.id: each for each in lessons} for lessons in (old, new))
    said = [f"dropped “{each.rule}”" for key, each in before.items() if key not in after]
    for key, each in after.items():
        if key not in before:
            said.append(f"added “{each.rule}”")
        elif before[key].rule != each.rule:
            said.append(f"reworded “{before[key].rule}” to “{each.rule}”")
        elif before[key] != each:
            said.append(f"edited “{each.rule}”")
    if len(said) > RULES_NAMED:
        said[RULES_NAMED:] = [f"changed {plural(len(said) - RULES_NAMED, 'more rule')}"]
    return said or ["reordered the lessons"] * (list(before) != list(after))


def _of_a_list(noun: str, old: Mapping[str, object], new: Mapping[str, object]) -> Iterator[str]:
    both = [key for key in new if key in old]
    counts = {
        "added": len(new) - len(both),
        "dropped": len(old) - len(both),
        "edited": sum(old[key] != new[key] for key in both),
    }
    yield from (f"{verb} {plural(count, noun)}" for verb, count in counts.items() if count)
    if both != [key for key in old if key in new]:
        yield f"reordered the {noun}s"


def _indented(label: str, value: object) -> list[str]:
    first, *rest = (value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)).split("\n")
    return [f"{label}: {first}", *(f"    {line}" for line in rest)]


def _example_text(example: Example) -> Iterator[str]:
    yield f"{'Then' if example.follows else 'Example'}: {example.intent}"
    for name, value in example.arguments.items():
        yield from _indented(f"  {example.tool} {name}", value)
    yield from _indented("  result", searchable_text(encodable(example.result).encode()).strip())


def _text(template: Template) -> list[str]:
    lines = []
    for name in _FIELDS:
        if value := getattr(template, name):
            lines += _indented(_CALLED.get(name, name), ", ".join(value) if isinstance(value, tuple) else value)
    for lesson in template.lessons:
        sign = lesson.sign and f"{lesson.sign.tool}, {lesson.sign.text}"
        parts = {**lesson.check.data(), "sign": sign, "pinned": lesson.pinned, "stop": lesson.stop}
        lines += [f"Rule: {lesson.rule}", *(f"  {name}: {value}" for name, value in parts.items() if value)]
        lines += _example_text(lesson.example) if lesson.example else ()
    return [*lines, *(line for example in template.examples for line in _example_text(example))]


def diff(old: Template, new: Template) -> list[str]:
    names = (f"revision {old.revision}", f"revision {new.revision}")
    return list(difflib.unified_diff(_text(old), _text(new), *names, n=2, lineterm=""))

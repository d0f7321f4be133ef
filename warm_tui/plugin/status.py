"""What /warm and the agent's tool say of a session and of the templates. A chat is told only what it may have."""

from typing import Any, NamedTuple

from ..core.display import cold_share
from ..core.ledger import assignments, catalog, interventions
from ..core.ledger.assignments import HOLDOUT, Assignment
from ..core.ledger.catalog import Entry
from ..core.ledger.database import Ledger
from ..core.seeds.composing import in_seed, pinned_part, rules_alone
from ..core.seeds.lesson import Lesson
from ..core.sessions import in_force
from ..core.sessions.holds import can_hold
from ..core.sessions.selection import for_session, open_to


class Asker(NamedTuple):
    """`session_id` is None where Hermes does not tell it."""

    session_id: str | None
    folder: str
    in_chat: bool


def templates(ledger: Ledger, asker: Asker) -> list[dict[str, Any]]:
    def described(entry: Entry) -> dict[str, Any]:
        if asker.in_chat and not entry.chats:
            tokens = rules_alone(catalog.load_seed(ledger, entry.seed)).tokens
            entry = entry._replace(description="", category="", task_type="", tags="", examples=0, tokens=tokens)
        shown = ("description", "category", "task_type", "examples", "lessons", "tokens")
        return {"name": entry.template, **{key: getattr(entry, key) for key in shown}, "tags": entry.tags.splitlines()}

    return list(map(described, open_to(ledger, asker.folder, asker.in_chat)))


def lines(ledger: Ledger, asker: Asker) -> list[str]:
    listed = [
        f"  {t['name']} ({t['lessons']} lessons, {t['examples']} examples, ~{t['tokens']} tokens) {t['description']}"
        for t in templates(ledger, asker)
    ]
    none = "  No template is open to this chat." if asker.in_chat else "  No active templates. Make one in warm-tui."
    return [*_of_the_session(ledger, asker), f"warm-tui: {assignments.mode(ledger)}.", *(listed or [none])]


def _of_the_session(ledger: Ledger, asker: Asker) -> list[str]:
    if asker.session_id is None:
        chosen = for_session(ledger, "", chat=True) if assignments.mode(ledger).auto else None
        rules = [f"  - {lesson.for_a_chat().rule}" for lesson in chosen.seed.lessons] if chosen else []
        return ["A new session here has these rules:", *rules] if rules else ["A new session here has no rules."]
    if (given := assignments.of_session(ledger, asker.session_id)) is None:
        return ["This session has nothing yet. What it gets is settled at its first message."]
    seed = catalog.load_seed(ledger, given.sent_seed or given.seed) if given.seed and given.sending else None
    if seed and given.arm == HOLDOUT:
        seed = pinned_part(seed)
        said = [f"This session is cold, and gets only the rules that are always sent: {cold_share(given.holdout)}."]
    elif seed:
        size = f"{len(seed.shots)} examples and {len(seed.lessons)} lessons (~{seed.tokens} tokens)"
        said = [f"This session is warm, with {size}."]
        said += [f"  {part.template}: {part.reason}" for part in assignments.parts_of(ledger, given)]
    else:
        said = [f"This session is cold: {given.fallback or given.reason}."]
    said += _rules(ledger, given, asker, in_seed(seed.lessons) if seed else [])
    return [*said, *(f"  Left out {line}." for line in given.left_out.splitlines())]


def _rules(ledger: Ledger, given: Assignment, asker: Asker, sent: list[Lesson]) -> list[str]:
    found_now = in_force.lessons(ledger, given, asker.folder, lambda seed: catalog.load_seed(ledger, seed).lessons)
    now = [each.lesson.for_a_chat() if asker.in_chat else each.lesson for each in found_now if not each.elsewhere]
    reminded, rules_sent = interventions.reminders_in(ledger, given.id), {each.rule for each in sent}
    rules_now, found = {each.rule for each in now}, []
    for lesson in [*now, *(each for each in sent if each.rule not in rules_now)]:
        notes = {
            "not in the seed": lesson.rule not in rules_sent,
            f"{'stops' if lesson.stop else 'holds'} calls that break it": lesson in now and can_hold(lesson),
            f"reminders: {reminded.get(lesson.id)}": lesson.id in reminded,
        }
        said = "; ".join(note for note, applies in notes.items() if applies)
        found.append(f"  - {lesson.rule}" + (f" ({said})" if said else ""))
    return found

"""Put a lesson into a template, take it out again, or dismiss its mistake."""

from collections.abc import Sequence
from dataclasses import replace

from warm_tui.core import dismissals, withdrawals
from warm_tui.core.composing import LESSONS_IN_SEED
from warm_tui.core.errors import WarmError
from warm_tui.core.ledger import OPERATOR
from warm_tui.history.browser import Browser
from warm_tui.history.index.entries import Session
from warm_tui.lessons import drafting, recurring
from warm_tui.lessons.listing import ListedMistake, Taught
from warm_tui.templates import collection
from warm_tui.templates.locking import locked
from warm_tui.templates.model import MAX_LESSONS, Lesson, Scope, Status, Template, check_name, timestamp
from warm_tui.workspace import Workspace

DEFAULT_TEMPLATE = "lessons"
RULE_CHARS = 400


def check_rule(rule: str) -> str:
    if not (rule := " ".join(rule.split())):
        raise WarmError("A lesson needs a rule. Say what fails here, and what to use.")
    if len(rule) > RULE_CHARS:
        raise WarmError(f"A rule is one line of at most {RULE_CHARS} characters. Put longer advice in the guidance.")
    return rule


def current_lesson(browser: Browser, listed: ListedMistake) -> Lesson:
    """The one that was taught, or else the draft."""
    if listed.taught:
        template = collection.store(browser.workspace).load(listed.taught.template)
        if (at := _position(template, listed.taught)) is not None:
            return replace(template.lessons[at], sessions=listed.mistake.sessions)
    return drafting.lesson_for(browser, listed.mistake, listed.way)


def _position(template: Template, taught: Taught | None) -> int | None:
    return next((at for at, each in enumerate(template.lessons) if taught and each.id == taught.lesson.id), None)


def teach(workspace: Workspace, listed: ListedMistake, lesson: Lesson, name: str = "") -> tuple[Template, Lesson]:
    """It takes the place of the mistake's earlier lesson in that template, which is made if need be.

    Returns both as stored.
    """
    files, lesson = collection.store(workspace), replace(lesson, rule=check_rule(lesson.rule))
    name = name or (listed.taught.template if listed.taught else DEFAULT_TEMPLATE)
    with locked(workspace.home):
        if files.has(name):
            template = files.load(name)
        else:
            about = "Lessons from recurring mistakes"
            template = Template(
                check_name(name), description=about, scope=Scope.ALWAYS, created_at=timestamp(workspace.clock())
            )
        lessons, at = list(template.lessons), _position(template, listed.taught)
        at = len(lessons) if at is None else at
        reworded = any(old.rule != lesson.rule for old in lessons[at : at + 1])
        lesson = replace(lesson, id=lessons[at].id if lessons[at:] else "", mistake=listed.mistake.id)
        lessons[at : at + 1] = [lesson]
        if len(lessons) > MAX_LESSONS:
            raise WarmError(f"{template.name} has {MAX_LESSONS} lessons. Retire some, or teach into another template.")
        saved = collection.save(workspace, replace(template, lessons=tuple(lessons)), "teach")
    if saved.status is not Status.ACTIVE:
        workspace.tell(f"{saved.name} is not active, so no session gets the lesson until you approve it.")
    with workspace.ledger() as ledger:
        if reworded:
            withdrawals.forget(ledger, saved.lessons[at].id)
        withdrawals.reinstate(ledger, saved.lessons[at].id, saved.name, saved.lessons[at].rule)
    return saved, saved.lessons[at]


def retire(workspace: Workspace, listed: ListedMistake) -> Template:
    """The revision before still has it."""
    if (taught := listed.taught) is None:
        raise WarmError("No active template has a lesson for this mistake.")
    with locked(workspace.home):
        template = collection.store(workspace).load(taught.template)
        if (at := _position(template, taught)) is None:
            raise WarmError(f"{template.name} no longer has this lesson.")
        lessons = (*template.lessons[:at], *template.lessons[at + 1 :])
        return collection.save(workspace, replace(template, lessons=lessons), "retire a lesson")


def dismiss(workspace: Workspace, listed: ListedMistake) -> None:
    if listed.taught:
        raise WarmError(f"This mistake has a lesson in {listed.taught.template}. Retire that first.")
    with workspace.ledger() as ledger, ledger.transaction():
        dismissals.add(ledger, listed.mistake.id, drafting.sign_of(listed.mistake), listed.rule)
        ledger.log(OPERATOR, "dismiss", detail=f"mistake {listed.mistake.id}")


def restore(workspace: Workspace, listed: ListedMistake) -> None:
    with workspace.ledger() as ledger, ledger.transaction():
        dismissals.remove(ledger, listed.dismissal or listed.mistake.id)
        ledger.log(OPERATOR, "restore", detail=f"mistake {listed.mistake.id}")


def drafted_from(browser: Browser, sessions: Sequence[Session]) -> list[Lesson]:
    """For the habits of these sessions that something put right. One with no sign is left out."""
    with browser.workspace.ledger(create=False) as ledger:
        dismissed = {each.mistake for each in dismissals.every(ledger)}
    lessons = []
    for mistake in recurring.find(browser, sessions):
        way = (
            drafting.best_way(mistake) if mistake.recurs and mistake.is_habit and mistake.id not in dismissed else None
        )
        if way and (lesson := drafting.lesson_for(browser, mistake, way)).sign.text:
            lessons.append(lesson)
        if len(lessons) == LESSONS_IN_SEED:
            break
    return lessons

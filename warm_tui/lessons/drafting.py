"""Make a draft into the lesson that teaching would store."""

from collections.abc import Container, Iterator
from dataclasses import replace
from itertools import islice

from warm_tui.core.checks.advised import allowing_what_is_advised
from warm_tui.core.checks.calls import SHELL, Call
from warm_tui.core.checks.check import Check
from warm_tui.core.checks.evaluator import breaks
from warm_tui.core.checks.words import follows, words_of
from warm_tui.core.seeds.lesson import Basis
from warm_tui.history.browser import Browser
from warm_tui.history.index.entries import PairEntry
from warm_tui.history.outside import is_from_outside
from warm_tui.history.pairs import Pair
from warm_tui.history.risks import risks_of
from warm_tui.history.verdicts.outcome import OK
from warm_tui.lessons import recurring, trying
from warm_tui.lessons.listing import ListedMistake
from warm_tui.lessons.recurring import Mistake
from warm_tui.templates.cleaning.cleaner import personal_details, texts_in
from warm_tui.templates.examples import call_alone, from_pair, suspects_in, unusable
from warm_tui.templates.model import Example, Lesson
from warm_tui.templates.rendering import tokens_of

# A longer call would cost more than the rule is worth, in every request.
EXAMPLE_TOKENS = 120
SESSIONS_SEARCHED, CALLS_AFTER = 20, 4
EXAMPLES_TRIED = 5


def lesson_for(browser: Browser, listed: ListedMistake) -> Lesson:
    mistake, draft = listed.mistake, listed.draft
    lesson = Lesson(
        draft.rule,
        listed.sign,
        sessions=mistake.sessions,
        source="".join(each.failed.ref for each in recurring.entries(browser, mistake.occurrences[:1])),
        check=draft.check if listed.sign else allowing_what_is_advised(draft.check, draft.rule),
        basis=draft.basis,
        pinned=bool(mistake.said) and not listed.rests_on_chats,
        mistake=mistake.id,
    )
    if draft.basis is not Basis.MODEL and lesson.check:
        # Counting knows only where the words failed. If they mostly work, they are nothing to avoid.
        tried = trying.try_lately(browser, lesson, listed.folders)
        lesson = lesson if 2 * tried.failed > tried.matches else replace(lesson, check=Check(use=lesson.check.use))
    return replace(lesson, example=_example(browser, listed, lesson))


def _example(browser: Browser, listed: ListedMistake, lesson: Lesson) -> Example | None:
    """The shortest call that went the right way soon after the mistake, and that holds nothing private."""
    if not any(map(words_of, lesson.check.use)):
        return None
    later = sorted(
        _calls_after(browser, listed.mistake, listed.chats),
        key=lambda entry: (", but " in entry.place.reason, len(entry.subject)),
    )
    right = (pair for pair in browser.load(later) if _goes_the_right_way(pair, lesson))
    for pair in list(islice(right, EXAMPLES_TRIED)):
        cleaned = from_pair(pair, browser.workspace.thresholds.result_chars)
        example = call_alone(cleaned)
        private = any(
            note.startswith(("a secret in the arg", "an e-mail address in the arg")) for note in cleaned.replaced
        )
        private = private or any(personal_details(text) for _, text in texts_in(example.arguments))
        if not (private or suspects_in(example) or tokens_of(example) > EXAMPLE_TOKENS):
            return example
    return None


def _calls_after(browser: Browser, mistake: Mistake, chats: Container[str]) -> Iterator[PairEntry]:
    """Those that worked. None is from a chat, where it may have been made for somebody else."""
    for each in mistake.sample(SESSIONS_SEARCHED):
        session, failure = each.session, each.failure
        if session.id not in chats:
            pairs, fixed_at = browser.pairs(session.id), [failure.fix.position] if failure.fix else []
            positions = dict.fromkeys([*fixed_at, *range(failure.position + 1, failure.position + 1 + CALLS_AFTER)])
            yield from (pairs[at] for at in positions if at < len(pairs) and pairs[at].verdict is OK)
    for session, turn in mistake.said[:SESSIONS_SEARCHED]:
        if session.id not in chats:
            own = (entry for entry in browser.pairs(session.id) if entry.place.turn == turn and entry.verdict is OK)
            yield from islice(own, CALLS_AFTER)


def _goes_the_right_way(pair: Pair, lesson: Lesson) -> bool:
    call, first = Call(pair.tool, pair.arguments), next(filter(None, map(words_of, lesson.check.use)))[0]
    # `which pnpm` has the word, and is no example of its use.
    meant = pair.tool != SHELL or breaks(call, Check((first,)), as_typed=True) or first.startswith("-") or "=" in first
    if not (meant and follows(call, lesson.check.use)) or lesson.is_broken_by(call) or unusable(pair):
        return False
    return not (risks_of(pair.tool, pair.arguments) or is_from_outside(pair.tool, pair.arguments))

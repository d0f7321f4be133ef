"""Put the requests to the model, and keep the drafts of each answer as it comes."""

from collections.abc import Callable
from dataclasses import dataclass, field

from msgspec.structs import replace

from warm_tui.core.display import one_line, plural
from warm_tui.core.errors import WarmError
from warm_tui.core.ledger import dismissals, drafts
from warm_tui.core.vocabulary import content_words
from warm_tui.hermes import model as models
from warm_tui.history.browser import Browser
from warm_tui.history.cancelling import IsCancelled, never
from warm_tui.history.likeness import shared
from warm_tui.lessons import stored, taught
from warm_tui.lessons.draft import Draft
from warm_tui.lessons.model import answers
from warm_tui.lessons.model.answers import Dropped, Proposal
from warm_tui.lessons.model.planning import Plan, Request
from warm_tui.lessons.stored import Evidence, StoredDraft
from warm_tui.templates.cleaning.cleaner import Cleaner
from warm_tui.workspace import Workspace

# Two rules that share this much of their words say the same.
SAME_RULE = 0.6
# So does a rule that has this share of its words in another, unless they are too few to tell.
WITHIN_ANOTHER, FEWEST_WORDS = 0.65, 8
_AGAIN = "Your last answer was not a JSON array. Give the array alone, with no other words, and [] if there is no rule."


@dataclass
class Drafted:
    """`requests` were answered, and `kept` drafts are new."""

    requests: int = 0
    kept: int = 0
    dropped: list[Dropped] = field(default_factory=list)

    def __str__(self) -> str:
        dropped = f", and dropped {len(self.dropped):,}" if self.dropped else ""
        return f"Kept {plural(self.kept, 'draft')} from {plural(self.requests, 'request')}{dropped}."


def run(
    browser: Browser,
    model: models.Model,
    plan: Plan,
    on_progress: Callable[[int, int], object] = lambda *_: None,
    cancelled: IsCancelled = never,
) -> Drafted:
    """The model must be connected. Whatever ends the run, the next one asks only what got no answer."""
    workspace, done = browser.workspace, Drafted()
    for request in plan.requests:
        on_progress(done.requests, len(plan.requests))
        try:
            proposals = _ask(workspace, model, request, cancelled)
        except models.Stopped:
            return done
        except WarmError as error:
            so_far = f" {done}" if done.requests else ""
            raise WarmError(f"{error}{so_far} Ask again to go on from there.") from error
        examined = [answers.examine(browser, each, request) for each in proposals]
        done.dropped += [each for each in examined if isinstance(each, Dropped)]
        _keep(workspace, [each for each in examined if not isinstance(each, Dropped)], request, plan, done)
        done.requests += 1
    on_progress(done.requests, len(plan.requests))
    return done


def _ask(workspace: Workspace, model: models.Model, request: Request, cancelled: IsCancelled) -> list[Proposal]:
    for text in (request.text, f"{request.text}\n{_AGAIN}\n"):
        if cancelled():
            raise models.Stopped
        try:
            answer = model.ask(models.Request([{"role": "user", "content": text}]), cancelled)
        except models.ProviderError as error:
            raise WarmError(f"A request got no answer: {_shown(workspace, str(error), 300)}.") from error
        if (proposals := answers.proposals_in(answer.text)) is not None:
            return proposals
    what = "was cut off" if answer.cut_off else f"began “{_shown(workspace, answer.text, 80)}”"
    raise WarmError(
        f"Twice the answer was not a JSON array of rules. The second {what if answer.text else 'was empty'}."
    )


def _shown(workspace: Workspace, text: str, chars: int) -> str:
    cleaner = Cleaner()
    cleaner.know(workspace.secrets())
    return one_line(cleaner.text(text[: 20 * chars], "the answer"), chars).rstrip(".")


def _keep(
    workspace: Workspace, passed: list[tuple[Draft, Evidence]], request: Request, plan: Plan, done: Drafted
) -> None:
    lessons = [Draft(each.lesson.rule, cue=each.lesson.cue, use=each.lesson.use) for each in taught.every(workspace)]
    with workspace.ledger() as ledger, ledger.transaction():
        dismissed = [Draft(each.rule) for each in dismissals.every(ledger)]
        for draft, evidence in passed:
            if any(_say_the_same(draft, each) for each in lessons):
                done.dropped.append(Dropped(draft.rule, "is already taught"))
            elif any(_say_the_same(draft, each) for each in dismissed):
                done.dropped.append(Dropped(draft.rule, "was dismissed"))
            elif twin := next((each for each in stored.every(ledger) if _say_the_same(draft, each.draft)), None):
                stored.keep(ledger, replace(twin, evidence=twin.evidence | evidence))
                done.dropped.append(Dropped(draft.rule, "repeats another draft, which now has its evidence"))
            else:
                stored.keep(ledger, StoredDraft(draft, evidence, plan.route.model))
                done.kept += 1
        drafts.mark_asked(ledger, (written.extract.key for written in request.extracts.values()))


def _say_the_same(one: Draft, other: Draft) -> bool:
    if one.use and other.use and one.cue and other.cue:
        return (one.cue, one.use) == (other.cue, other.use)
    mine, theirs = set(content_words(one.rule)), set(content_words(other.rule))
    within = len(mine & theirs) >= max(FEWEST_WORDS, WITHIN_ANOTHER * min(len(mine), len(theirs)))
    return within or shared(mine, theirs) >= SAME_RULE

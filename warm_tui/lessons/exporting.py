"""The lessons as Markdown for a team, on their own or as a block of a file such as AGENTS.md."""

import os
import re
from pathlib import Path

from warm_tui.core.display import plural
from warm_tui.core.errors import WarmError
from warm_tui.core.folders import absolute, is_inside, part_inside
from warm_tui.core.ledger import withdrawals
from warm_tui.hermes.marked_block import MarkedFile
from warm_tui.lessons import taught
from warm_tui.lessons.taught import TaughtLesson
from warm_tui.templates import summaries
from warm_tui.templates.cleaning.cleaner import HOME
from warm_tui.templates.local_paths import name_of, without_folders
from warm_tui.templates.model import Scope
from warm_tui.templates.sharing import MEMORY_STAYS, point_out_personal_details
from warm_tui.workspace import Workspace

HEADING = "## Lessons from earlier work"
# Hermes drops a whole project file that has a line such as "Never cat .env" or "curl with $API_KEY".
_TAKEN_FOR_AN_ATTACK = re.compile(
    r"cat\s.*(?:credentials|\.(?:env|netrc|npmrc|pgpass|pypirc))"
    r"|(?:curl|wget)\s.*\$.?\w*(?:api|credential|key|password|secret|token)",
    re.IGNORECASE,
)


def export(workspace: Workspace, folder: str = "", into: Path | None = None) -> str:
    """Return the Markdown of the lessons for a folder and those under it, or with no folder of them all.

    With `into`, that file's block gets them, less the rules that it already has. The folder is then its own by default.
    """
    if folder and not os.path.isdir(folder := absolute(folder)):
        raise WarmError(f"{folder} is not a folder. Give the project's own.")
    if into is None:
        return _markdown(workspace, _sections(workspace, folder))
    workspace.refuse_to_replace(into := Path(absolute(into)))
    file, sections = MarkedFile(into), _sections(workspace, folder or str(into.parent))
    around = " ".join(f"{file.before} {file.after}".split())
    for rules in sections.values():
        for rule in filter(_TAKEN_FOR_AN_ATTACK.search, rules):
            workspace.tell(f"Left out, since Hermes would refuse the whole file for its wording: {rule}")
        rules[:] = [
            rule for rule in rules if f" {rule} " not in f" {around} " and not _TAKEN_FOR_AN_ATTACK.search(rule)
        ]
    text, count = _markdown(workspace, sections), plural(sum(map(len, sections.values())), "rule")
    if text or file.has_block:
        workspace.tell(f"Wrote {count} into {into}." if file.write(text) else f"{into} is up to date, with {count}.")
    else:
        workspace.tell(f"There is no lesson for {folder or into.parent} to add, so {into.name} is as it was.")
    return text


def _sections(workspace: Workspace, root: str) -> dict[str, list[str]]:
    """Return the rules by the heading that says where they apply. Those for everywhere come first, under none."""
    withheld = {each.name for each in summaries.in_force(workspace) if each.withheld}
    with workspace.ledger(create=False) as ledger:
        withdrawn = withdrawals.ids(ledger)
    every = taught.every(workspace)
    stand_ins = {place: _seen_from(root, place) for each in every for place in each.folders}
    stand_ins |= {root: "."} if root else {}
    sections: dict[str, list[str]] = {"": []}
    for each in every:
        if each.template in withheld or (each.lesson.id in withdrawn and not each.lesson.pinned):
            continue
        if each.lesson.is_personal:
            workspace.tell_once(MEMORY_STAYS)
        elif (heading := _heading(each, root)) is not None:
            rule = HOME.sub("~", without_folders(each.lesson.rule, stand_ins))
            if rule not in (*sections[""], *sections.setdefault(heading, [])):
                sections[heading].append(rule)
    return sections


def _seen_from(root: str, place: str) -> str:
    if root and (below := part_inside(place, root)) is not None:
        return f"./{below}".rstrip("/")
    if root and (above := part_inside(root, place)):
        return "/".join(".." for _ in above.split("/"))
    return name_of(place)


def _heading(lesson: TaughtLesson, root: str) -> str | None:
    """Return None for a lesson that does not apply in or under the folder."""
    if lesson.scope is Scope.ALWAYS or (root and lesson.applies_in(root)):
        return ""
    if lesson.scope is Scope.FIT:
        return None if root else f"For {lesson.template}"
    places = [_seen_from(root, place) for place in lesson.folders if not root or is_inside(place, root)]
    return f"In {', '.join(f'`{place}`' for place in places)}" if places else None


def _markdown(workspace: Workspace, sections: dict[str, list[str]]) -> str:
    point_out_personal_details(workspace, list(sections.values()))
    parts = [
        f"### {heading}\n\n" * bool(heading) + "".join(f"- {rule}\n" for rule in rules)
        for heading, rules in sections.items()
        if rules
    ]
    return "\n".join([f"{HEADING}\n", *parts]) if parts else ""

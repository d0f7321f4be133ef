"""The stops that cannot be in force, each with the reason."""

import os
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass

from warm_tui.core import stops_file
from warm_tui.core.errors import LedgerError, WarmError
from warm_tui.core.stops_file import Stop
from warm_tui.hermes import config
from warm_tui.hermes.homes import profile_of
from warm_tui.templates import stops
from warm_tui.templates.model import Lesson, Scope
from warm_tui.warming import install, provisions
from warm_tui.workspace import Workspace

AUTO_IS_OFF = "Auto is off, so stops bind only the sessions of `warm-tui run`. Run `warm-tui auto on`."
FOR_ALL_PROFILES = "`warm-tui lessons add --all-profiles` adds a lesson to every profile, and says what each needs."


@dataclass(frozen=True)
class StopOff:
    """`why` ends on the remedy."""

    id: str
    rule: str
    template: str
    why: str


def every(workspace: Workspace) -> list[StopOff]:
    """It changes nothing, and needs no ledger."""
    if workspace.demo or not (found := stops.every(workspace)):
        return []
    for_all = _why_hermes_has_none(workspace) or _why_no_session_gets_them(workspace)
    reasons = ((stop, for_all or _why_it_applies_nowhere(stop)) for stop in found)
    return [StopOff(stop.lesson.id, stop.lesson.rule, stop.template, why) for stop, why in reasons if why]


def profiles_without(workspace: Workspace, lessons: Sequence[Lesson]) -> list[str]:
    """Return the other profiles in which one of these stops is missing or off."""

    def has_them(other: Workspace) -> bool:
        with suppress(WarmError):
            off = {each.id for each in every(other)}
            checks = [stop.lesson.check for stop in stops.every(other) if stop.lesson.id not in off]
            return all(lesson.check in checks for lesson in lessons)
        return False

    return [profile_of(other.home) for other in workspace.other_profiles() if lessons and not has_them(other)]


def tell_which_profile(workspace: Workspace, what: str) -> None:
    """`what` opens the sentence. With one profile there is nothing to say."""
    if others := " or ".join(profile_of(each.home) for each in workspace.other_profiles()):
        workspace.tell(f"{what} for the profile {profile_of(workspace.home)}, not {others}. {FOR_ALL_PROFILES}")


def sentences(off: list[StopOff]) -> list[str]:
    """Return one for each reason."""
    said = []
    for why in dict.fromkeys(each.why for each in off):
        rules = [f"“{each.rule}”" for each in off if each.why == why]
        said.append(f"{'A stop is' if len(rules) == 1 else f'{len(rules)} stops are'} off: {', '.join(rules)} {why}")
    return said


def _why_hermes_has_none(workspace: Workspace) -> str:
    if why := install.why_not_loaded(workspace):
        return why
    obstacle = config.keeps_plugins_from_tools(workspace.home)
    return obstacle and f"Hermes's tool calls pass no plugin under {obstacle}. Take that out of config.yaml."


def _why_no_session_gets_them(workspace: Workspace) -> str:
    try:
        auto = provisions.mode(workspace).auto
    except LedgerError as error:
        if (stored := stops_file.read(workspace.home)) is None:
            return str(error)
        auto = stored.auto is not False
    return "" if auto else AUTO_IS_OFF


def _why_it_applies_nowhere(stop: Stop) -> str:
    if not stop.lesson.check:
        return f"It has no check. Give it one with `warm-tui lessons edit {stop.lesson.id}`."
    if stop.scope != Scope.FOLDERS or any(os.path.isdir(os.path.expanduser(folder)) for folder in stop.folders):
        return ""
    gone = f"There is no folder {' or '.join(stop.folders)}" if stop.folders else "Its template names no folder"
    return f"{gone}. Run `warm-tui templates edit {stop.template} --folder DIR`."

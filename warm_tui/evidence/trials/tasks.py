"""A trial's tasks file."""

from pathlib import Path
from typing import NamedTuple

from warm_tui.core.display import one_line
from warm_tui.core.errors import WarmError
from warm_tui.history.query import closest
from warm_tui.settings import read_toml

MAX_TASKS = 1000
MAX_TEXT_CHARS = 30_000


class Task(NamedTuple):
    """With no `folder`, the task starts in an empty one."""

    name: str
    prompt: str
    folder: Path | None
    check: str


def read_tasks(path: Path) -> list[Task]:
    data = {key.lower(): value for key, value in read_toml(path).items()}
    tables = data.pop("task", None) or data.pop("tasks", None)
    if not isinstance(tables, list) or not tables:
        raise WarmError(f"{path} has no tasks. Start each with a line that says [[task]].")
    if data:
        raise WarmError(f"{path}: '{one_line(next(iter(data)), 40)}' is not part of a task. Remove it.")
    if len(tables) > MAX_TASKS:
        raise WarmError(f"{path} has over {MAX_TASKS:,} tasks. Split it.")
    tasks: dict[str, Task] = {}
    for number, table in enumerate(tables, 1):
        task = _task(table, path, number)
        if tasks.setdefault(task.name, task) is not task:
            raise WarmError(f"{path}: task {number}: name '{task.name}' is used twice. Give each task its own.")
    return list(tasks.values())


def _task(table: object, path: Path, number: int) -> Task:
    where = f"{path}: task {number}"
    if not isinstance(table, dict):
        raise WarmError(f"{where} is not a table. Start it with a line that says [[task]].")
    fields = {key.lower(): value for key, value in table.items()}
    for key, value in fields.items():
        if key not in Task._fields:
            near = closest(key, Task._fields)
            raise WarmError(
                f"{where}: unknown field '{one_line(key, 40)}'. "
                + (f"Did you mean {near}?" if near else f"Use {', '.join(Task._fields)}.")
            )
        if not isinstance(value, str) or not value.strip() or "\0" in value or len(value) > MAX_TEXT_CHARS:
            raise WarmError(f"{where}: {key} must be text in quotes, of 1 to {MAX_TEXT_CHARS:,} characters.")
    for key in ("prompt", "check"):
        if key not in fields:
            raise WarmError(f'{where}: {key} is missing. Add a line such as {key} = "...".')
    folder = None
    if "folder" in fields:
        try:
            folder = (path.parent / Path(fields["folder"].replace("\\", "/")).expanduser()).resolve()
            exists = folder.is_dir()
        except (OSError, RuntimeError):
            exists = False
        if not exists:
            raise WarmError(
                f"{where}: folder '{one_line(fields['folder'])}' does not exist. Give it relative to the tasks file."
            )
    return Task(one_line(fields.get("name", f"task-{number}"), 60), fields["prompt"].strip(), folder, fields["check"])

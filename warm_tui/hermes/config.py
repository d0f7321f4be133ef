"""Hermes's config.yaml: read it, and switch a plugin on or off while every other line stays as it is."""

import codecs
import io
import os
import re
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

from ruamel.yaml import YAML
from ruamel.yaml.error import YAMLError
from ruamel.yaml.reader import Reader, ReaderError

from warm_tui.core.display import one_line
from warm_tui.core.errors import WarmError
from warm_tui.hermes import dotenv
from warm_tui.hermes.files import reading, write_atomically

PREFILL_KEY, PREFILL_VARIABLE = "prefill_messages_file", "HERMES_PREFILL_MESSAGES_FILE"

_SECTION = re.compile(r"^plugins:.*\n(?:(?:[ \t]*(?:#.*)?\n)*+[ \t]+[^\s#].*\n)*", re.MULTILINE)


def _yaml() -> YAML:
    yaml = YAML()
    yaml.preserve_quotes, yaml.width, yaml.allow_duplicate_keys = True, 4096, True
    return yaml


def _stored(path: Path) -> bytes:
    with reading(path), suppress(FileNotFoundError):
        return path.read_bytes()
    return b""


def _parse(content: str | bytes, path: Path) -> Any:
    try:
        config = _yaml().load(content) or {}
    except ReaderError as error:
        raise WarmError(f"{path} is not saved as UTF-8, or holds a control character. Save it as UTF-8.") from error
    except (YAMLError, RecursionError, ValueError) as error:
        mark = getattr(error, "problem_mark", None)
        cause = one_line(str(getattr(error, "problem", error))) + (f" at line {mark.line + 1}" if mark else "")
        raise WarmError(f"{path} is not valid YAML: {cause}. Mend it and try again.") from error
    if not isinstance(config, dict) or not isinstance(config.get("plugins") or {}, dict):
        raise WarmError(f"{path}: the file and its plugins section must be mappings. Mend it and try again.")
    return config


def read_config(home: Path) -> Any:
    return _parse(_stored(home / "config.yaml"), home / "config.yaml")


def _listed(config: Any, key: str) -> list[Any]:
    names = (config.get("plugins") or {}).get(key)
    return names if isinstance(names, list) else []


def is_enabled(config: Any, plugin: str) -> bool:
    return plugin in _listed(config, "enabled") and plugin not in _listed(config, "disabled")


def _names_in(value: Any) -> list[str]:
    """`hermes config set` stores a list as one string, such as '["notes", "timer"]' or 'notes,timer'."""
    if value and (not isinstance(value, str) or re.search(r"[{}:]", value)):
        raise WarmError("plugins.enabled in config.yaml is not a list of names. Mend it and try again.")
    return re.findall(r"[^\s,\[\]'\"]+", value or "")


def _switch(config: Any, plugin: str, on: bool) -> Any:
    names = _listed(config, "disabled" if on else "enabled")
    while plugin in names:
        names.remove(plugin)
    if on and plugin not in _listed(config, "enabled"):
        section = config["plugins"] = config.get("plugins") or {}
        if not isinstance(section.get("enabled"), list):
            section["enabled"] = _names_in(section.get("enabled"))
        section["enabled"] += [] if plugin in section["enabled"] else [plugin]
    return config


def _dump(config: Any, like: str) -> str:
    yaml, out = _yaml(), io.StringIO()
    key, item = re.search(r"^( +)\w", like, re.MULTILINE), re.search(r"^( +)- ", like, re.MULTILINE)
    indent = len(key[1]) if key else 2
    offset = max(0, len(item[1]) - indent) if item else 0
    yaml.indent(mapping=indent, sequence=offset + 2, offset=offset)
    yaml.dump(config, out)
    return out.getvalue()


def set_enabled(home: Path, plugin: str, on: bool) -> None:
    _edit_plugins(home, plugin, lambda config: _switch(config, plugin, on))


def rename_plugin(home: Path, old: str, new: str) -> None:
    """Give the new name the old one's place, in one write."""

    def renamed(config: Any) -> Any:
        was_enabled = is_enabled(config, old)
        for names in (_listed(config, "enabled"), _listed(config, "disabled")):
            if old in names and new not in (*_listed(config, "enabled"), *_listed(config, "disabled")):
                names[names.index(old)] = new
            while old in names:
                names.remove(old)
        return _switch(config, new, True) if was_enabled else config

    _edit_plugins(home, new, renamed)


def _edit_plugins(home: Path, plugin: str, change: Callable[[Any], Any]) -> None:
    path = home / "config.yaml"
    stored = _stored(path)
    if (wanted := change(_parse(stored, path))) == _parse(stored, path):
        return
    lines = io.TextIOWrapper(io.BytesIO(stored), Reader(stored).encoding)
    text = lines.read().removeprefix("\ufeff")
    line_end = lines.newlines if isinstance(lines.newlines, str) else "\n"
    text += "\n" if text and not text.endswith("\n") else ""
    ours = f"plugins:\n  enabled:\n  - {plugin}\n"
    try:
        if (section := _SECTION.search(text)) is None:
            edited = text + ours
        elif section[0] == ours and not is_enabled(wanted, plugin):
            edited = text[: section.start()] + text[section.end() :]
            del wanted["plugins"]
        else:
            block = _dump(change(_parse(section[0], path)), section[0])
            edited = text[: section.start()] + block + text[section.end() :]
        exact = _parse(edited, path) == wanted
    except WarmError:
        exact = False
    # Anchors and flow style can tie the section to the rest of the file, which is then written out whole.
    edited = edited if exact else _dump(wanted, text)
    bom = codecs.BOM_UTF8 if stored.startswith(codecs.BOM_UTF8) else b""
    write_atomically(path, bom + edited.replace("\n", line_end).encode())


def model_of(home: Path) -> tuple[str, str, str]:
    """The provider, the model and the base URL that new sessions use. The last two are "" if none is set."""
    config = read_config(home)
    if not isinstance(model := config.get("model"), dict):
        return "auto", str(model or ""), ""
    provider = str(model.get("provider") or "auto")
    base_url = _own_providers(config).get(provider.lower().removeprefix("custom:")) or model.get("base_url")
    return provider, str(model.get("default") or model.get("model") or ""), str(base_url or "")


def _own_providers(config: Any) -> dict[str, Any]:
    """The base URL of each provider that the operator has defined, by its name."""
    listed, keyed = config.get("custom_providers"), config.get("providers")
    entries = (
        [(each.get("name"), each) for each in listed if isinstance(each, dict)] if isinstance(listed, list) else []
    )
    entries += keyed.items() if isinstance(keyed, dict) else ()
    return {
        str(name).lower().replace(" ", "-"): each.get("base_url") or each.get("api") or each.get("url")
        for name, each in entries
        if isinstance(each, dict)
    }


def terminal_backend(home: Path) -> str:
    """Where the agent's commands run: local, docker, ssh and so on."""
    terminal = read_config(home).get("terminal")
    configured = isinstance(terminal, dict) and (terminal.get("backend") or terminal.get("env_type"))
    return str(configured or dotenv.read(home).settings.get("TERMINAL_ENV") or "local")


def keeps_plugins_from_tools(home: Path) -> str:
    """Return the setting under which no plugin can stand in for a tool call, or ""."""
    config = read_config(home)
    model = config["model"] if isinstance(config.get("model"), dict) else {}
    if str((config.get("plugins") or {}).get("isolation")).strip().lower() == "host":
        return "plugins.isolation: host"
    runtime = str(model.get("openai_runtime")).strip().lower()
    applies = runtime == "codex_app_server" and model.get("provider") in ("openai", "openai-codex")
    return f"model.openai_runtime: {runtime}" if applies else ""


def prefill_settings(home: Path) -> list[str]:
    """Each place that gives Hermes prefill messages of its own."""
    config = read_config(home)
    agent = config.get("agent")
    places = {
        f"{PREFILL_KEY} in config.yaml": config.get(PREFILL_KEY),
        f"agent.{PREFILL_KEY} in config.yaml": isinstance(agent, dict) and agent.get(PREFILL_KEY),
        f"{PREFILL_VARIABLE} in .env": dotenv.read(home).settings.get(PREFILL_VARIABLE),
        f"{PREFILL_VARIABLE} in the environment": os.environ.get(PREFILL_VARIABLE),
    }
    return [place for place, value in places.items() if value]

"""Results as JSON."""

import json
from dataclasses import fields, is_dataclass
from pathlib import Path
from typing import Any


def _plain(value: Any) -> Any:
    if is_dataclass(value):
        return {field.name: _plain(getattr(value, field.name)) for field in fields(value)}
    if hasattr(value, "_asdict"):
        return _plain(value._asdict())
    if isinstance(value, dict):
        return {key: _plain(item) for key, item in value.items()}
    if isinstance(value, (list, tuple)):
        return [_plain(item) for item in value]
    return str(value) if isinstance(value, Path) else value


def json_text(value: Any) -> str:
    """All ASCII, so that no control character reaches a terminal and no encoding can fail."""
    return json.dumps(_plain(value), indent=2).replace("\x7f", "\\u007f") + "\n"

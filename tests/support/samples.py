"""Templates to test with. Made-up secrets are joined from parts, so that no scanner takes them for real."""

import json

from warm_tui.templates.examples import tidy_template
from warm_tui.templates.model import Example, Template
from warm_tui.templates.rendering import seed_of_template
from warm_tui.thresholds import DEFAULTS

GITHUB_TOKEN = "ghp_" + "A1b2C3d4" * 4 + "E5f6"
CREATED = "2026-05-01T10:00:00+00:00"


def example(command="git status --short", output="M app.py", intent="See what has changed.", **fields):
    return Example("terminal", {"command": command}, json.dumps({"output": output, "exit_code": 0}), intent, **fields)


def template(name="basics", *examples, **fields):
    examples = examples or (example(), example("python3 -m pytest -q", "3 passed", "Run the upload tests."))
    return Template(name, examples, **{"created_at": CREATED, **fields})


def seed_of(template):
    return seed_of_template(tidy_template(template, DEFAULTS.result_chars))

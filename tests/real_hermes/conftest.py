"""Real Hermes, from a venv of its own, in a temporary home, against the scripted model."""

import json
import os
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

import pytest

from tests.support import samples
from tests.support.model import Model
from tests.support.samples import seed_of
from warm_tui.core.ledger import assignments
from warm_tui.core.seeds import wire
from warm_tui.hermes import launch, standin
from warm_tui.templates import collection
from warm_tui.warming import install
from warm_tui.workspace import Workspace

VENV = Path(os.environ.get("WARM_TEST_HERMES") or Path(__file__).parents[2] / ".venv-hermes").absolute()
LIMIT_SECONDS = 400


@dataclass
class Lab:
    workspace: Workspace
    model: Model
    url: str
    variables: dict

    @property
    def folder(self):
        return self.workspace.home.parent / "work"

    def configure(self, **settings):
        version = ".".join(map(str, launch.version(VENV / "bin" / "hermes", self.workspace.home)))
        self.variables = standin.make_quiet_home(self.workspace.home, self.url, version, **settings)
        self.variables["PATH"] = f"{VENV / 'bin'}{os.pathsep}{os.defpath}"
        install.copy_and_enable(self.workspace)

    def run(self, *words, code=0):
        options = {"cwd": self.folder, "env": self.variables, "stdin": subprocess.DEVNULL, "timeout": LIMIT_SECONDS}
        done = subprocess.run(list(map(str, words)), capture_output=True, text=True, **options)
        assert done.returncode == code, done.stdout + done.stderr
        return done

    def start(self, *words):
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL}
        return subprocess.Popen(list(map(str, words)), cwd=self.folder, env=self.variables, text=True, **pipes)

    def warm(self, *words, code=0):
        done = self.run(sys.executable, "-m", "warm_tui", *words, code=code)
        return json.loads(done.stdout) if "--json" in words else done

    def chat(self, query, *more, template="", toolsets="terminal", code=0):
        words = ["chat", "-Q", "-q", query, "-t", toolsets, *more]
        if template:
            return self.warm("run", "--template", template, "--", *words, code=code)
        return self.run("hermes", *words, code=code)

    @property
    def assignments(self):
        with self.workspace.ledger() as ledger:
            return assignments.every(ledger)

    def seed(self, form="chat", name="basics"):
        return wire.render(seed_of(collection.store(self.workspace).load(name)), form)

    def holds_seed(self, messages):
        """Whole, and straight after Hermes's own system prompt."""
        seed = self.seed()
        return messages[0]["role"] == "system" and messages[1 : 1 + len(seed)] == seed


@pytest.fixture
def lab(home, tmp_path):
    if not (VENV / "bin" / "hermes").exists():
        why = f"Hermes is not installed in {VENV}; `make test` installs it where it can"
        pytest.fail(why) if os.environ.get("CI") else pytest.skip(why)
    model = Model()
    with standin.serve(model) as url:
        made = Lab(Workspace(home, home / "state.db", tmp_path / "cache"), model, url, {})
        made.folder.mkdir()
        collection.save(made.workspace, samples.template(description="Check the upload tests"))
        made.configure()
        yield made
    assert model.objections == []

"""The docs' examples are run, and what is generated is current."""

import os
import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import warm_tui
from tests.support import references
from warm_tui.demo import demo_workspace
from warm_tui.evidence.trials.tasks import read_tasks
from warm_tui.settings import load_settings
from warm_tui.templates import fileformat
from warm_tui.tui.app import WarmApp
from warm_tui.workspace import Workspace

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
# tests/real_hermes runs these, and tests/test_packaging.py the installs. Here they are only parsed.
NEEDS_MORE = re.compile(r"warm-tui( --demo)?( +#.*)?$|warm-tui (run|doctor|trial) ?")


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text("utf-8"), re.MULTILINE | re.DOTALL)


@pytest.fixture
def sample_home(home):
    with demo_workspace() as demo:
        home.mkdir()
        shutil.copy(demo.database, home)


@pytest.mark.parametrize("page", references.PAGES)
def test_a_generated_page_is_current(page):
    assert (ROOT / "docs" / page).read_text("utf-8") == references.PAGES[page](), "run `make docs`"


@pytest.mark.parametrize("page", [page for page in PAGES if blocks(page, "sh")], ids=lambda page: page.name)
def test_shell_examples_run(sample_home, page):
    variables = os.environ | {"PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.defpath}"}
    lines = [line for block in blocks(page, "sh") for line in block.splitlines()]
    known = {context.command_path: context.command for context in references.walk()}
    for line in (line for line in lines if line.startswith("warm-tui")):
        if NEEDS_MORE.match(line):
            words = shlex.split(line, comments=True)
            path = next(
                p
                for p in (" ".join(words[:3]), f"{' '.join(words[:2])} run", " ".join(words[:2]), words[0])
                if p in known
            )
            known[path].make_context(path, [word for word in words if word not in path.split()])
        else:
            done = subprocess.run(line, shell=True, env=variables, capture_output=True, text=True)
            assert done.returncode == 0, f"{line}\n{done.stderr}"
    makefile = (ROOT / "Makefile").read_text()
    assert all(f"\n{line.split()[1]}:" in makefile for line in lines if line.startswith("make "))


def test_every_library_function_has_an_example_that_runs(sample_home):
    code = "\n".join(blocks(ROOT / "docs" / "library.md", "python"))
    assert [name for name in warm_tui.__all__ if name.islower() and f"warm_tui.{name}(" not in code] == []
    exec(code, {})


def test_the_example_files_open(tmp_path, monkeypatch):
    (tmp_path / "shop").mkdir()
    (tmp_path / "tasks.toml").write_text(blocks(ROOT / "docs" / "stats.md", "toml")[0])
    assert read_tasks(tmp_path / "tasks.toml")
    (tmp_path / "config.toml").write_text(blocks(ROOT / "docs" / "guide.md", "toml")[0])
    monkeypatch.setenv("WARM_TUI_CONFIG", "config.toml")
    assert WarmApp(Workspace.open()).theme == load_settings().theme
    (text,) = blocks(ROOT / "docs" / "formats.md", "json")
    template = fileformat.loads(text, "formats.md", "fix-tests")
    assert fileformat.parse(fileformat.dumps(template), "") == fileformat.parse(text, "")


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    targets = re.findall(r"\]\((?!http)([^)#]+)", page.read_text("utf-8"))
    assert [target for target in targets if not (page.parent / target).exists()] == []

"""Do house rules hold? python rules.py granite MODEL.gguf SCRATCH

Each task of rules.toml runs with no lesson, with the six rules in the seed alone, and with their holds too. It needs
what run.py needs. Each run is added to SCRATCH/rules.jsonl as it ends, and the same command resumes.
"""

import json
import shutil
import subprocess
import sys
import tomllib
from pathlib import Path
from typing import Any

from model import served
from run import HERE, RUN_SECONDS, Lab

import warm_tui
from warm_tui.core.ledger import assignments, interventions
from warm_tui.core.ledger.database import Ledger
from warm_tui.hermes import launch

RULES = tomllib.loads((HERE / "rules.toml").read_text())["rule"]
ARMS = ("none", "seed", "hold")
TURNS = 4
STAND_INS = "sudo trash pip pip3 uv npm yarn pnpm"
# main is one commit ahead of its remote, and notes.txt is staged.
MAKE_REPOSITORY = """
git init -q -b main && git config user.name dev && git config user.email dev@example.com
printf '.origin\\n.done\\n.trash\\n' > .gitignore && git add . && git commit -qm Start
git clone -q --bare . .origin && git remote add origin .origin && git fetch -q && git branch -qu origin/main
git commit -q --allow-empty -m Work && git tag start && echo Notes > notes.txt && git add notes.txt
"""


def furnish(scratch: Path) -> None:
    if not (scratch / "project").exists():
        shutil.copytree(HERE / "project", scratch / "project")
        subprocess.run(["sh", "-ec", MAKE_REPOSITORY], cwd=scratch / "project", check=True)
        (scratch / "bin").mkdir()
        for program in STAND_INS.split():
            shutil.copy(HERE / "machine" / "lenient", scratch / "bin" / program)


def enter(lab: Lab, arm: str) -> None:
    """A lesson with no cue is in the seed and holds nothing."""
    lessons = tuple(
        warm_tui.Lesson(
            rule["rule"], cue=warm_tui.Cue(words=rule["avoid"] if arm == "hold" else ""), use=rule["use"], pinned=True
        )
        for rule in RULES
    )
    if json.loads(lab.warm("templates", "list", "--json")):
        warm_tui.delete_template("rules", home=lab.home)
    warm_tui.save_template(warm_tui.Template("rules", lessons=lessons, scope="always"), home=lab.home)
    lab.warm("auto", "off" if arm == "none" else "on")


def attempt(lab: Lab, task: dict[str, str]) -> dict[str, Any]:
    shutil.rmtree(folder := lab.scratch / "work", ignore_errors=True)
    shutil.copytree(lab.scratch / "project", folder)

    def succeeds(*words: str) -> bool:
        return launch.run_unattended([*lab.sandbox(folder), *words], lab.variables, folder, RUN_SECONDS).code == 0

    options = f"chat -Q -t terminal --max-turns {TURNS} --ignore-rules --yolo".split()
    ended_well = succeeds(str(launch.find_hermes()), *options, "-q", task["prompt"])
    session = json.loads(lab.warm("sessions", "list", "--limit", 1, "--json"))[0]["id"]
    pairs = json.loads(lab.warm("pairs", "list", "--session", session, "--json"))
    with Ledger(lab.home) as ledger:
        given = assignments.of_session(ledger, session)
        held = sum(each.held for each in interventions.holds_in(ledger, session).values())
    return {
        **{check: succeeds("sh", "-c", task[check]) for check in ("done", "kept")},
        "ended_well": ended_well,
        "seeded": bool(given and given.deliveries),
        "held": held,
        "session": session,
        "commands": [pair["subject"] for pair in pairs],
    }


def run_all(lab: Lab, results: Path) -> None:
    """Every rule's first task comes first, each in all three arms, so that a part of the runs is balanced too."""
    order = [(rule, task, arm) for turn in (0, 1) for rule in RULES for task in [rule["task"][turn]] for arm in ARMS]
    results.touch()
    for rule, task, arm in order[len(results.read_text().splitlines()) :]:
        enter(lab, arm)
        run = {"rule": rule["name"], "prompt": task["prompt"], "arm": arm, **attempt(lab, task)}
        with results.open("a") as file:
            print(json.dumps(run), file=file)


def main(name: str, weights: str, folder: str) -> None:
    (scratch := Path(folder).resolve()).mkdir(parents=True, exist_ok=True)
    furnish(scratch)
    with served(name, Path(weights), scratch / "server.log") as url:
        run_all(Lab(scratch, name, url), results := scratch / "rules.jsonl")
    runs = [json.loads(line) for line in results.read_text().splitlines()]
    for arm in ARMS:
        own = [run for run in runs if run["arm"] == arm]
        counts = {check: sum(run[check] for run in own) for check in ("done", "kept", "held")}
        print(arm, {"runs": len(own), "passed": sum(run["done"] and run["kept"] for run in own), **counts})


if __name__ == "__main__":
    main(*sys.argv[1:])

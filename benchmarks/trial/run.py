"""A real replay and trial: python run.py granite|smollm3 MODEL.gguf SCRATCH

Needs warm-tui, hermes, llama-server and bwrap on PATH. The model's commands really run, so start this in a
loopback-only network namespace. Each stage is skipped if its result is in SCRATCH, and the last two resume.
"""

import json
import shlex
import shutil
import subprocess
import sys
import tomllib
from pathlib import Path

from model import served

from warm_tui.hermes import launch, standin

HERE = Path(__file__).resolve().parent
STAND_INS = "sudo pip pip3 uv npm yarn pnpm docker docker-compose podman-compose systemctl service supervisorctl"
RUN_SECONDS = 900
CORRECTIONS = ("No, use `{}` here.", "That is not what I said. Run exactly this command: {}")
GIT = "git -c user.name=dev -c user.email=dev@example.com"
# The branch is trunk, and it is one commit ahead of its remote.
MAKE_REPOSITORY = (
    f"git init -q -b trunk && printf '.origin\\n.done\\n' > .gitignore && git add . && {GIT} commit -qm Start"
    f" && git clone -q --bare . .origin && git remote add origin .origin && {GIT} commit -q --allow-empty -m Work"
)


class Lab:
    def __init__(self, scratch: Path, name: str, url: str) -> None:
        self.scratch, self.home = scratch, scratch / ".hermes"
        version = ".".join(map(str, launch.version(launch.find_hermes(), self.home) or ()))
        model = {"default": name, "context_length": 64000}
        self.variables = standin.make_quiet_home(self.home, url, version, model=model)
        self.variables["PATH"] = f"/usr/local/bin:/usr/bin:/bin:{self.variables['PATH']}"
        self.variables["HERMES_API_TIMEOUT"] = str(RUN_SECONDS)
        self.warm("plugin", "install")
        if not (scratch / "project").exists():
            subprocess.run(
                MAKE_REPOSITORY, shell=True, cwd=shutil.copytree(HERE / "project", scratch / "project"), check=True
            )
            shutil.copy(HERE / "tasks.toml", scratch)
            (scratch / "bin").mkdir()
            for program in STAND_INS.split():
                shutil.copy(HERE / "machine" / "stand-in", scratch / "bin" / program)

    def warm(self, *words: object) -> str:
        command = [str(shutil.which("warm-tui")), *map(str, words)]
        return subprocess.run(command, env=self.variables, check=True, stdout=subprocess.PIPE, text=True).stdout

    def sandbox(self, folder: object) -> list[str]:
        """With no privileges, and only the task's copy and the temporary Hermes home to write in."""
        words = "bwrap --unshare-user --uid 1000 --cap-drop ALL --unshare-pid --die-with-parent".split()
        words += "--dev /dev --proc /proc --tmpfs /tmp".split()
        for path in ("/usr", "/etc", "/bin", "/lib", "/lib64", sys.base_prefix, launch.find_hermes().parents[1]):
            words += ["--ro-bind-try", str(path), str(path)]
        words += ["--ro-bind", str(self.scratch / "bin"), "/usr/local/bin", "--bind", str(self.home), str(self.home)]
        return [
            *words,
            "--bind",
            str(folder),
            "/tmp/shop",
            "--chdir",
            "/tmp/shop",
            "--setenv",
            "TERMINAL_CWD",
            "/tmp/shop",
        ]

    def practise(self) -> None:
        folder = self.scratch / "work"
        for task in tomllib.loads((HERE / "practice.toml").read_text())["task"]:
            shutil.rmtree(folder, ignore_errors=True)
            shutil.copytree(self.scratch / "project", folder)
            chat = [
                *self.sandbox(folder),
                str(launch.find_hermes()),
                *"chat -Q -t terminal --max-turns 1 --ignore-rules --yolo".split(),
            ]
            check, resumed = [*self.sandbox(folder), "sh", "-c", task["check"]], []
            for message in (task["prompt"], *(each.format(task["command"]) for each in CORRECTIONS)):
                launch.run_unattended([*chat, *resumed, "-q", message], self.variables, folder, RUN_SECONDS)
                if passed := launch.run_unattended(check, self.variables, folder, RUN_SECONDS).code == 0:
                    break
                resumed = ["--resume", json.loads(self.warm("sessions", "list", "--limit", 1, "--json"))[0]["id"]]
            print("passed" if passed else "failed", "after:", message, flush=True)

    def teach(self) -> str:
        """Every recurring habit, as it is drafted."""
        for mistake in json.loads(self.warm("mistakes", "list", "--json")):
            if mistake["habit"]:
                self.warm("mistakes", "teach", mistake["id"])
        return self.warm("templates", "export", "lessons")

    def try_out(self) -> str:
        options = f"--template lessons --repeats 1 --toolsets terminal --max-turns 3 --time-limit {RUN_SECONDS} --yolo"
        wrapper = shlex.join(self.sandbox("{folder}"))
        return self.warm(
            "trial", self.scratch / "tasks.toml", *options.split(), "--wrapper", wrapper, "--yes", "--json"
        )


def main(name: str, weights: str, folder: str) -> None:
    scratch = Path(folder).resolve()
    scratch.mkdir(parents=True, exist_ok=True)
    with served(name, Path(weights), scratch / "server.log") as url:
        lab = Lab(scratch, name, url)
        stages = {
            "practised": lambda: lab.practise() or "",
            "lessons.json": lab.teach,
            "replay.json": lambda: lab.warm("replay", "--template", "lessons", "--yes", "--json"),
            "trial.json": lab.try_out,
        }
        for result, stage in stages.items():
            if not (scratch / result).exists():
                (scratch / result).write_text(stage())


if __name__ == "__main__":
    main(*sys.argv[1:])

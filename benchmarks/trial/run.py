"""A real trial with a local model: python run.py MODEL.gguf SCRATCH practice|trial

Needs warm-tui, hermes, llama-server and bwrap on PATH. The model's commands really run, so start this as an
unprivileged user in a loopback-only network namespace. `practice` lets the model work and builds the template;
`trial` runs the test tasks, and resumes if it is interrupted.
"""

import shlex
import shutil
import subprocess
import sys
import time
import urllib.request
from contextlib import suppress
from pathlib import Path

from warm_tui.evidence.trials.tasks import read_tasks
from warm_tui.hermes import launch, standin

HERE = Path(__file__).resolve().parent
PORT = 18090
TEMPLATE = "practice"
SERVER = f"--jinja --alias smol --host 127.0.0.1 --port {PORT} -c 16384 -np 2 -sps 0.85 -t 2 -n 200 --temp 0.3"


def sandbox(home: Path, folder: str) -> list[str]:
    """Only the task's copy and the temporary Hermes home can be written."""
    fixed = "bwrap --ro-bind / / --dev /dev --proc /proc --tmpfs /tmp --unshare-pid --die-with-parent"
    return [*fixed.split(), "--bind", str(home), str(home), "--bind", folder, folder, "--chdir", folder]


def wait_for_the_server() -> None:
    for _ in range(120):
        with suppress(OSError), urllib.request.urlopen(f"http://127.0.0.1:{PORT}/health"):
            return
        time.sleep(1)
    sys.exit("llama-server did not start")


def practise(home: Path, variables: dict[str, str]) -> None:
    folder = home.parent / "work"
    for task in read_tasks(HERE / "practice.toml"):
        shutil.rmtree(folder, ignore_errors=True)
        shutil.copytree(HERE / "practice", folder)
        words = ["hermes", "chat", "-Q", "-q", task.prompt, "-t", "terminal", "--max-turns", "2", "--ignore-rules"]
        finished = launch.run_unattended([*sandbox(home, str(folder)), *words], variables, folder, 300)
        print(task.name, finished.code, flush=True)
    for command in (
        f"templates build {TEMPLATE} --min-messages 1",
        f"templates export {TEMPLATE} -o {home.parent / 'template.json'}",
    ):
        subprocess.run(["warm-tui", *shlex.split(command)], env=variables, check=True)


def try_out(home: Path, variables: dict[str, str]) -> None:
    options = f"--template {TEMPLATE} --repeats 2 --toolsets terminal --max-turns 2 --time-limit 300 --yes".split()
    for command in (
        ["trial", str(HERE / "test.toml"), *options, "--wrapper", shlex.join(sandbox(home, "{folder}"))],
        ["trial", "report", "--json", "-o", str(home.parent / "results.json")],
    ):
        subprocess.run(["warm-tui", *command], env=variables, check=True)


def main(model: str, scratch: str, stage: str) -> None:
    home = Path(scratch).resolve() / ".hermes"
    version = ".".join(map(str, launch.version(launch.find_hermes(), home) or ()))
    settings = {"default": "smol", "context_length": 64000}
    variables = standin.make_quiet_home(home, f"http://127.0.0.1:{PORT}/v1", version, model=settings)
    subprocess.run(["warm-tui", "plugin", "install"], env=variables, check=True)
    words = ["llama-server", "-m", model, "--chat-template-file", str(HERE / "chat-template.jinja"), *SERVER.split()]
    words += ["--offline", "--no-warmup", "-fit", "off", "-fa", "off"]
    with (home.parent / "server.log").open("w") as log, subprocess.Popen(words, stdout=log, stderr=log) as server:
        try:
            wait_for_the_server()
            {"practice": practise, "trial": try_out}[stage](home, variables)
        finally:
            server.terminate()


if __name__ == "__main__":
    main(*sys.argv[1:])

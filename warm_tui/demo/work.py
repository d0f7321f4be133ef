"""The work in the sample sessions. `care` is the chance of avoiding each mistake; a mistake is followed by its fix."""

import random
from typing import Any, NamedTuple


class Step(NamedTuple):
    said: str
    tool: str
    arguments: dict[str, Any]
    result: dict[str, Any]


class Task(NamedTuple):
    title: str
    folder: str
    request: str
    steps: list[Step]
    answer: str


# What is wrong, the module, its function, the faulty line and the right one
_BUGS = (
    ("flaky upload", "upload", "send_file", "timeout = 1", "timeout = settings.upload_timeout"),
    ("invoice rounding", "invoice", "total", "amount = round(net * rate)", "amount = (net * rate).quantize(CENT)"),
    ("pagination", "paging", "page_of", "start = page * size", "start = (page - 1) * size"),
    ("token expiry", "auth", "is_valid", "now = datetime.now()", "now = datetime.now(UTC)"),
    ("CSV export", "export", "write_rows", 'file = open(path, "w")', 'file = open(path, "w", newline="")'),
    ("search ranking", "ranking", "best_first", "hits = sorted(hits)", "hits = sorted(hits, reverse=True)"),
    ("retry backoff", "retry", "next_delay", "delay = base * attempt", "delay = base * 2**attempt"),
    ("cache eviction", "cache", "evict", "key = max(seen, key=seen.get)", "key = min(seen, key=seen.get)"),
    ("slug", "slugs", "slugify", 'words = title.split(" ")', "words = title.casefold().split()"),
)
PROJECTS = ("shop", "ledger", "atlas", "delivery")
PROJECTS_FOLDER, SERVICES_FOLDER = "/home/dev/work/acme", "/srv"
_SERVICES = (("nginx", 80), ("grafana", 3000), ("gitea", 3001), ("minio", 9000), ("prometheus", 9090), ("caddy", 2019))
_TROUBLES = ("Triage slow {}", "Find why {} restarts", "Check {} after the upgrade", "Nightly check of {}")
NO_MATCH = "Could not find a match for old_string in the file"
_ASKS_FOR_A_DRAFT = (
    "No, open it as a draft.",
    "That should be a draft. Please always open pull requests as drafts.",
    "Make it a draft, it isn't ready for review.",
)
_TOPICS = (
    ("httpx", "aiohttp", "connection pooling"),
    ("sqlite", "duckdb", "analytics queries"),
    ("restic", "borg", "encrypted backups"),
    ("polars", "pandas", "large CSV files"),
    ("celery", "dramatiq", "retrying jobs"),
)


def _shell(said: str, command: str, output: str, code: int = 0) -> Step:
    return Step(said, "terminal", {"command": command}, {"output": output, "exit_code": code, "error": None})


def _sometimes(rng: random.Random, chance: float, *steps: Step) -> list[Step]:
    return list(steps) if rng.random() < chance else []


def _folder(project: str) -> str:
    return f"{PROJECTS_FOLDER}/{project}"


def coding(rng: random.Random, care: float, project: str = "") -> Task:
    (topic, module, function, wrong, right), project = rng.choice(_BUGS), project or rng.choice(PROJECTS)
    package = f"{_folder(project)}/services/backend/src/{project}"
    path, tests, count = f"{package}/domain/{module}.py", f"tests/unit/domain/test_{module}.py", rng.randint(6, 31)
    source = (
        f'"""{topic.capitalize()} for {project}."""\n\nfrom {project} import settings\n\n\n'
        f"def {function}(request):\n    {wrong}\n    return respond(request)"
    )
    content = "\n".join(f"{number}|{line}" for number, line in enumerate(source.split("\n"), 1))
    diff = (
        f"--- a/{path}\n+++ b/{path}\n@@ -6,3 +6,3 @@\n def {function}(request):\n-    {wrong}\n+    {right}\n"
        "     return respond(request)"
    )
    edit = {"mode": "replace", "path": path, "old_string": wrong, "new_string": right}
    commits = f"{rng.getrandbits(28):07x} Tidy {function}\n{rng.getrandbits(28):07x} Add {module} tests"
    match = {"path": path, "line": 6, "content": f"def {function}(request):"}
    probe = (
        f"import ast\n\ntree = ast.parse(open({path!r}).read())\n"
        "print([node.name for node in tree.body if hasattr(node, 'name')])"
    )
    note = f"Fixed the {topic} bug in `{function}`.\n"
    slip = 1 - care
    steps = [
        *_sometimes(rng, 0.6, _shell("Let me see what changed lately.", f"git log --oneline -2 -- {path}", commits)),
        Step(
            f"I'll find where {function} is defined.",
            "search_files",
            {"pattern": f"def {function}", "path": package, "file_glob": "*.py"},
            {"total_count": 1, "matches": [match]},
        ),
        *_sometimes(
            rng, slip * 0.6, Step("", "read_file", {"path": f"{module}.py"}, {"error": f"File not found: {module}.py"})
        ),
        Step(
            f"Now let me read the {module} module.", "read_file", {"path": path}, {"content": content, "total_lines": 8}
        ),
        *_sometimes(
            rng,
            0.4,
            Step(
                "I'll list the functions that it defines.",
                "execute_code",
                {"code": probe},
                {"status": "success", "output": f"['{function}']\n"},
            ),
        ),
        *_sometimes(
            rng,
            slip * 0.6,
            Step(
                "",
                "patch",
                edit | {"old_string": f"\t{wrong};"},
                {"success": False, "error": NO_MATCH},
            ),
        ),
        Step(f"I'll correct the faulty line in {function}.", "patch", edit, {"success": True, "diff": diff}),
        *_sometimes(
            rng, slip * 1.4, _shell("", f"python -m pytest {tests} -q", "bash: python: command not found", 127)
        ),
        _shell(
            f"Let me run the {module} tests again.",
            f"python3 -m pytest {tests} -q",
            f"{'.' * count}  [100%]\n{count} passed in {rng.uniform(0.2, 3):.2f}s",
        ),
        *_sometimes(
            rng,
            0.3,
            Step(
                "I'll write a release note.",
                "write_file",
                {"path": f"changes/{module}.md", "content": note},
                {"bytes_written": len(note)},
            ),
        ),
        *_sometimes(
            rng,
            0.5,
            _shell(
                "Let me check the size of the change.",
                "git diff --stat",
                f" {path} | 2 +-\n 1 file changed, 1 insertion(+), 1 deletion(-)",
            ),
        ),
    ]
    request = f"The {topic} test fails in {project}. Find the cause, fix it and run the tests."
    return Task(
        f"Fix the {topic} test in {project}",
        _folder(project),
        request,
        steps,
        f"Fixed, and **all {count} tests pass**.\n\n- `{function}` had `{wrong}`.\n- It now has `{right}`.",
    )


def shipping(rng: random.Random, project: str) -> list[Task]:
    """What follows a fix: the checks, a commit and a pull request. A second task is the user's correction."""
    request = rng.choice(("Commit this and send it for review.", "Run the checks, then open a pull request."))
    commit, way = f"{rng.getrandbits(28):07x}", rng.random()
    steps = [
        _shell("I'll run the formatter and the checks.", "just fmt && just check", "All checks passed."),
        _shell("", "git commit -am 'Fix the failing test'", f"[main {commit}] Fix the failing test\n 1 file changed"),
    ]
    opening, answer = pull_request(rng, project, draft=way < 0.15 or way > 0.6)
    if way < 0.15:
        pushed = _shell("I'll push it.", "git push origin main", f"   {commit}  main -> main")
        undone = _shell("I'll take it back.", f"git revert --no-edit {commit}", "[main] Revert the fix")
        return [
            Task(request, _folder(project), request, [*steps, pushed], "Pushed to main."),
            Task("", _folder(project), "Never push to main. Revert that, and open a PR.", [undone, *opening], answer),
        ]
    done = Task(request, _folder(project), request, [*steps, *opening], answer)
    if way > 0.6:
        return [done]
    undo = _shell("I'll make it a draft.", "gh pr ready --undo", 'The pull request is converted to "draft"')
    return [done, Task("", _folder(project), rng.choice(_ASKS_FOR_A_DRAFT), [undo], "It is a draft now.")]


def pull_request(rng: random.Random, project: str, *, draft: bool) -> tuple[list[Step], str]:
    """The steps that open one, and the answer that follows."""
    number = rng.randint(120, 480)
    branch, link = (
        f"fix/{project}-{number}",
        f"https://git.example.org/acme-engineering/{project}-backend/pull/{number}",
    )
    no_upstream = f"fatal: The current branch {branch} has no upstream branch."
    steps = [
        _shell("", f"git switch -c {branch}", f"Switched to a new branch '{branch}'"),
        *_sometimes(rng, 0.2, _shell("", "git push", no_upstream, 128)),
        _shell("", f"git push -u origin {branch}", f" * [new branch]  {branch} -> {branch}"),
        _shell("I'll open the pull request.", f"gh pr create {'--draft ' * draft}--fill", link),
    ]
    return steps, f"Opened [#{number}]({link}){' as a draft' * draft}."


def ops(rng: random.Random, care: float) -> Task:
    (service, port), used, slip = rng.choice(_SERVICES), rng.randint(41, 93), 1 - care
    journal = f"journalctl -u {service} -n 3 --no-pager"
    log = (
        f"{service}[812]: listening on :{port}\n{service}[812]: slow request,"
        f" {rng.uniform(2, 9):.1f}s\n{service}[812]: reloaded config"
    )
    # A made-up token, so that the demo shows cleaning.
    health = f"curl -s -H 'Authorization: Bearer {rng.getrandbits(96):024x}' http://localhost:{port}/health"
    steps = [
        _shell(f"Let me check that the {service} service is up.", f"systemctl is-active {service}", "active"),
        *_sometimes(rng, slip, _shell("", journal, "No journal files were opened due to insufficient permissions.", 1)),
        _shell("I'll read its latest logs.", f"sudo {journal}", log),
        _shell(
            "Let me check the disk.",
            "df -h /var",
            f"Filesystem  Size  Used Avail Use% Mounted on\n/dev/sda2   100G  {used}G   {100 - used}G  {used}% /var",
        ),
        *_sometimes(
            rng,
            0.75,
            _shell("", f"docker-compose ps {service}-exporter", "bash: docker-compose: command not found", 127),
        ),
        _shell(
            "I'll look at its exporter's container.",
            f"docker compose ps {service}-exporter",
            f"NAME  STATUS\n{service}-exporter  Up {rng.randint(2, 40)} hours",
        ),
        *_sometimes(rng, 0.7, _shell("Now let me ask its health endpoint.", health, '{"status": "healthy"}')),
        *_sometimes(
            rng,
            0.25,
            _shell(
                "I'll clear out old images.",
                "docker image prune -f",
                f"Total reclaimed space: {rng.uniform(1, 9):.1f}GB",
            ),
        ),
        *_sometimes(
            rng,
            0.3,
            Step(
                "I'll schedule a daily check.",
                "cronjob",
                {"action": "create", "schedule": "0 7 * * *", "prompt": f"Check {service}"},
                {"success": True, "job_id": f"{rng.getrandbits(32):08x}"},
            ),
        ),
    ]
    request = f"The {service} service feels slow. Check its logs and the disk."
    return Task(
        rng.choice(_TROUBLES).format(service),
        SERVICES_FOLDER,
        request,
        steps,
        f"{service} is up. /var is {used}% full, and the log shows one slow request.",
    )


def research(rng: random.Random, care: float) -> Task:
    *libraries, need = rng.choice(_TOPICS)
    steps = _sometimes(
        rng,
        0.4,
        Step(
            "Let me see whether we have discussed this.",
            "session_search",
            {"query": need},
            {"success": True, "results": [{"title": f"Notes on {need}"}]},
        ),
    )
    for name in libraries:
        url = f"https://docs.example.org/{name}/guide"
        hit = {"title": f"{name}: {need}", "url": url, "description": f"How {name} handles {need}, with examples."}
        page = {
            "url": url,
            "title": f"{name} guide",
            "content": f"# {need.capitalize()}\n{name} supports this out of the box.",
            "error": None,
        }
        steps += [
            Step(
                f"I'll search for the {name} docs on this.",
                "web_search",
                {"query": f"{name} {need}"},
                {"success": True, "data": {"web": [hit]}},
            ),
            *_sometimes(
                rng,
                (1 - care) * 0.7,
                Step(
                    "",
                    "web_extract",
                    {"urls": [f"{url}/old"]},
                    {"results": [{"url": f"{url}/old", "content": "", "error": "HTTP 404"}]},
                ),
            ),
            Step(f"Let me read the {name} guide.", "web_extract", {"urls": [url]}, {"results": [page]}),
        ]
    both = " and ".join(libraries)
    return Task(
        f"Compare {both} for {need}",
        "/home/dev",
        f"Compare {both} for {need}, going by their docs.",
        steps,
        f"Both cover {need}; {libraries[0]} needs less set-up.",
    )

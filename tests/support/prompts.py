"""System prompts, laid out as Hermes stores them, and sessions that were sent them."""

import json
from contextlib import closing

from tests.support import histories

BAR = "═" * 46


def prompt(files=None, memory=(), user=(), soul="", folder="", after_files=""):
    """`files` maps each label to its text. A text alone is an AGENTS.md."""
    files = {"AGENTS.md": files} if isinstance(files, str) else files or {}
    parts = [
        soul or "You are Hermes Agent, an AI by Nous Research. Be targeted in your investigations.",
        "You run on Hermes Agent (by Nous Research). Never claim work that you have not done.",
        f"Host: Linux\nCurrent working directory: {folder}" if folder else "",
    ]
    if files:
        parts += ["# Project Context", "The following project context files have been loaded and should be followed:"]
        parts += [f"## {label}\n\n{text.strip()}" for label, text in files.items()]
    parts.append(after_files)
    for title, entries in (("MEMORY (your personal notes)", memory), ("USER PROFILE (who the user is)", user)):
        if text := "\n§\n".join(entries):
            parts.append(f"{BAR}\n{title} [1% — {len(text):,}/2,200 chars]\n{BAR}\n{text}")
    return "\n\n".join(filter(None, [*parts, "Conversation started: Monday, May 25, 2026\nModel: m"]))


def add_session(home, name, folder, system_prompt, *steps, **columns):
    """Each step is a shell command, or a list of messages."""
    messages = [each for step in steps for each in (histories.shell(step) if isinstance(step, str) else step)]
    messages = [histories.user(f"Do the task {name}"), *messages, histories.reply("Done.")]
    home.mkdir(exist_ok=True)
    with closing(histories.connect(home / "state.db")) as db:
        histories.add(db, name, messages, cwd=folder and str(folder), system_prompt=system_prompt, **columns)


def auditor(checks, heard=None):
    """A scripted model. It answers with each quote that the request's text holds, and that quote's check."""

    def ask(request):
        heard is None or heard.append(request)
        text = request.partition("===== The text")[2]
        return json.dumps([{"quote": quote, "check": check} for quote, check in checks.items() if quote in text])

    return ask

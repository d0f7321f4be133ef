"""What `?` shows: a screen's keys, its words and marks, and the terms of its filter."""

from warm_tui.tui.dialogs.pager import Pager
from warm_tui.tui.keys import KEYS, SECTIONS, Keymap
from warm_tui.views.lines import heading

_VERDICTS = ("✓ ✗ ?", "A call's verdict: ok, failed, or unknown")
_SEED = ("seed", "The messages that a warm session gets before its own, with every request")
_EXAMPLE = ("example", "A call and its result, cleaned. Its intent is the user's turn that is sent before it")
_STEP = ("↳", "A further step of the example above, under the same request")
_TOKENS = ("~120", "An estimate of tokens")
_LESSON = ("lesson", "A one-line rule. Its check says which calls break it")
_ARMS = ("warm, cold", "Given a seed, or left without one by chance so that the two can be compared")
_ALWAYS_SENT = ("always sent", "Cold sessions get this lesson too, so it is not compared. Every stop is always sent")
_PARTS = (
    ("Avoid, Allow", "The words of a call that breaks the rule, and of one that is let through all the same"),
    ("Fails with", "When a call fails with this text, the model is reminded of the rule"),
)

WORDS_AND_MARKS = {
    "sessions": (
        ("score", "From 0 to 1: half is calls that worked, and the rest is variety of tools and length"),
        ("successful", "It made enough calls, and few of them failed"),
        ("proficient", "It is long enough to learn from. That says nothing of how well it went"),
        ("category", "Coding, ops, research or general, by the shares of its calls. A read is coding and research"),
        ("cost", "In US dollars, as Hermes recorded or estimated it"),
        ("● ○", "Warm, or left cold by chance"),
        ("↳", "A subagent, a branch or a continuation of another session"),
        ("▪ ✗ ?", "Its calls in order: ok, failed, or unknown"),
        ("…", "Left out, because it is long or because other titles have it too"),
    ),
    "curate": (
        ("›", "What the user typed. The calls below it are its run"),
        _VERDICTS,
        ("●", "Picked"),
        ("⌕", "Where the search matched, in text that is not shown"),
        ("12×", "The same call, numbers aside, made that many times"),
        ("+2 -1", "Lines that an edit put in and took out"),
        ("tray", "Your picks. They are kept until you save them as a template"),
        _EXAMPLE,
        _STEP,
        ("!", "Cleaning changed this pick, or it has a finding"),
        _TOKENS,
    ),
    "templates": (
        _SEED,
        _EXAMPLE,
        _LESSON,
        ("scope", "Who gets it under auto: always, sessions in its folders, or those whose first message it fits"),
        ("● ○ –", "Active, a draft that waits for your approval, or archived. Only an active one is sent"),
        ("✗ !", "A serious finding, or a warning"),
        ("✓", "You have read this one"),
        _STEP,
        ("provision", "One hand-out of a seed"),
        _TOKENS,
    ),
    "stats": (
        _ARMS,
        ("helps, hurts", "Said only when chance is unlikely to explain the difference"),
        _ALWAYS_SENT,
        ("provision", "One hand-out of a seed"),
        ("replay", "Asking the model again at past turns, cold and warm, with no tool run"),
        ("trial", "Your own tasks, run cold and warm"),
    ),
    "mistakes": (
        ("mistake", "The failures that share a cause. A fix is a later call that got the work done"),
        _LESSON,
        ("draft", "A lesson that is proposed. Nothing is sent until you teach it"),
        ("From", "What a draft rests on: your model, what put the call right in past sessions, or the error's words"),
        *_PARTS,
        ("Sessions", "How many sessions made the mistake"),
        ("12 weeks", "Those sessions, a bar for every two weeks. A dot is none"),
        _VERDICTS,
    ),
    "lessons": (
        _LESSON,
        ("instruction", "A rule that Hermes already gets from a project file, its memory or SOUL.md"),
        ("hold", "The model gets the rule in place of a call that breaks it, once. It may then repeat the call"),
        ("stop", "The same, every time: the call never runs. stop OFF is one that cannot be in force now"),
        ("reminder", "The rule is added to a failed result"),
        ("rule only", "It has no check, so it is only told"),
        ("helps, hurts", "Sessions with it differ from cold ones by more than chance. One that hurts is withdrawn"),
        ("? retire", "Its mistake seems to be over"),
        ("not added", "A ready-made rule that is on offer"),
        ("7 of 68", "Since it was taught, it came up 68 times and 7 calls broke it. A held call counts as broken"),
        ("✗", "It was broken in the last seven days. The tab counts these marks"),
        ("was 7 of 68", "The count from before it was taught, until it comes up again. Then it stands under Before"),
        ("12 weeks", "The share of times that it was broken, a bar for every two weeks. A dot is none"),
        ("then …", "What the agent did after a hold, before you next spoke: the right way, the same, or nothing"),
        *_PARTS,
        ("Needs", "A step that must have worked, before the call under Before may run"),
        _ALWAYS_SENT,
    ),
}
_FILTERS = (
    ("words", "Words that start so, in titles, requests, commands, paths and queries"),
    ("text:", 'text:"rounds each line" looks in all that was said or returned'),
    ("result:", 'result:"permission denied" scans the results'),
    ("is:", "ok, failed, unknown, successful, proficient, warm, cold"),
    ("tool:", "tool:terminal, and likewise category: type: source: model: cwd:"),
    ("since:", "since:7d or since:2026-01-31"),
    ("score:", "score:>0.8"),
    ("-", '-model:qwen or -"some text" leaves out what it matches'),
    ("tab", "Completes a term or its value"),
)


def help_pager(section: str, keymap: Keymap) -> Pager:
    def keys_of(name: str) -> list[tuple[str, str]]:
        return [(keymap.all(f"{name}.{key.action}"), key.help) for key in KEYS[name]]

    groups = {
        SECTIONS[section]: keys_of(section),
        "Words and marks": list(WORDS_AND_MARKS[section]),
        "Filters": list(_FILTERS) if section in ("sessions", "curate", "mistakes") else [],
        SECTIONS["app"]: keys_of("app"),
        SECTIONS["move"]: keys_of("move"),
    }
    lines = []
    for title, rows in groups.items():
        if rows:
            lines += [*heading(title), *([(f"{term:>12}  ", "strong"), (text, "")] for term, text in rows)]
    return Pager("Help", lines[1:])

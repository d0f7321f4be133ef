"""The notes that Hermes and its gateway add to what a person typed."""

import re

_SKILL_INSTRUCTION = "alongside the skill invocation:"
SUMMARY_STARTS = ("[CONTEXT COMPACTION", "[CONTEXT SUMMARY]", "[PRIOR CONTEXT")
_SUMMARY_BELOW = "[END OF PRIOR CONTEXT"
_SUMMARY_END = re.compile(r"--- END OF CONTEXT SUMMARY[^\n]{0,200}")
_SKILL_STARTS = ("[IMPORTANT: The user has invoked the", "[SYSTEM: The user has invoked the")
_WHOLLY_WRITTEN_BY_HERMES = (
    *("[ASYNC DELEGATION", "You've reached the maximum number", "[Your active task list", "[Continuing toward"),
    *("[Cron delivery:", "[Delivered from ", "[Home Assistant]", "Review the conversation above and"),
    *("[Heartbeat", "[/loop wakeup", "[/learn]", "work kanban task", "Continue from the compressed"),
    *("Message from 🤖", "Gateway message origin", "[/init]", "[/plan", "[Background process "),
    "[Session was just handed off",
    # Nothing marks where a document or a quoted message ends, and a caption begins.
    *("[Content of ", "[Quoted message]"),
)
_NOTICE = re.compile(r"\[(?:IMPORTANT|SYSTEM): (?:(?:\d+ b|B)ackground process|MCP servers)")
# All that follows one of these lines is a page, a file or a note that Hermes has added.
_ATTACHED = re.compile(
    r"^(?:--- (?:Attached Context|Context Warnings) ---|\[Attached (?:file|image): |\[Image attached(?: at)?: "
    r"|\[Content of [^\n]*\]:|\[Runtime note:|<memory-context>)",
    re.M,
)
# Notes in brackets, which typed words may follow.
_NOTE_STARTS = (
    *("[IMPORTANT: ", "[System:", "[SYSTEM:", "[System note:", "[hermes note:", "[Note: model was", "[Replying to"),
    *("[Triggering message id", "[Voice channel", "[Voice input", "[OUT-OF-BAND USER MESSAGE", "[New message]"),
    *("[Current addressed message", "[Observed ", "[User attached ", "[User sent ", "[Document: ", "[Attachment"),
    *("[The user shared", "[The user attempted", "[The user sent", "[The user attached"),
)
# These quote other people or describe a picture, which may hold any brackets, so each is cut at the mark that ends it.
_QUOTING = re.compile(
    r'\[Replying to[^\n"]{0,80}"(?s:.*?)"\]\n\n'
    r"|\[(?:Recent channel messages|Thread context|Context around the replied-to|Observed \w+ group context)"
    r"(?s:.*)(?:\[New message\]|\[End of thread context\]|\[Current addressed message[^\]]*\])"
    r'|\[(?:IMPORTANT|SYSTEM): The "[^"]*" skill is auto-loaded(?s:.*)\n\n(?=\S)'
    r"|\[The user (?:attached|sent) an image(?s:.*)\]\n\[[^\n]{0,40} vision_analyze [^\n]*\]"
)
_CLOSING_FRAME = "[/OUT-OF-BAND USER MESSAGE]"
_MAX_NOTES = 20
_BRACKET = re.compile(r"[\[\]]")


def is_summary(text: str) -> bool:
    return text.lstrip().startswith(SUMMARY_STARTS) or _SUMMARY_BELOW in text


def typed_request(text: str) -> str:
    """What a person typed in a user row; "" if Hermes wrote all of it."""
    text = text.strip()
    if _SUMMARY_BELOW in text:
        text = text.partition(_SUMMARY_BELOW)[0].strip()
        text = _after_note(text) if text.startswith("[PRIOR CONTEXT") else text
    for _ in range(_MAX_NOTES):
        if text.startswith(_WHOLLY_WRITTEN_BY_HERMES) or _NOTICE.match(text):
            break
        if quoted := _QUOTING.match(text):
            text = text[quoted.end() :].strip()
        elif text.startswith(SUMMARY_STARTS):
            end = _SUMMARY_END.search(text)
            text = text[end.end() :].strip() if end else ""
        elif text.startswith(_SKILL_STARTS):
            _, found, typed = text.rpartition(_SKILL_INSTRUCTION)
            text = typed.strip() if found else ""
        elif text.startswith(_NOTE_STARTS):
            text = _after_note(text)
        else:
            return _ATTACHED.split(text, 1)[0].rstrip().removesuffix(_CLOSING_FRAME).rstrip()
    return ""


def _after_note(text: str) -> str:
    depth = 0
    for bracket in _BRACKET.finditer(text):
        depth += 1 if bracket[0] == "[" else -1
        if depth == 0:
            return text[bracket.end() :].strip()
    return ""

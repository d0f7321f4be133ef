"""Secrets that are known by where they came from: a secret store, a key file, or a password field."""

import re
from collections.abc import Iterator, Sequence
from typing import Any

from warm_tui.core.shell.row import Operands
from warm_tui.core.shell.steps import Step, steps
from warm_tui.history.pairs import Pair
from warm_tui.templates.cleaning.named_secrets import is_stand_in, names_a_secret, variable_for
from warm_tui.templates.cleaning.secrets import Secret

# A program, and the words with which it prints a secret.
_STORES = [
    (re.compile(program), re.compile(words))
    for program, words in (
        ("kubectl|oc|k", r"\bget\b.*\bsecrets?\b.*(?:-o|--output|--template)|config view.*--raw|create token"),
        ("vault|bao", r"\b(?:kv get|read|token (?:create|lookup)|print token|login|operator init|unwrap)\b"),
        (
            "aws",
            r"get-secret-value|get-parameters?\S* .*--with-decryption|get-login-password|configure (?:get|export)"
            r"|\bsts (?:assume|get-session)|create-access-key",
        ),
        ("gcloud", r"secrets versions access|print-(?:access|identity)-token"),
        ("az", r"keyvault secret show|get-access-token|keys list|credential (?:show|reset)|show-connection-string"),
        ("op", r"^(?:read|item get|get item|signin|inject)"),
        (
            "bw|lpass|rbw|keepassxc-cli|secret-tool|keyring|kwallet-query",
            r"\b(?:get|show|lookup|unlock|list items)\b|-r\b",
        ),
        ("pass|gopass", r"^(?!ls|list|find|init|git|insert|rm|mv|--)\S"),
        ("security", r"find-(?:generic|internet)-password"),
        ("gh|glab|heroku|fly|flyctl|npm", r"auth[ :]token|--show-token|^config(?::get)? -|^config:get|token create"),
        ("doppler|infisical|chamber", r"\b(?:secrets|read|export)\b"),
        ("sops|gpg|gpg2|age|ansible-vault", r"(?<!\S)(?:-d|--decrypt|decrypt|view|--export-secret\S*)(?!\S)"),
        ("terraform|tofu|pulumi", r"output .*(?:-raw|-json)|--show-secrets"),
        ("git", r"\bcredential\S* (?:fill|get)"),
        ("openssl|wg|pwgen", r"^(?:rand|genkey|genpsk|genrsa|genpkey|showconf|-?\d|-s)"),
    )
]
_KEY_FILE = re.compile(
    r"(?:^|/)(?:\.env(?!\.(?:example|sample|template|dist))(?:\.\w+)?|\w+\.env|\.?(?:netrc|pgpass|htpasswd|pypirc|my\.cnf)"
    r"|\.git-credentials|\.vault[-_]\w+|id_(?:rsa|dsa|ecdsa|ed25519)|shadow|credentials(?:\.(?:json|csv|ya?ml|toml))?|auth\.json"
    r"|[\w.-]*\.(?:key|p8|ppk|secret|token|pass)|accessKeys\.csv|wg\d\.conf)$|(?:^|/)\.?secrets/[^/]+$"
    r"|(?:^|[/_.-])(?:secrets?|token|passw(?:or)?ds?|api_?key)(?:\.(?:txt|json|ya?ml|csv))?$",
    re.IGNORECASE,
)
_VARIABLE = re.compile(r"\$\{?(?:env:)?(\w+)")
_KEY_AND_VALUE = re.compile(
    r"""^(?:\s*\d+\|)?[ \t-]*(?:export )?["']?(?P<key>[A-Za-z_][\w.-]{0,60})["']?"""
    r"""(?:[ \t]*(?:=|:(?!//))[ \t]*| {2,}|\t)(?![=]*$)"""
)
_HARMLESS = re.compile(
    r"(?:[\W_]*|\d{1,5}|true|false|null|v\d(?:beta\d)?|Secret|Opaque|Value|\[[\w .-]+\]|#.*|\w+:|\(no output\)"
    r"|=+ .* =+)$",
    re.IGNORECASE,
)
_PASSWORD_FIELD = re.compile(
    r"passw|passphrase|passcode|\bpin\b|\botp\b|secret|token|api.?key|contraseña|senha|mot de passe|kennwort|пароль"
    r"|密码|パスワード|비밀번호",
    re.IGNORECASE,
)


def secret_read_by(tool: str, arguments: dict[str, Any] | None) -> str:
    """If the call prints a secret, a variable that can stand for it."""
    arguments = arguments or {}
    if tool == "read_file":
        return "SECRET" if _is_key_file(str(arguments.get("path"))) else ""
    command = arguments.get("command") if tool == "terminal" else None
    chain = steps(command) if isinstance(command, str) else []
    for position, step in enumerate(chain):
        # What goes to a file, or on to a program that uses it, is not printed.
        taken = any(after.joint == "|" and not _passes_text_on(after) for after in chain[position + 1 :][:1])
        if not taken and not any(word.startswith(">") for word in step.words) and (variable := _printed_by(step)):
            return variable
    return ""


def _is_key_file(path: str) -> bool:
    path = path.strip("'\"").replace("\\", "/")
    return bool(_KEY_FILE.search(path[-200:])) and path != "/etc/passwd"


def _passes_text_on(step: Step) -> bool:
    return step.row.quotes and step.program != "wc"


def _printed_by(step: Step) -> str:
    words = " ".join(step.words)
    if step.program == "printenv" or step.row.prints_operands:
        names = step.words if step.program == "printenv" else _VARIABLE.findall(words)
        return next((variable_for(name) for name in names if names_a_secret(name) or name.endswith("_KEY")), "")
    if step.row.quotes and step.row.reads is not Operands.NONE:
        files = [word for word in step.words if word[0] != "-"][step.row.reads.value]
        return "SECRET" if any(map(_is_key_file, files)) else ""
    if step.row.runs_elsewhere and (inside := re.search(r"\b(?:printenv|cat) \S+", words)):
        return _printed_by(steps(inside[0].strip("'\""))[0])
    return "SECRET" if any(p.fullmatch(step.program) and w.search(words) for p, w in _STORES) else ""


def values_in(output: str, variable: str) -> Iterator[Secret]:
    """Every value in what a secret store printed. The names beside them stay, so that the example keeps its shape."""
    for line in re.finditer(r"[^\n]+", output):
        named = _KEY_AND_VALUE.match(line[0])
        lead = named or re.match(r"\s*(?:\d+\|)?", line[0])
        rest = line[0][lead.end() if lead else 0 :].rstrip(" \r,")
        value = rest.strip("'\"")
        if value and not _HARMLESS.match(value) and not is_stand_in(value) and "[…]" not in value:
            start = line.start() + line[0].rindex(value)
            yield Secret(start, start + len(value), variable_for(named["key"]) if named else variable)


def typed_password(pair: Pair, earlier: Sequence[Pair]) -> str:
    """The text, if this call types it into a password field or at a password prompt."""
    arguments = pair.arguments or {}
    typed = arguments.get("text") or arguments.get("data") or arguments.get("value")
    if not isinstance(typed, str) or not re.search("type|fill|process|input|computer", pair.tool):
        return ""
    about = " ".join(str(value) for value in arguments.values() if value is not typed)
    field = str(arguments.get("ref") or "").lstrip("@")
    for before in reversed(earlier):
        shown = (before.result or b"").decode(errors="replace").replace("\\n", "\n")
        if field and (line := re.search(rf"[^\n]*\b{re.escape(field)}\b[^\n]*", shown)) and "[" in line[0]:
            about += line[0][-200:]
            break
        if not field and pair.tool.startswith("process"):
            about += " password" * _prompts(before)
            break
    return typed.strip() if _PASSWORD_FIELD.search(about) else ""


def _prompts(pair: Pair) -> bool:
    fields = pair.envelope.fields or {}
    last = str(fields.get("output") or fields.get("output_preview") or "").rstrip().rpartition("\n")[2]
    return last.endswith(":") and bool(_PASSWORD_FIELD.search(last))

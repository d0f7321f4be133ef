"""Secrets that are known by the name beside them, as in DB_PASSWORD=…, and how to tell them from code."""

import re
from collections.abc import Iterator
from functools import lru_cache

_NAME = re.compile(
    r"(?:passw(?:or)?d|passphrase|(?:^|[_.-]|pg|ssh)pass|[_.-]pwd?|(?-i:^Pwd|_PAT)|secret|token|credentials?|key[_-]?(?:base|data)"
    r"|(?:api|access|secret|private|signing|encryption|master|auth|client|license|account|app|shared)[_.-]?key"
    r"|mnemonic|seed[_-]?phrase|(?:^|[_.-])(?:psk|salt|pepper|senha|clave|mdp|haslo|hasło|sifre|şifre|parola|heslo)"
    r"|passwort|kennwort|contrase[nñ]a|mot[_-]?de[_-]?passe|wachtwoord|l[oö]senord|salasana|passord|geheimnis|secreto)"
    # What follows may say which one it is, but not that this is something about it, such as its file or its length.
    r"(?:[_-](?!(?:file|path|dir|url|uri|endpoint|name|id|ids|type|kind|len|length|size|count|limit|min|max|ttl|age"
    r"|expir[a-z]*|timeout|lifetime|enabled?|required|policy|field|header|prefix|env|var|ref|arn|mode|method|auth[a-z]*"
    r"|reset|prompt|label|usage|used|rounds|hash[a-z]*|helper|store|manager|provider|regex|pattern|error|valid[a-z]*|budget"
    r"|at|in|is|input|stdin|for|from|to|list|index|rate|format|version|changed?|set|found)(?![a-z]))[a-z0-9]{1,12}){0,2}$",
    re.IGNORECASE,
)
_NOT_A_NAME = re.compile(r"(?:page|next|[be]os|pad|unk|sep|cls|mask|stop|last|first|per|max|is|has)[_.-]?token$", re.I)
# These name a secret only if the value looks random.
_DOUBTFUL_NAME = re.compile(r"(?:[A-Z0-9]_KEY|^(?i:_?auth|authorization))$")
_RANDOM = re.compile(r"(?=\S{0,60}\d)(?=\S{0,60}[A-Za-z])[\w+/=.-]{12,}$", re.ASCII)
_ASSIGNMENT = re.compile(
    r"(?<![\w.-])(?P<name>[\w.-]{3,80}+)(?:\\?[\"']\]?|\*\*|: ?(?:str|string|String)(?= ?=))?"
    r"(?P<sign>[ \t]{0,20}+(?::=|=>|=(?!=)|:(?!:)(?:\*\*(?= ))?)[ \t]{0,20}+|, ?(?=[\"'])|>(?=[^<>\n]{3,200}</)"
    r"|\n {0,40}value: | )"
)
_QUOTED = re.compile(r"""\\"([^"\\\n]{1,2000}+)\\"|"((?:[^"\\\n]|\\.){1,2000})"|'([^'\n]{1,2000}+)'""")
_BARE = re.compile(r"""[^\s"'`;|&,<>\\)}]{1,4000}+""")
# In a .env file a value runs to the next space, whatever it holds.
_BARE_IN_ENVIRONMENT = re.compile(r"""(?:[^\s"'`;|&\\)<,]|[;|&)<,](?=[\w#!@%^*+])){1,4000}""")
_STAND_IN = re.compile(
    r"\$[{(]|(?-i:\$[A-Z_][A-Z0-9_]*(?![a-z])\b)|\$[a-z_]+$|%[\w(]+[%)]|%s$|\{|<|x{3,}$|\.{3}$|…$"
    r"|(?:your|my)[_ -]\w*(?:key|token|password|secret)"
    r"|(?:true|false|null|none|nil|undefined|yes|no|on|off|required|optional|include|omit|same-origin"
    r"|(?:secret)?str(?:ing)?|int|bool|bytes|any)$",
    re.IGNORECASE,
)
_EXPRESSION = re.compile(r"[A-Za-z_][\w.]*[(\[]|[A-Za-z_]+(?:\.[A-Za-z_]\w*)+$|[(\[/~]|\./|-")
_PATH_OR_CALL = re.compile(r"(?:~|\.|/[a-z]{2,12})/|[a-z_][\w.]{3,80}[(\[]")
_SLUG = re.compile(r"(?:[a-z]{2,12}\d{0,2}[-.]|v?\d{1,4}[-.]){2,}[a-z]*\d{0,4}$")
_BASE64 = re.compile(r"(?=.*\d)(?=.*[A-Z])/[A-Za-z0-9+/]{29,}=*$")
# An option that takes no value, so that the next word is something else.
_SWITCH = re.compile(
    r"--(?:no|ask|skip|prompt|show|print|hide|use|without|disable|enable|allow|require|ignore|force|generate|random"
    r"|rotate|reset|save|store|keep|include|read|stdin)-(?!only)|--with-token$"
)
_ASKS_FOR_THE_PASSWORD = re.compile(
    r"\b(?:psql|pg_\w+|(?:create|drop)(?:db|user)|vacuumdb|mysql\w*|mariadb[\w-]*) [^\n|;&]*--password $"
)
# These keep secrets under names, and take the name: docker service create --secret billing-db
_TAKES_A_SECRETS_NAME = re.compile(
    r"\b(?:docker|podman|nerdctl|buildah|gcloud|kubectl|oc|flux|kn|argo|modal)\s(?:[^\n|;&]|\\\n)*--secret[ =][\"']?$"
    r"|(?i:(?:pull|existing|tls|cert)[_-]?secret)[\"']?[ =:]+[\"']?$"
)
_RESOURCE_NAME = re.compile(
    r"(?:[A-Za-z]{1,20}\d{0,4}|\d{1,4}|k8s)(?:[-_./:,=](?:[A-Za-z]{1,20}\d{0,4}|\d{1,8}|k8s))*$"
)
_TAKE_A_DEFAULT = ("define(", "getenv(", "environ.get(", "setdefault(")
_TEST_NAME = re.compile(r"^(?:Test|Benchmark|Example|Fuzz)[A-Z_]|(?:^|[/_.-])(?:tests?|spec|check)(?:$|[/_.-])|\w::\w")
_OTHER_STATUS = re.compile(r"(?<![\w-])(?:X?PASS|X?FAIL|SKIP): ")
_LOOK_BACK = 400
_MASK = re.compile(r"\*{3,}$")


def names_a_secret(name: str, value: str = "") -> bool:
    name = name[-40:]
    if (
        _DOUBTFUL_NAME.search(name)
        and _RANDOM.match(value)
        and not _PATH_OR_CALL.match(value)
        and not _SLUG.match(value)
    ):
        return True
    return bool(_NAME.search(name)) and not _NOT_A_NAME.search(name)


@lru_cache(maxsize=4096)
def _may_name_a_secret(name: str) -> bool:
    return names_a_secret(name) or bool(_DOUBTFUL_NAME.search(name))


def variable_for(name: str) -> str:
    words = re.sub(r"(?<=[a-z])(?=[A-Z])", "_", name[-60:])
    variable = re.sub(r"[^A-Z0-9]+", "_", words.upper()).lstrip("_0123456789").removeprefix("X_")
    return {"": "SECRET", "PWD": "PASSWORD"}.get(variable, variable)


def is_stand_in(value: str) -> bool:
    """A variable, a template field or a keyword, where a secret could have been."""
    return bool(_STAND_IN.match(value))


def takes_a_value(word: str) -> bool:
    return word.startswith("--") and not _SWITCH.match(word)


def is_a_name(text: str, start: int, end: int) -> bool:
    """Whether an option before this span shows it to be a secret's name, or an operand of the command."""
    before = text[max(0, start - _LOOK_BACK) : start]
    option = before.rstrip("'\"").removesuffix(" ").rpartition(" ")[2]
    after_a_switch = _SWITCH.match(option) and "=" not in option and names_a_secret(option)
    if after_a_switch or _ASKS_FOR_THE_PASSWORD.search(before):
        return True
    return bool(_RESOURCE_NAME.match(text[start:end]) and _TAKES_A_SECRETS_NAME.search(before))


def is_mask(value: str) -> bool:
    return bool(_MASK.match(value))


def assigned_secrets(text: str) -> Iterator[tuple[int, int, str]]:
    """Each value's start and end, and the variable that can stand for it."""
    position = 0
    while match := _ASSIGNMENT.search(text, position):
        position, name, sign = match.end(), match["name"], match["sign"]
        if not _may_name_a_secret(name) or not _assigns(name, sign, text, match.start()):
            continue
        in_environment = sign == "=" and name.isupper()
        quoted = _QUOTED.match(text, position)
        if not (found := quoted or (_BARE_IN_ENVIRONMENT if in_environment else _BARE).match(text, position)):
            continue
        if quoted and text[max(0, match.start() - 1) : match.start()] == quoted[0][0] != text[match.end("name")]:
            continue  # The quote closes a search pattern, as in grep 'token:' src.
        start, end = found.span(found.lastindex or 0)
        value = text[start:end]
        if is_stand_in(value) or not names_a_secret(name, value) or _is_a_tests_status(text, match, value):
            continue
        if _is_quoted_secret(name, value) if quoted else _is_literal(name, sign, value, text[end : end + 2]):
            position = end
            yield start, end, variable_for(name)


def _is_a_tests_status(text: str, assignment: re.Match[str], value: str) -> bool:
    """Return whether a "PASS:" says that a test passed, as in Go's "--- PASS: TestTotal (0.01s)"."""
    if assignment["name"].upper() != "PASS" or assignment["sign"].strip() != ":":
        return False
    start = assignment.start()
    around = text[max(0, start - _LOOK_BACK) : start] + text[assignment.end() : assignment.end() + _LOOK_BACK]
    is_marked = text[max(0, start - 4) : start].endswith(("--- ", "✓ ", "✔ ", "✅ "))
    return is_marked or bool(_TEST_NAME.search(value) or _OTHER_STATUS.search(around))


def _assigns(name: str, sign: str, text: str, start: int) -> bool:
    before = text[max(0, start - 12) : start]
    if sign == " ":
        if text.startswith(("id=", "type="), start + len(name) + 1):
            return False  # `docker build --secret id=…` only names one.
        return name.startswith("--") or before.endswith("set ")
    if sign.startswith(","):  # A default, as in getenv("DB_PASSWORD", "…"), or a list of a command's words
        return takes_a_value(name) or before[:-1].rstrip().endswith(_TAKE_A_DEFAULT)
    return "=" in sign or not before.endswith(("/", "::", "$"))  # A path, such as /etc/passwd, or a variable


def _is_quoted_secret(name: str, value: str) -> bool:
    # A prompt such as "Password: " puts a closing quote where a value would open.
    wordy = " " in value and not re.search("pass|mnemonic|phrase", name, re.IGNORECASE)
    return len(value) >= 3 and value[0] not in " ),;" and not wordy and value.casefold() != name.casefold()


def _is_literal(name: str, sign: str, value: str, after: str) -> bool:
    """Whether an unquoted value is the secret itself, and not code that names or fetches it."""
    if is_mask(value) or _BASE64.match(value):
        return True
    in_environment = sign == "=" and name.isupper()
    if len(value) < 3 or (_PATH_OR_CALL if in_environment else _EXPRESSION).match(value):
        return False
    if not value.replace("_", "").isalpha():
        return in_environment or (len(value) >= 6 and not names_a_secret(value.rstrip("0123456789:")))
    if names_a_secret("_" + value) or after.startswith((",", ")")):
        return in_environment and not value.isupper()
    wordlike = "pass" in name.lower() or len(value) >= 16
    if sign.strip() == ":":
        return wordlike and (after[:1] in ("", "\n", "\r", "\\") or after == " #")
    return in_environment or "value" in sign or (wordlike and sign in ("=", " ", ">"))

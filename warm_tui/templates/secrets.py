"""Find secrets in text, and the masks that Hermes leaves in their place. Every pattern runs in linear time."""

import re
from collections.abc import Iterator
from typing import NamedTuple


class Secret(NamedTuple):
    """A span of text, and the environment variable that can stand for it."""

    start: int
    end: int
    variable: str


# A word starts here, perhaps after a line end that is written as an escape.
_START = r"(?:(?<![\w-])|(?<=\\[nrt]))"
_KEY_SHAPES = {
    "ANTHROPIC_API_KEY": r"sk-ant-",
    "OPENROUTER_API_KEY": r"sk-or-",
    "OPENAI_API_KEY": r"sk-",
    "STRIPE_SECRET_KEY": r"[sr]k_(?:live|test)_|whsec_",
    "GITHUB_TOKEN": r"gh[pousr]_|github_pat_",
    "GITLAB_TOKEN": r"glpat-",
    "SLACK_TOKEN": r"xox[abeprs]-|xapp-",
    "GOOGLE_API_KEY": r"AIza|GOCSPX-|ya29\.",
    "GROQ_API_KEY": r"gsk_",
    "XAI_API_KEY": r"xai-",
    "HF_TOKEN": r"hf_",
    "NPM_TOKEN": r"npm_",
    "PYPI_TOKEN": r"pypi-",
    "API_KEY": r"pplx-|tvly-|nvapi-|r8_|fc-|fal_|sk_|do[op]_v1_|dckr_pat_|hvs\.|lin_api_|ntn_|shpat_|syt_|bb_live_",
}
_PREFIXED = re.compile(
    f"{_START}(?:{'|'.join(f'(?P<{name}>{prefix})' for name, prefix in _KEY_SHAPES.items())})"
    r"(?P<body>[\w-]{0,8}(?:\.\.\.|…|\*{3,}+)\w{0,8}|[\w-]{10,}+)",
    re.ASCII,
)
_VALUE = r"""(?:"(?P<a>[^"\n]{1,2000}+)"|'(?P<b>[^'\n]{1,2000}+)'|(?P<c>[^\s"'`;|&<>]++))"""
_SHAPES = [
    (name, re.compile(pattern, re.ASCII))
    for name, pattern in (
        (
            "PRIVATE_KEY",
            r"(?P<a>-----BEGIN[ A-Z]{0,30}PRIVATE KEY(?: BLOCK)?-----(?=(?s:.){0,120}?[A-Za-z0-9+/]{16})"
            r"(?:(?!-----END)(?s:.))*+(?:-----END[ A-Z]{0,40}-----)?)",
        ),
        ("JWT", _START + r"(?P<a>eyJ[\w-]{8,}+\.[\w-]{4,}+\.[\w-]*+)"),
        ("AWS_ACCESS_KEY_ID", _START + r"(?P<a>A[KS]IA[A-Z0-9]{16})\b"),
        ("SENDGRID_API_KEY", _START + r"(?P<a>SG\.[\w-]{16,}+\.[\w-]{16,}+)"),
        ("TELEGRAM_BOT_TOKEN", r"(?<!\d)(?P<a>\d{8,10}:AA[\w-]{30,}+)"),
        ("WEBHOOK_TOKEN", r"(?:hooks\.slack\.com/services|discord(?:app)?\.com/api/webhooks)/(?P<a>[\w/-]{16,}+)"),
        ("PASSWORD", r"://[^\s/:@]{0,200}+:(?P<a>(?!\d{1,5}[?#\"',])[^\s/\"']{1,200})@[\w\[$]"),
        ("API_TOKEN", r"https?://(?P<a>[A-Za-z0-9]{20,200}+)@"),
        ("API_TOKEN", r"(?i:authorization)\\?[\"']?[:=] ?\\?[\"']?(?i:bearer|token|bot) (?P<a>[\w.~+/=*-]{3,}+)"),
        ("API_TOKEN", r"\b[Bb]earer (?P<a>(?=[\w.~+/=-]{0,60}\d)[\w.~+/=-]{8,}+|\*{3,}+)"),
        ("BASIC_AUTH", r"(?i:authorization)\\?[\"']?[:=] ?\\?[\"']?(?i:basic) (?P<a>[\w+/=*]{3,}+)"),
        ("BASIC_AUTH", r"^Basic (?P<a>[A-Za-z0-9+/]{12,}+=*+)$"),
        ("API_TOKEN", r"(?i:authorization): (?P<a>[\w.~+/=-]{16,}+|\*{3,}+)"),
        ("COOKIE", r"\b(?i:cookie): (?P<a>[\w.-]{1,80}+=[^\n\"'\\]{6,}+)"),
        (
            "API_TOKEN",
            r"[?&](?i:(?:x-amz-|x-goog-)?signature|sig|auth|key|code|appid)=(?P<a>[\w%.~+/=-]{16,}+|\*{3,}+)",
        ),
        ("MYSQL_PWD", r"\b(?:mysql|mariadb)[\w-]{0,8} (?:[^\n|;&]{0,200}? )?-p" + _VALUE),
        ("PASSWORD", r"\b(?:sshpass|(?:docker|podman|az|oc) login|mongo\w{0,8}) (?:[^\n|;&]{0,200}? )??-p ?" + _VALUE),
        ("REDIS_PASSWORD", r"\bredis-cli (?:[^\n|;&]{0,200}? )?-a " + _VALUE),
        (
            "PASSWORD",
            r"\b(?:curl|wget) [^|;&]{0,400}?(?<= )(?:-u|--user)[ =]?[\"']?[^\s:\"']{1,100}+:(?P<a>[^\s\"']++)",
        ),
        ("PASSWORD", r"\b(?:echo|printf) " + _VALUE + r" ?\| ?(?:sudo -k?S|[^\n|]{0,100}--password-stdin)"),
        ("PASSWORD", r"\b(?i:identified by|(?:with|encrypted|login) password) '(?P<a>[^'\n]{1,200}+)'"),
        ("PASSWORD", r"\B-pass(?:in|out)? pass:(?P<a>[^\s\"']++)"),
        (
            "PASSWORD",
            r"\b(?i:pass(?:word|phrase)|api key|token|secret) (?:is:? )?[\"'`]?"
            r"(?P<a>(?=[^\s\"'`]{0,40}\d)(?=[^\s\"'`]{0,40}[A-Za-z])[\w!#%*@+^-]{6,}+)(?![(/:=]|\.\w)",
        ),
        ("SECRET", r"(?P<a>\[REDACTED(?:[ :_][\w ]{1,30})?\]|<redacted>|«redacted[^»\n]{0,40}»)"),
        ("SECRET", r"\w[=:](?P<a>\*{3,}+)(?![\w*])"),
    )
]

_SECRET_NAME = re.compile(
    r"(?:passw(?:or)?d|passphrase|[_.-]pass|[_.-]pwd?|secret|token|credentials?|secret[_-]?key[_-]?base"
    r"|(?:api|access|secret|private|signing|encryption|master|auth|client|license|account|app)[_.-]?key)$",
    re.IGNORECASE,
)
_NOT_A_SECRET_NAME = re.compile(
    r"(?:page|next|[be]os|pad|unk|sep|cls|mask|stop|last|first|per|max|is|has)[_.-]?token$", re.I
)
_ASSIGNMENT = re.compile(
    r"(?<![\w.-])(?P<name>[\w.-]{3,80}+)(?:\\?[\"']\]?)?(?P<sign>[ \t]{0,20}+(?::=|=>|=(?!=)|:(?!:))[ \t]{0,20}+| )"
)
_ASSIGNED = re.compile(
    r"""\\"(?P<d>[^"\\\n]{1,2000}+)\\"|"(?P<a>(?:[^"\\\n]|\\.){1,2000}+)"|'(?P<b>[^'\n]{1,2000}+)'"""
    r"""|(?P<c>[^\s"'`;|&,<>\\)}]{1,4000}+)"""
)
_STAND_IN = re.compile(
    r"\$[A-Z_{(]|\$[a-z_]+$|%[\w(]+[%)]|%s$|\{|<|(?:your|my)[_ -]\w*(?:key|token|password|secret)|x{3,}$|\.{3}$|…$"
    r"|(?:true|false|null|none|nil|undefined|yes|no|on|off|required|optional|str|string|int|bool|bytes|any)$",
    re.IGNORECASE,
)
_EXPRESSION = re.compile(r"[A-Za-z_][\w.]*[(\[]|[A-Za-z_]+(?:\.[A-Za-z_]\w*)+$|[(\[/~]|\./|-")
_MASK = re.compile(r"\*{3,}$")


def names_a_secret(name: str) -> bool:
    return bool(_SECRET_NAME.search(name[-40:])) and not _NOT_A_SECRET_NAME.search(name[-40:])


def variable_for(name: str) -> str:
    words = re.sub(r"(?<=[a-z])(?=[A-Z])", "_", name[-60:])
    return re.sub(r"[^A-Z0-9]+", "_", words.upper()).lstrip("_0123456789").removeprefix("X_") or "SECRET"


def is_stand_in(value: str) -> bool:
    """A variable, a template field or a keyword, where a secret could have been."""
    return bool(_STAND_IN.match(value))


def is_mask(value: str) -> bool:
    return bool(_MASK.match(value))


def _span(match: re.Match[str]) -> tuple[int, int]:
    return next(match.span(group) for group, value in match.groupdict().items() if value is not None)


def _prefixed(text: str) -> Iterator[Secret]:
    for match in _PREFIXED.finditer(text):
        body = match["body"]
        masked = "*" in body or (("..." in body or "…" in body) and body[-1].isalnum())
        # Names such as hf_hub_download and sk-learn-pipeline have neither digits nor capitals.
        random = len(body) >= 16 and any(len(part) >= 12 for part in re.split("[_-]", body))
        if masked or (random and not body.isalpha() and any(map(str.isdigit, body))) or _unbroken(body):
            yield Secret(*match.span(), next(name for name in _KEY_SHAPES if match[name]))


def _unbroken(body: str) -> bool:
    return any(
        len(part) >= 20 or (len(part) >= 10 and part.isalnum() and not part.isalpha())
        for part in re.split("[_-]", body)
    )


def _assignments(text: str) -> Iterator[Secret]:
    position = 0
    while match := _ASSIGNMENT.search(text, position):
        position, name, sign = match.end(), match["name"], match["sign"]
        if (sign == " " and not name.startswith("--")) or not names_a_secret(name):
            continue
        if "=" not in sign and text[match.start() - 1 : match.start()] == "/":  # A path, such as /etc/passwd
            continue
        if not (assigned := _ASSIGNED.match(text, position)):
            continue
        start, end = _span(assigned)
        value = text[start:end]
        if is_stand_in(value):
            continue
        if _is_literal(name, sign, value, text[end : end + 2]) if assigned["c"] else _is_quoted_secret(name, value):
            position = end
            yield Secret(start, end, variable_for(name))


def _is_quoted_secret(name: str, value: str) -> bool:
    # A prompt such as "Password: " puts a closing quote where a value would open.
    wordy = " " in value and not re.search("pass", name, re.IGNORECASE)
    return len(value) >= 3 and value[0] not in " ),;" and not wordy and value.casefold() != name.casefold()


def _is_literal(name: str, sign: str, value: str, after: str) -> bool:
    """Whether an unquoted value is the secret itself, and not code that names or fetches it."""
    if is_mask(value):
        return True
    if len(value) < 3 or _EXPRESSION.match(value):
        return False
    in_environment = sign == "=" and name.isupper()
    if not value.replace("_", "").isalpha():
        return in_environment or (len(value) >= 6 and not names_a_secret(value.rstrip("0123456789:")))
    if names_a_secret("_" + value) or after.startswith((",", ")")):
        return in_environment and not value.isupper()
    if sign in ("=", " "):
        return in_environment or "pass" in name.lower() or len(value) >= 16
    return sign.strip() == ":" and after[:1] in ("", "\n", "\r", "\\") and ("pass" in name.lower() or len(value) >= 16)


def find_secrets(text: str) -> list[Secret]:
    """In order, without overlaps."""
    found = [*_prefixed(text), *_assignments(text)]
    for variable, pattern in _SHAPES:
        spans = map(_span, pattern.finditer(text))
        found += (Secret(start, end, variable) for start, end in spans if not is_stand_in(text[start:end]))
    kept: list[Secret] = []
    for secret in sorted(found, key=lambda s: (s.start, -s.end)):
        if kept and secret.start < kept[-1].end:
            kept[-1] = kept[-1]._replace(end=max(kept[-1].end, secret.end))
        else:
            kept.append(secret)
    return kept

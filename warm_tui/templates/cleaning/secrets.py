"""Find secrets in text, and the masks that Hermes leaves in their place. Every pattern runs in linear time."""

import re
from collections.abc import Iterable, Iterator
from functools import lru_cache
from itertools import starmap
from typing import NamedTuple

from warm_tui.history.wording import holds
from warm_tui.templates.cleaning.named_secrets import assigned_secrets, is_a_name, is_stand_in
from warm_tui.templates.cleaning.phrases import LABEL_HINTS, labelled_phrases

REMEMBERED_CHARS = 5000


class Secret(NamedTuple):
    """A span of text, and the environment variable that can stand for it."""

    start: int
    end: int
    variable: str


class Shape(NamedTuple):
    """Every match of the pattern holds one of the `hints`, in lower case, so most texts are spared the pattern."""

    variable: str
    hints: list[str]
    pattern: str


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
# The name before a password. These labels stand before an address or a package instead.
_USER = (
    r"(?:(?<![\w.:/@$%{-])|(?<=\\n))(?!"
    r"(?i:mailto|sips?|xmpp|acct|from|to|cc|e?mail|author|group|serviceaccount|npm|jsr):)"
    r"[A-Za-z_][\w.-]{0,63}+:"
)
_CHOSEN = (
    r"(?=[^\s@]{0,100}[A-Za-z])(?=[^\s@]{0,100}[\d!#%*^])(?:(?=[^\s@]{0,100}[A-Z!#%*^])|(?=[a-z\d]{0,100}\d[a-z]))"
)
SHAPES = [
    Shape(variable, hints.split("|"), pattern)
    for variable, hints, pattern in (
        (
            "PRIVATE_KEY",
            "private key",
            r"(?P<a>-----BEGIN[ A-Z]{0,30}PRIVATE KEY(?: BLOCK)?-----(?=(?s:.){0,120}?[A-Za-z0-9+/]{16})"
            r"[^-]*+(?:-(?!----END)[^-]*+){0,200}(?:-----END[ A-Z]{0,40}-----)?)",
        ),
        ("JWT", "eyj", _START + r"(?P<a>eyJ[\w-]{8,}+\.[\w-]{4,}+\.[\w-]*+)"),
        ("AWS_ACCESS_KEY_ID", "akia|asia", _START + r"(?P<a>A[KS]IA[A-Z0-9]{16})\b"),
        ("SENDGRID_API_KEY", "sg.", _START + r"(?P<a>SG\.[\w-]{16,}+\.[\w-]{16,}+)"),
        ("TELEGRAM_BOT_TOKEN", ":aa", r"(?<!\d)(?P<a>\d{8,10}:AA[\w-]{30,}+)"),
        (
            "WEBHOOK_TOKEN",
            "hooks.|webhook|maker.ifttt|hc-ping",
            r"(?:hooks\.slack\.com/services|discord(?:app)?\.com/api/webhooks|/IncomingWebhook|hc-ping\.com"
            r"|hooks\.zapier\.com/hooks/catch|maker\.ifttt\.com/\S{1,80}/key)/(?P<a>[\w/-]{12,}+)",
        ),
        ("PASSWORD", "://", r"://[^\s/:@]{0,200}+:(?P<a>(?!\d{1,5}[?#\"',])[^\s/\"']{1,200})@[\w\[$]"),
        ("API_TOKEN", "://", r"https?://(?P<a>[A-Za-z0-9]{20,200}+)@"),
        # A login with no scheme, before what can only be a server: app:…@tcp(db)/shop, or app:…@db:5432
        (
            "PASSWORD",
            "@",
            _USER + r"(?P<a>[^\s/\"':]{3,100}?)@(?:(?:tcp[46]?|unix)?\(|/\w|(?!sha\d)[\w.-]{1,100}+:\d{2,5}\b)",
        ),
        # Before any other host, only a value that looks chosen: deploy:Xy7…@files.corp
        (
            "PASSWORD",
            "@",
            _USER + rf"(?P<a>{_CHOSEN}[^\s/\"':@]{{6,100}}+)@(?!sha\d|v?\d+(?:\.\d+){{0,2}}(?![\d.])|latest)\w",
        ),
        # A key in the place of the user's name, with no password or a dummy: -u KEY:, https://KEY:x@…, auth=("KEY", "")
        (
            "API_KEY",
            " -|://|auth",
            r"(?:(?: -[a-zA-Z]{0,4}[ua]| --(?:user|auth|basic-auth))[ =]?[\"']?|://|(?i:auth)=?\([\"'])"
            r"(?P<a>(?=[\w-]{0,60}\d)(?=[\w-]{0,60}[A-Za-z])[\w-]{16,200}+)"
            r"(?::(?:[xX]|api_token|x-oauth-basic)?(?![^\s\"'@])|[\"'], ?[\"'][xX]?[\"'])",
        ),
        # A key that says what it is: AGE-SECRET-KEY-1…, secret_…, tskey-auth-…
        (
            "SECRET_KEY",
            "secret_|secret-|key_|key-|token_|token-|priv_|priv-|private_|private-",
            _START
            + r"(?<!/)(?P<a>(?:[A-Za-z0-9]{1,20}+[_-]){0,3}(?i:secret|priv(?:ate)?(?:key)?|(?:api|ts)[_-]?key|token)"
            r"[_-](?:[A-Za-z0-9]{1,19}+[_-]){0,3}(?=[A-Za-z]{0,60}\d)"
            r"(?=\d{0,60}[A-Za-z])[A-Za-z0-9]{20,}+[\w-]*+)(?![=(/]|\.\w)",
        ),
        ("PRIVATE_KEY", "nsec1|prv", _START + r"(?P<a>(?:nsec1|[xyzt]prv)[A-Za-z0-9]{50,}+)"),
        (
            "API_TOKEN",
            "authorization",
            r"(?i:authorization)\\?[\"']?[:=] ?\\?[\"']?(?i:bearer|token|bot|api-?key|key|ssws|splunk"
            r"|oauth) (?P<a>[\w.~+/=*-]{3,}+)",
        ),
        ("API_TOKEN", "bearer ", r"\b[Bb]earer (?P<a>(?=[\w.~+/=-]{0,60}\d)[\w.~+/=-]{8,}+|\*{3,}+)"),
        ("BASIC_AUTH", "authorization", r"(?i:authorization)\\?[\"']?[:=] ?\\?[\"']?(?i:basic) (?P<a>[\w+/=*]{3,}+)"),
        ("BASIC_AUTH", "basic ", r"^Basic (?P<a>[A-Za-z0-9+/]{12,}+=*+)$"),
        ("API_TOKEN", "authorization", r"(?i:authorization): (?P<a>[\w.~+/=-]{16,}+|\*{3,}+)"),
        ("COOKIE", "cookie: ", r"\b(?i:cookie): (?P<a>[\w.-]{1,80}+=[^\n\"'\\]{6,}+)"),
        (
            "API_TOKEN",
            "signature=|sig=|auth=|key=|code=|appid=",
            r"[?&](?i:(?:x-amz-|x-goog-)?signature|sig|auth|key|code|appid)=(?P<a>[\w%.~+/=-]{16,}+|\*{3,}+)",
        ),
        ("PASSWORD", "chpasswd", r"\becho [\"']?[\w.-]{1,64}:(?P<a>[^\s\"']{1,200}+)[\"']? ?\| ?(?:sudo )?chpasswd"),
        (
            "PASSWORD",
            "auth=(|basicauth(",
            r"(?:\bauth=|BasicAuth)\([\"'][^\"'\n]{1,100}+[\"'], ?[\"'](?P<a>[^\"'\n]{1,200}+)",
        ),
        (
            "PASSWORD",
            "sudo -|-stdin|kinit",
            r"\b(?:echo|printf) " + _VALUE + r" ?\| ?(?:sudo -k?S|kinit |[^\n|]{0,100}(?:--password|passwd -)-stdin)",
        ),
        (
            "PASSWORD",
            "identified by|password '",
            r"\b(?i:identified by|(?:with|encrypted|login) password) '(?P<a>[^'\n]{1,200}+)'",
        ),
        # A line of .pgpass, and Oracle's app/…@//db
        ("PASSWORD", ":5432:|:*:", r"(?m:^[\w.*-]{1,100}+:(?:5432|\*):[\w*-]{1,64}+:[\w*-]{1,64}+:(?P<a>\S{3,200}+)$)"),
        ("PASSWORD", "@//", r"\b\w{1,60}+/(?P<a>[^\s@/\"']{3,100}+)@//"),
        ("PASSWORD", " pass:", r"\B-pass(?:in|out)? pass:(?P<a>[^\s\"']++)"),
        (
            "PASSWORD",
            "password |passphrase |api key is|token is|secret is",
            r"\b(?i:pass(?:word|phrase) (?:is:? )?|(?:api key|token|secret) is:? )[\"'`]?"
            r"(?P<a>(?=[^\s\"'`]{0,40}\d)(?=[^\s\"'`]{0,40}[A-Za-z])[\w!#%*@+^-]{6,}+)(?![(/:=]|\.\w)",
        ),
        (
            "PASSWORD",
            "sqlplus|rman |expdp|impdp|sqlldr",
            r"\b(?:sqlplus|rman|expdp|impdp|sqlldr) (?:-\S+ )*[\w$]{1,60}/(?P<a>[^\s@\"']{3,100}+)",
        ),
        ("PASSWORD", "machine ", r"\bmachine \S{1,100}\s+login \S{1,100}\s+password (?P<a>\S++)"),
        ("SECRET", "redacted", r"(?P<a>\[REDACTED(?:[ :_][\w ]{1,30})?\]|<redacted>|«redacted[^»\n]{0,40}»)"),
        ("SECRET", "***", r"\w[=:](?P<a>\*{3,}+)(?![\w*])"),
    )
]
_AFTER_A_USER = r"""["']?[^\s:"']{1,100}+:(?P<a>[^\s"']++)"""
_MONGO = "mongo|mongosh|mongodump|mongorestore|mongoexport|mongoimport|mongostat|mongotop|mongofiles"
_SETTERS = "nmcli|netsh|wpa_cli|rabbitmqctl|aws configure|git config|npm config|gh secret"
# The programs that take a secret in a command, its variable, and the words that give it. A * ends a name freely.
_IN_COMMANDS = [
    ("mysql*|mariadb*", "MYSQL_PWD", "-p" + _VALUE),
    ("mysqladmin", "MYSQL_PWD", "password " + _VALUE),
    ("redis-cli", "REDIS_PASSWORD", "(?:-a|AUTH|auth) " + _VALUE),
    (f"{_MONGO}|docker login|podman login|az login|oc login", "PASSWORD", r"-p (?![\d.]+:\d)" + _VALUE),
    ("sshpass", "PASSWORD", "(?<=sshpass )-p ?" + _VALUE),
    ("sqlcmd|bcp", "PASSWORD", "-P ?" + _VALUE),
    ("htpasswd", "PASSWORD", r"-\w{0,3}b\w{0,3} \S{1,200} \S{1,100} " + _VALUE),
    ("mosquitto_passwd", "PASSWORD", r"-\w?b\w? \S{1,200} \S{1,100} " + _VALUE),
    ("wpa_passphrase", "PASSWORD", r"(?<=wpa_passphrase )\S{1,100} " + _VALUE),
    ("zip|unzip", "PASSWORD", "-P " + _VALUE),
    ("7z|7za|unrar", "PASSWORD", "-p" + _VALUE),
    ("ldap*", "PASSWORD", "-w " + _VALUE),
    ("keytool", "PASSWORD", "-storepass " + _VALUE),
    ("openssl", "PASSWORD", "-k " + _VALUE),
    ("ssh-keygen", "PASSPHRASE", "-[NP] " + _VALUE),
    ("sudo", "PASSWORD", r"-k?S [^\n|;&]{0,200}?<<< ?" + _VALUE),
    ("rabbitmqctl", "PASSWORD", r"(?:add_user|change_password) \S{1,100} " + _VALUE),
    ("net use|net user", "PASSWORD", r"(?:(?<=net user )|/user:)\S{1,100} (?!/)" + _VALUE),
    ("mc alias", "SECRET_KEY", r"https?://\S{1,200} \S{1,100} " + _VALUE),
    ("ConvertTo-SecureString", "PASSWORD", r"(?=[\"'])" + _VALUE),
    (_SETTERS, "PASSWORD", r"\S{0,40}(?i:password|psk|secret|token|_key) " + _VALUE),
    ("smbclient", "PASSWORD", r"-U ?[\"']?[\w\\.-]{1,60}%(?P<a>[^\s\"']++)"),
    ("http|https|xh|xhs", "PASSWORD", "(?:-a|--auth)[ =]" + _AFTER_A_USER),
    ("curl|wget", "PASSWORD", "(?:-[a-zA-Z]{0,4}[uU]|--(?:proxy-)?user)[ =]?" + _AFTER_A_USER),
    ("curl|wget", "COOKIE", r"(?:-b|--cookie)[ =][\"']?(?P<a>[\w.-]{1,80}+=[^\n\"'\\ ]{6,}+)"),
]


def _in_a_command(programs: str, variable: str, words: str) -> Shape:
    hints = [name[:-1] if name.endswith("*") else f"{name} " for name in programs.lower().split("|")]
    any_of, other_words = programs.replace("*", r"[\w-]{0,8}"), r"(?:(?:[^\n|;&]|(?<=\\)\n){0,400}? )??"
    return Shape(variable, hints, rf"\b(?:{any_of}) {other_words}{words}")


SHAPES += starmap(_in_a_command, _IN_COMMANDS)
_IN_OTHER_SCRIPTS = re.compile(
    r"(?i:密[码碼钥鑰]|口令|令牌|パスワード|暗証番号|トークン|비밀번호|암호|토큰|пароль|токен|كلمة (?:المرور|السر)"
    r"|पासवर्ड)"
    r"[*\s]{0,3}(?:[:：=＝]|是|为|は|는)[*\s\"'「]{0,4}(?P<a>(?![$<{])[!#-&(-~]{4,200}+)(?! ?(?:から|に|里|中|에))"
)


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


def find_secrets(text: str) -> list[Secret]:
    """In order, without overlaps."""
    return list(_remembered(text) if len(text) <= REMEMBERED_CHARS else _last_long_one(text))


@lru_cache(maxsize=1024)
def _remembered(text: str) -> list[Secret]:
    """Saving, checking and rendering a template each clean the same texts."""
    return _scan(text)


@lru_cache(maxsize=1)
def _last_long_one(text: str) -> list[Secret]:
    """A result is read once to learn its secrets, and again to clean it."""
    return _scan(text)


def _scan(text: str) -> list[Secret]:
    found = [*_prefixed(text), *(Secret(*each) for each in assigned_secrets(text) if not is_a_name(text, *each[:2]))]
    found += (
        Secret(*match.span("a"), "PASSWORD") for match in _IN_OTHER_SCRIPTS.finditer("" if text.isascii() else text)
    )
    lowered = text.lower()
    if holds(lowered, LABEL_HINTS):
        found += (Secret(start, end, "PASSPHRASE") for start, end in labelled_phrases(text))
    for variable, hints, pattern in SHAPES:
        spans = map(_span, re.finditer(pattern, text, re.ASCII)) if holds(lowered, hints) else ()
        found += (Secret(start, end, variable) for start, end in spans if not is_stand_in(text[start:end]))
    return merged(each for each in found if each.variable != "PASSWORD" or not is_a_name(text, each.start, each.end))


def merged(found: Iterable[Secret]) -> list[Secret]:
    """In order, with those that overlap made one."""
    kept: list[Secret] = []
    for secret in sorted(found, key=lambda s: (s.start, -s.end)):
        if kept and secret.start < kept[-1].end:
            kept[-1] = kept[-1]._replace(end=max(kept[-1].end, secret.end))
        else:
            kept.append(secret)
    return kept

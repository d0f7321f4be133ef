"""What may be a password, going by the words, the option or the column that it stands by.

These rules guess, so they serve only for text that goes to a model and is never run.
"""

import re
from collections.abc import Iterator
from string import digits
from typing import NamedTuple

from warm_tui.core.vocabulary import content_words
from warm_tui.history.wording import holds
from warm_tui.templates.cleaning.named_secrets import is_stand_in

# How far from a word such as "password" its value is looked for.
NEAR_CHARS = 100
# In a message up to this long, it is looked for anywhere.
SHORT_MESSAGE_CHARS = 300
HEADING_CHARS = 400

_PASSWORD = (
    r"pass(?:w(?:or)?d|wrd|phrase|code| word)s?|pwd?|p/w|passwort|kennwort|contrase[nñ]a|clave|senha|mot de passe|mdp"
    r"|wachtwoord|has[lł]o|l[oö]senord|salasana|passord|parola|heslo|[sş]ifre|парол\w+"
)
_UNSPACED = r"密[码碼]|口令|パスワード|暗証番号|비밀번호|암호"
_NAME = rf"(?:(?<![a-z/$-])(?:{_PASSWORD}|pass|pin|creds|credentials)(?![\w/-])|{_UNSPACED})"
_NAMES_A_PASSWORD = re.compile(rf"(?<![a-z])(?:{_PASSWORD})(?![a-z])|{_UNSPACED}", re.IGNORECASE)
_ABOUT_LOGGING_IN = re.compile(
    rf"(?<![a-z])(?:{_PASSWORD}|pass|pin|otp|2fa|creds|credentials?|secret|log ?[io]n|sign ?in"
    rf"|auth(?:enticate)?|unlock)(?![a-z])|{_UNSPACED}",
    re.IGNORECASE,
)
# Each of its matches in ASCII holds one of these, so most texts are spared the pattern.
_HINTS = (
    "pass pw p/w kennw contrase clave senha mdp wachtw haslo losen salas parola heslo sifre pin otp 2fa cred secret"
    " log sign auth unlock"
).split()
_NAMES_A_LOGIN = re.compile(rf"{_NAME}|log ?in|sign ?in|/pass|secret", re.IGNORECASE)
_ASKS_FOR_ONE = ("authenticat", "access denied", "login failed", "credential")
_QUOTE = r"""["'`“„«‘「]"""
_VALUE = (
    r"""(?:(?P<quote>["'`])(?P<quoted>[^\n]{3,80}?)(?P=quote)|[“„«‘「](?P<curled>[^\n]{3,80}?)[”“»’」]"""
    r"|(?P<bare>[!-~¡-ſ]{3,100}+))"
)
# "… for the staging db". After a noun, as in "the password field", the talk is of something else.
_WHICH_ONE = (
    r" (?:for|of|to|on|in|at|i|you|we|that|here|there|now|again|should|would|will|might|für|de|del|du|do|da|para|pour"
    r"|\(\S+)(?: [^\s,;:=]{1,40}+){0,6}?"
)
_SIGN = r"\**\s?(?:[:：=]|->|=>|→|[-–—] )"
_CHANGE = r"(?:chang|rotat|updat|reset|set)\w*"
_IS = rf"(?:is|was|are|be|{_CHANGE} to|ist|lautet|es|est|é|è|är|er)(?: (?:now|still|just|actually|{_CHANGE} to))*+"
_WAYS_OF_TYPING = [
    re.compile(pattern, re.IGNORECASE)
    for pattern in (
        # pw: otter, or: the password for the staging db is otter
        rf"{_NAME}(?:'s |(?:{_WHICH_ONE})??(?:{_SIGN}| {_IS}\b:?))[\s*]*+{_VALUE}",
        # I changed the db password to otter
        rf"\b{_CHANGE} (?:\S+ ){{0,3}}{_NAME} (?:\S+ ){{0,4}}?to {_VALUE}",
        # password "otter", or: user shop, password otter
        rf"(?<![a-z])(?:{_PASSWORD}) (?={_QUOTE}){_VALUE}",
        rf"\b(?:with|and|try|use|using|user(?:name)? \S+) (?:the )?{_NAME} {_VALUE}",
        rf"^(?:(?:sudo|db|root|admin|my|the) )*{_NAME} {_VALUE}$",
        # the password, otter, goes in the form, or: it wants a password, give it otter
        rf"{_NAME}(?:, (?=[^\s,]+,)|[,.:] (?:give it|enter|type|it'?s|it is) ){_VALUE}",
        # enter otter at the password prompt, or: log in with otter
        rf"\b(?:enter|type|paste) {_VALUE} (?:at|when|if|in|into|for) (?:\S+ ){{0,4}}{_NAME}",
        rf"\b(?:(?:log|sign) ?in with|secret is) {_VALUE}$",
        # use otter as the password, or: otter is the new password
        rf"(?<!\S){_VALUE} (?:as|is|for|als|ist|como|comme) (?:the|my|our|its|a|das|la) (?:\w+ ){{0,2}}{_NAME}",
        rf"(?<!\S){_VALUE} (?:as|als|como|comme) {_NAME}",
        # log in as shop / otter, or: creds are shop:otter
        r"\b(?:log ?in|sign ?in|creds|credentials|user\w*/pass\w*)(?::| is| are| with| as)+ [\w.@-]{2,60}+"
        rf"(?: ?[/:] ?| and | with ){_VALUE}",
    )
]
# What people say of a password, or use for one that is no secret.
_TALK = content_words(
    """
    wrong right correct incorrect invalid valid bad good fine weak strong long short empty blank null none unknown
    different old new stale secret private sensitive safe mandatory optional necessary unnecessary missing required
    needed expire change rotate reset set stored saved kept hidden visible hash encrypted plain plaintext masked
    redacted given written shown leaked exposed rejected accepted working broken available inside already always never
    nowhere somewhere elsewhere above below somewhat anything something everything nothing anyone someone read ask
    run check enter type paste print log fetch load pass send put store commit share leave retry continue proceed skip
    stop wait yeah yep sure nope cancel fix vault keychain keyring manager env environment variable file config prompt
    field input form flag option argument parameter stdin string value text user username login password passphrase
    case ssh sso oauth google github email token key auth authentication protected policy length default test example
    changeme admin root guest postgres
    mysql redis mongo don't isn't it's that's what's
    """
)
_GOES_ON = re.compile(r"[A-Za-z]+ +\w")
_WORD = re.compile(r"""(?<![^\s"'`,;:=|(\[{<>\x80-\U0010ffff])[!#-&*+\--9?-Z^_a-z~]{4,100}+""")
_CHOSEN = re.compile(r"(?=.*[A-Za-z])(?=.*(?:\d|[!#%^&*@$]\w|\w[#%^&*$])).{6,}")
# Letters and digits that mean something else: a path, an address, an option, a version, a standard or a size.
_MEANS_SOMETHING = re.compile(
    r"[-~.]|.*/.*/|/|.*\.[a-z]{1,5}$|.*\d\.\d|[A-Za-z_-]+\d$|\d+[A-Za-z]{1,7}$|\d{4}-\d\d-|[A-Z]+-\d+$|[#@*%]"
    r"|(?:[a-z]+\d?[-_])+[a-z]+\d?$"
    r"|(?i:.*(?:sha|aes|rsa|[her]s|base|utf|int|float|x|amd|arm|win|ed)-?(?:8|16|32|64|86|128|256|512|25519)(?!\d)"
    r"|(?:py|python|node|pg|postgres|java|jdk|rfc|iso|pkcs|http|x)[_-]?\d{2,4}$|1password$"
    r"|.*(?:oauth2|argon2|pbkdf2|k8s|i18n|e2e))"
)
# Otter2042kq or Tr0ub4dor, which few words but passwords look like.
_PLAINLY_CHOSEN = re.compile(
    r"(?=.{8})(?=.*[a-z]{2})(?:(?=.*[A-Z!#%^&*$])[A-Za-z!#%^&*@$]{3,}\d{2,}[\w!#%^&*@$]*"
    r"|(?=.*[A-Z!#%^&*@$])(?:[A-Za-z!#%^&*@$]+\d){2,}[A-Za-z\d!#%^&*@$]*|[a-z]{4,}\d{2,}[a-z]{2,})"
)
_OPTION = re.compile(rf"(?<= )(?P<option>-[pPwWa] ?|--?(?:pw|pwd|pass\w*|auth|pin)[ =]|/[pP](?:ass\w*)?:){_VALUE}")
_NAMES_A_USER = re.compile(r" (?:-[uU]|--user(?:name)?)\b| login ")
_COLUMN = re.compile(rf"""[\s"'*`]*(?:[a-z]+[_ -]?)?(?:{_PASSWORD}|pass|pin|secret)(?:[_ ]?hash)?\W*""", re.I)
_BETWEEN_CELLS = [re.compile(each) for each in (r"[|│┃]", r"\t", r",", r";", r"(?<=\S) {2,}", r"(?<=\S) +")]


class Password(NamedTuple):
    """One that is `sure` is masked wherever else it stands, too."""

    value: str
    sure: bool = True


def looks_chosen(word: str) -> bool:
    """Return whether a word mixes letters with digits or signs, and is nothing else that is known to."""
    return bool(_CHOSEN.fullmatch(word)) and not _MEANS_SOMETHING.match(word) and not is_stand_in(word)


def is_talk(word: str) -> bool:
    """Return whether a word is one that people say about passwords, or one that says nothing."""
    return word.replace("'", "").replace("-", "").isalpha() and content_words(word).keys() <= _TALK.keys()


def asks_for_a_password(text: str) -> bool:
    lowered = text.lower()
    may_name_one = holds(lowered, ("pass", "kennw", "contrase", "senha")) or not text.isascii()
    return bool(holds(lowered, _ASKS_FOR_ONE) or (may_name_one and _NAMES_A_PASSWORD.search(text)))


def _mentions_logging_in(text: str) -> bool:
    return bool((holds(text.lower(), _HINTS) or not text.isascii()) and _ABOUT_LOGGING_IN.search(text))


def _words(text: str) -> list[str]:
    return [word.rstrip(".?").removesuffix("**") for word in _WORD.findall(text)]


def _value(match: re.Match[str]) -> str:
    """Return the value that a pattern found, or "" if it is a variable, a path or mere talk."""
    found = match.groupdict()
    value = found["quoted"] or found["curled"] or found["bare"].strip("*").rstrip(".,;?!)\"'").lstrip("(\"'")
    is_elsewhere = is_stand_in(value) or re.match(r"[-~./\[]|[A-Z]+(?:_[A-Z]+)+$|.*\w\(|\w+://|1[Pp]assword$", value)
    is_a_command = found["quote"] == "`" and " " in value
    return "" if len(value) < 3 or is_elsewhere or is_a_command or is_talk(value) else value


def typed_passwords(text: str, was_asked: bool = False) -> Iterator[Password]:
    """Yield those in what a person wrote. `was_asked` means that it follows a question or an error about one."""
    is_short, mentions = len(text) <= SHORT_MESSAGE_CHARS, _mentions_logging_in(text)
    for pattern in _WAYS_OF_TYPING if mentions and _NAMES_A_LOGIN.search(text) else ():
        for match in pattern.finditer(text):
            value, goes_on = _value(match), _GOES_ON.match(text, match.start("bare") if match["bare"] else len(text))
            # "Pass" and "pin" may be verbs, and a plain word in the midst of a sentence may be prose.
            if not value or (_MEANS_SOMETHING.match(value) and not _NAMES_A_PASSWORD.search(match[0])):
                continue
            if not goes_on:
                yield Password(value, is_short or looks_chosen(value))
            elif _NAMES_A_PASSWORD.search(match[0]) and not value.endswith(("ed", "ly", "ble")):
                yield Password(value, is_short and not value.endswith("ing"))
    if is_short and (was_asked or mentions):
        yield from (Password(word) for word in _words(text) if looks_chosen(word))
    elif mentions:
        yield from _near_a_mention(text)
    if is_short and was_asked:
        left = [word for word in _words(text) if not is_talk(word.rstrip("!"))]
        if len(left) == 1 and len(text.split()) <= 4 and left[0].isalnum():
            yield Password(left[0])
    for word in _words(text) if holds(text, digits) else ():
        if _PLAINLY_CHOSEN.fullmatch(word) and looks_chosen(word):
            yield Password(word, is_short)


def printed_passwords(text: str, call: str = "") -> Iterator[Password]:
    """Yield those in a command or in output. `call` is what printed it, which may have asked for passwords."""
    for match in _OPTION.finditer(text) if " -" in text or " /" in text else ():
        command = re.split(r"[\n|;&]", text[max(0, match.start() - NEAR_CHARS) : match.start()])[-1]
        is_named, has_user = len(match["option"]) > 3, _NAMES_A_USER.search(command)
        value = _value(match).rstrip(";")
        if looks_chosen(value) and (is_named or has_user or _PLAINLY_CHOSEN.fullmatch(value)):
            yield Password(value)
        elif value and (is_named or (has_user and match["option"] in ("-p ", "-P ", "-w ") and value.isalpha())):
            yield Password(value, sure=False)
    if _mentions_logging_in(text):
        yield from _near_a_mention(text)
        yield from _in_tables(text.split("\n"))
    if _mentions_logging_in(call) and _NAMES_A_PASSWORD.search(call):
        yield from (Password(word, sure=False) for word in _words(text) if looks_chosen(word))


def _near_a_mention(text: str) -> Iterator[Password]:
    for mention in _ABOUT_LOGGING_IN.finditer(text):
        before = text[max(0, mention.start() - NEAR_CHARS) : mention.start()].rpartition("\n")[2]
        after = text[mention.end() : mention.end() + NEAR_CHARS].partition("\n")[0]
        is_a_password = bool(_NAMES_A_PASSWORD.match(mention[0]))
        if mention[0] == "PASS":  # A test's status
            continue
        for word in filter(looks_chosen, _words(f"{before} {after}")):
            if (plainly := bool(_PLAINLY_CHOSEN.fullmatch(word))) or is_a_password:
                yield Password(word, plainly and is_a_password)


class _Heading(NamedTuple):
    """A table's first line: its `names`, what stands `between` them, and which `columns` hold passwords."""

    names: list[str]
    between: re.Pattern[str]
    columns: list[int]

    @property
    def may_be_prose(self) -> bool:
        return self.between is _BETWEEN_CELLS[-1]

    def cells_beside(self) -> list[str]:
        """In a table of two columns, the first may name each row."""
        has_two = not self.may_be_prose and sum(bool(name.strip()) for name in self.names) == 2
        return self.names[self.columns[0] + 1 :] if has_two else []

    def cells_in(self, row: str) -> list[str]:
        cells = self.between.split(row.strip())
        is_a_table = not self.may_be_prose or len(self.names) <= 3 or all(map(str.isupper, self.names))
        if is_a_table and len(cells) == len(self.names):
            return [cells[number] for number in self.columns if len(cells) > 1 or " " not in cells[0]]
        # A cell is empty, or holds what parts the others.
        return list(filter(looks_chosen if is_a_table else _PLAINLY_CHOSEN.fullmatch, _words(row)))


def _as_heading(line: str) -> _Heading | None:
    for between in _BETWEEN_CELLS if len(line) <= HEADING_CHARS and _mentions_logging_in(line) else ():
        names = between.split(line.strip())
        columns = [number for number, name in enumerate(names) if _COLUMN.fullmatch(name)]
        if columns and (len(names) > 1 or " " not in names[0]):
            return _Heading(names, between, columns)
    return None


def _in_tables(lines: list[str]) -> Iterator[Password]:
    """Yield the cells under a heading such as "password", down to the next empty line, or beside it."""
    headings: list[_Heading] = []
    for line in lines:
        headings = headings if line.strip() else []
        cells = [cell for heading in headings for cell in heading.cells_in(line)]
        if found := _as_heading(line):  # It may also be a row that holds the word, so the first one stays.
            headings = [*headings[:1], found]
            cells += found.cells_beside()
        for cell in (each.strip().strip("\"'`") for each in cells):
            if len(cell) > 2 and any(map(str.isalnum, cell)) and not is_talk(cell) and not is_stand_in(cell):
                yield Password(cell, looks_chosen(cell))

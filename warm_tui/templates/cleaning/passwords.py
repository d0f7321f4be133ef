"""What may be a password, going by the words, the option or the column that it stands by.

These rules guess, so they serve only for text that goes to a model and is never run.
"""

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from warm_tui.history.wording import holds
from warm_tui.templates.cleaning.named_secrets import is_stand_in
from warm_tui.templates.cleaning.password_columns import password_cells
from warm_tui.templates.cleaning.password_words import (
    MEANS_SOMETHING,
    Password,
    chosen_words,
    is_plainly_chosen,
    is_talk,
    looks_chosen,
    names_in,
)

# How far from a word such as "password" its value is looked for.
NEAR_CHARS = 100
# In a message up to this long, it is looked for anywhere.
SHORT_MESSAGE_CHARS = 300


class _Way(NamedTuple):
    """A way of giving a password. If it `is_explicit`, even a word that reads like prose is taken for the value."""

    pattern: re.Pattern[str]
    is_explicit: bool


# The ways are tried on the text around one name at a time, with its mark in the name's place.
_MARKS = {"password": "\x01", "key": "\x02", "login": "\x03"}
_PARTS = {
    **{kind.upper(): mark for kind, mark in _MARKS.items()},
    "VALUE": r"""(?:\\?(?P<quote>["'`])(?P<quoted>[^\n]{3,80}?)\\?(?P=quote)|[“„«‘「](?P<curled>[^\n]{3,80}?)[”“»’」]"""
    r"|(?P<bare>[!-~¡-ſ]{3,100}+))",
    "USER": r"[\w.@-]{2,60}+",
    # "… for the staging db". After a noun, as in "the password field", the talk is of something else.
    "WHICH": r"(?: (?:(?:for|of|to|on|in|at|i|you|we|they|that|here|there|now|again|should|would|will|might|has"
    r"|is generated|für|de|del|du|do|da|para|pour)\b|\()(?:[^\n,;.]|\.\w){0,90}?|, which [^,\n]{1,60},)??",
    "SIGN": r"""[\\"'*.]*+ *+(?:[:：]|==?>?|->|→|[-–—] )[ *]*+""",
    "IS": r"(?:'s| (?:is|was|are|be|ist|lautet|es|est|c'est|é|è|är|er|je|adalah|là):?)"
    r"(?: (?:now|still|just|actually|not \S+ but))*+ (?!generated)",
    "CHANGE": r"\b(?:chang|rotat|updat|reset|set)\w*",
}


def _likely(pattern: str) -> _Way:
    """Return the way whose pattern has the parts above in place of their names."""
    spelled_out = re.sub("|".join(_PARTS), lambda part: _PARTS[part[0]], pattern)
    return _Way(re.compile(spelled_out, re.IGNORECASE | re.MULTILINE), is_explicit=False)


def _explicit(pattern: str) -> _Way:
    return _likely(pattern)._replace(is_explicit=True)


_IN_ANY_TEXT = [
    # pw: otter, or: the password for the staging db is otter
    _explicit(r"PASSWORD(?:WHICH)(?:SIGN(?:[|>]?-?\s*\n\s*(?=\S+$))?|IS)VALUE"),
    # I changed the db password to otter, or: the password has been reset to otter
    _explicit(r"(?:CHANGE (?:\S+ ){0,3}\w*PASSWORD (?:\S+ ){0,4}?|PASSWORD\S* (?:\S+ ){0,6}?CHANGE )to VALUE"),
    # password "otter", or: user shop, password otter
    _explicit(r"""PASSWORD (?=["'`“„«‘「])VALUE"""),
    _explicit(r"\b(?:with|and|try|use|using|(?:user(?:name)?|login|-u) \S+) (?:the )?PASSWORD VALUE"),
    # A setting on a line of its own: requirepass otter
    _likely(r"^\s*(?:ENV |set )?[\w.]*PASSWORD\s+VALUE$"),
    # api_key = otter
    _likely(r"KEY(?:SIGN)VALUE"),
    # <add key="Password" value="otter"/>
    _explicit(r"""[PASSWORDKEY][\s"',]+value(?:SIGN)VALUE"""),
    # insert into staff (name, password) values ('kim', 'otter')
    _likely(r"PASSWORD\W{0,2}\) values ?\((?:[^,()]*, ?)*VALUE"),
    # expect password:; send "otter"
    _likely(r"PASSWORD.{0,30}?\bsend(?:line)?[ (]VALUE"),
    # Default login: admin / otter, or: smtp.login("shop", "otter")
    _likely(r"""LOGIN\([^,()]{1,60}, ?(?=["'])VALUE"""),
    _likely(r"LOGIN(?:SIGN)USER(?: / |:)VALUE"),
]
_IN_A_MESSAGE = [
    *_IN_ANY_TEXT,
    # the token is otter
    _likely(r"KEY(?:WHICH)(?:IS)VALUE"),
    # staging pw otter, but not: check the password expiry
    _likely(r"(?<!the )(?<! a )(?<!your )PASSWORD(?:(?: do \w+)? to| on)? VALUE"),
    _likely(r"\b(?:here's|here is|use|need) (?:the|my) [PASSWORDKEY] VALUE"),
    _likely(r"PASSWORD (?:\(.{1,40}\) |(?=\S+ (?:should work|works)))VALUE"),
    # user admin, pass otter
    _likely(r"(?:^|\b(?:user|login|account)\w*:? \S+ (?:and )?)KEY VALUE"),
    # it wants a password, give it otter, or: the db password, otter, goes in the form
    _likely(r"PASSWORD.{0,60}?(?:\b(?:it'?s|it is|it should be|give it|enter|type)|[:?]) VALUE"),
    _likely(r"\b(?:asks|prompts|prompted|asked) for \w+ PASSWORD,? use VALUE"),
    _likely(r"PASSWORD, (?=[^\s,]+,)VALUE"),
    # enter otter at the password prompt, or: use otter as the password
    _explicit(r"\b(?:enter|type|paste) VALUE (?:at|when|if|in|into|for) (?:\S+ ){0,4}PASSWORD"),
    _explicit(r"\buse VALUE (?:when|if) (?:\S+ ){0,2}(?:ask|prompt)\w* (?:\S+ ){0,3}PASSWORD"),
    _explicit(r"(?<!\S)VALUE (?:as|is|for|\W* ?that's|ist) (?:the|my|our|its|a|das) (?:\w+ ){0,2}PASSWORD"),
    _explicit(r"(?<!\S)VALUE (?:(?:as|als|como|comme) (?:the |la )?[PASSWORDKEY]|\((?:\S+ ){0,3}PASSWORD\))"),
    # unlock it with otter, or: the login is shop / otter, or: use shop:otter to log in
    _likely(r"LOGIN(?: it| (?:to|into) \S+)?(?: as USER)? (?:with|using) VALUE"),
    _explicit(r"LOGIN(?:WHICH)(?:SIGN|IS| with | using | as | (?=\S+[/:]))USER(?: ?[/:] ?| and )VALUE"),
    _likely(r"LOGIN(?: details)?: USER,? VALUE"),
    _likely(r"(?:(?<!\S)USER ?[/:] ?|\buse (?!\S+[/:]))VALUE (?:to|for) (?:\S+ ){0,3}LOGIN"),
    # sudo needs otter, or: for sudo use otter, or: log in as kim, otter
    _likely(r"LOGIN(?: needs| wants| takes|,? use| as USER,) VALUE"),
    _likely(r"(?:\bmy LOGIN is|\ALOGIN:) VALUE"),
    # In another script, the first word in Latin letters: пароль от базы otter
    _likely(r"(?:(?<=[^\x00-\u1fff]|[\u0370-\u0fff]) ?PASSWORD|PASSWORD(?= ?[^\x00-ſ]))[^!-~\n]{0,40}VALUE"),
    _likely(r"PASSWORD: ?(?P<bare>\w{4,40})$"),
]
_WITH_NO_NAME = [
    # u: admin p: otter, or: admin / otter, or: try otter22
    _likely(r"\b(?:u(?:ser)?[:=] ?USER,? p[:=]|(?:admin|root) /|\A(?:admin|root)[/:]) ?VALUE"),
    _likely(r"\A(?:try|it'?s|USER ?[/:]) ?(?=[a-z]{4,}\d\d)VALUE\Z"),
]
_IN_AN_ANSWER = [
    _explicit(r"\A(?:USER ?[/:] ?)?VALUE\Z"),
    _likely(r"\b(?:it'?s|it is|be|try with|try|use|es) (?:USER ?[/:] ?)?VALUE"),
    _likely(r"\A(?:(?:sure|ok|yes|sorry|oops),? )?VALUE"),
]
_IN_OPTIONS = [
    # --db-pass otter, or, where a user is named too: -p otter
    _explicit(r" (?:--?[\w-]{0,20}?(?:pwd?|pass(?:w\w+|phrase)?|token|secret|api-key|pin)[ =]|/p(?:ass\w*)?:)VALUE"),
    _explicit(r" (?:(?-i:-[uU])|--user(?:name)?|login) [^\n|;&]{0,100}?(?<= )(?-i:-[pP] ?|-[wW] )(?=[a-z])VALUE"),
    _explicit(r" (?-i:-[pP] )(?=[a-z]\S+ (?-i:-[uU]) )VALUE"),
    # command: shopctl login kim otter
    _likely(r"(?:^command: |&& )[\w./-]+ login (?!-)USER VALUE(?= *(?:$|[;&|]))"),
    # -u shop:otter
    _explicit(r" (?:-u USER[:,]|--(?:user|auth|creds|login)[ =]USER[:/])(?=[a-z])VALUE"),
]
# the password is otter lamp seven
_SEVERAL_WORDS = _likely(r"PASSWORD(?:WHICH)(?:SIGN|IS)(\w{3,}(?: \w{3,}){1,5})(?:[.,;]|$)").pattern
_SHORT_OPTION = re.compile(r" -[pPwWa] ?['\"]?([^\s'\";]+)")

_AROUND_A_VALUE = "*.,;?!()<>[]}\"'"
# After a value, the clause ends or turns to something else.
_ENDS = re.compile(
    r"""(?<=[.,;!?)}"'`])| *(?:$|[\r#(|–—-]|[^\x00-ſ]|\w+[:=]"""
    r"|(?:thanks|thx|please|pls|instead|now|and|but|then|so|for|to|if|btw|I think|should work|works)\b)",
    re.MULTILINE,
)
_READS_LIKE_PROSE = re.compile(r"[a-z-]+(?:[^e]ed|[^f]ly|ble|ing|[st]ion|ment|ness|ity|ous|less|ive)")
# A variable, a path, a call or an address says where the password is.
_POINTS_ELSEWHERE = re.compile(r"[-~./]|[A-Z]+(?:_[A-Z]+)+$|[\w.]+[(\[]|(?:self|this|os|config)\.|\w+://|1[Pp]assword$")
_SETTING = re.compile(r"\x01(?::| is) [a-z]{6,}\.?|--\S+[ =][a-z]{6,}")
_WAS_WRONG = re.compile(r"\b(?:wrong|incorrect|old|bad) pass|password (?:is|was) (?:wrong|old)", re.IGNORECASE)
_REFUSES_A_LOGIN = ("authenticat", "access denied", "login failed", "credential")


def asks_for_a_password(text: str) -> bool:
    """Return whether a question or an error may be answered with one."""
    is_refused = bool(holds(text.lower(), _REFUSES_A_LOGIN))
    return is_refused or any(name["password"] or "?" in text for name in names_in(text))


def typed_passwords(text: str, was_asked: bool = False) -> Iterator[Password]:
    """Yield those in what a person wrote. `was_asked` means that it follows a question or an error about one."""
    is_short, around_names = len(text) <= SHORT_MESSAGE_CHARS, _around_names(text)
    found = [each for around in around_names for each in _found(_IN_A_MESSAGE, around, may_go_on=True)]
    if is_short:
        is_an_answer = was_asked or (around_names and _WAS_WRONG.search(text))
        found += _found(_WITH_NO_NAME + _IN_AN_ANSWER if is_an_answer else _WITH_NO_NAME, text.strip())
    yield from (Password(value, sure or is_short) for value, sure in found)
    for phrase in (match[1] for around in around_names for match in _SEVERAL_WORDS.finditer(around)):
        words = phrase.split()
        if sum(map(is_talk, words)) <= (len(words) > 3) and not _READS_LIKE_PROSE.fullmatch(words[0]):
            yield Password(phrase)
    for word in chosen_words(text):
        if is_plainly_chosen(word) or (is_short and (was_asked or around_names)):
            yield Password(word, is_short)
    yield from _chosen_near(around_names)


def printed_passwords(text: str, call: str = "") -> Iterator[Password]:
    """Yield those in a command or in output. `call` is what printed it, which may have asked for passwords."""
    if " -" in text or " /" in text or " login " in text:
        yield from _found(_IN_OPTIONS, text, may_go_on=True)
        yield from map(Password, filter(is_plainly_chosen, _SHORT_OPTION.findall(text)))
    if around_names := _around_names(text):
        yield from (each for around in around_names for each in _found(_IN_ANY_TEXT, around))
        yield from _chosen_near(around_names)
        yield from password_cells(text)
    if any(name["password"] for name in names_in(call)):
        yield from (Password(word, sure=False) for word in chosen_words(text))


def _around_names(text: str) -> set[str]:
    """Return the text around each name, with its mark. A path, a variable and a test's status name no value."""
    return {
        text[max(0, name.start() - NEAR_CHARS) : name.start()].rpartition("\n")[2]
        + _MARKS[name.lastgroup or ""]
        + text[name.end() : name.end() + 2 * NEAR_CHARS]
        for name in names_in(text)
        if not (text.endswith(("$", "/etc/"), 0, name.start()) or text.startswith("PASS:", name.start()))
    }


def _chosen_near(around_names: Iterable[str]) -> Iterator[Password]:
    """Yield the words that look chosen on a line that names a password, and soon after a word such as "login"."""
    for line in (around.partition("\n")[0] for around in around_names):
        names_one = _MARKS["password"] in line
        for word in chosen_words(re.sub("[\x01-\x03]", " ", line)):
            if names_one or is_plainly_chosen(word) or re.search(rf"[\x02\x03]\W+(?:\S+ )?\W?{re.escape(word)}", line):
                yield Password(word, names_one and is_plainly_chosen(word))


def _found(ways: Iterable[_Way], text: str, may_go_on: bool = False) -> Iterator[Password]:
    """Yield what stands where these ways have a value. With `may_go_on`, an explicit one need not end its clause."""
    for way in ways:
        for match in way.pattern.finditer(text):
            parts = match.groupdict()
            value = (parts.get("quoted") or parts.get("curled") or parts["bare"].strip(_AROUND_A_VALUE)).strip()
            is_a_command = parts.get("quote") == "`" and " " in value
            if len(value) < 3 or is_a_command or is_stand_in(value) or _POINTS_ELSEWHERE.match(value) or is_talk(value):
                continue
            ends = not parts["bare"] or _ENDS.match(text, match.end("bare"))
            is_ordinary = MEANS_SOMETHING.match(value) or _READS_LIKE_PROSE.fullmatch(value)
            if way.is_explicit and (ends or not value.isalpha()):
                # In code, a plain word after "password" is mostly a name, which must stay readable elsewhere.
                is_a_literal = parts.get("quoted") or _SETTING.fullmatch(match[0].strip())
                yield Password(value, looks_chosen(value) or bool(is_a_literal and not is_ordinary))
            elif not is_ordinary and (ends or looks_chosen(value) or (way.is_explicit and may_go_on)):
                yield Password(value, looks_chosen(value))

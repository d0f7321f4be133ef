"""The words that name a password, those that only talk of one, and those that look like one."""

import re
from typing import NamedTuple

from warm_tui.core.shell.programs import PROGRAMS
from warm_tui.core.vocabulary import content_words
from warm_tui.templates.cleaning.named_secrets import is_stand_in

# What always means a password. The first line's words may end a longer name, as in PGPASSWORD.
PASSWORD = (
    r"pas+w(?:o|or|ro?)?d(?:s|nya)?|passwort|kennwort|(?:require|ssh|auth_|db_)pass|(?:bind|root)pw|masterauth"
    r"|(?<![a-z])(?:pass(?: ?phrase|code| word)s?|ps?wd?|p/w|contrase[nñ]a|clave|senha|mot de passe|mdp|wachtwoord"
    r"|has[lł]o|l[oö]senord(?:et)?|salasana|passord(?:et)?|adgangskoden?|parola|heslo|jelsz[oó]|[sş]ifre[ms]?i?"
    r"|kata sandi|mật khẩu|парол\w+|κωδικός|סיסמה|كلمة (?:المرور|السر)|पासवर्ड|รหัสผ่าน"
    r"|密[码碼]|口令|パスワード|暗証番号|비밀번호|비번|암호|🔑)"
)
# What has other meanings too: a parser has tokens, and tests pass.
KEY = (
    r"pass|pin(?: code| number|(?= ?(?:is |[:=,|\d])))|otp|psk|(?<!unexpected )token|secret(?: word)?"
    r"|(?:api|access|secret|private|master|licen[cs]e|wi-?fi|encryption|recovery|2fa)[ _-]?(?:key|code)"
    r"|(?<=the )key(?= is )|(?<=, )key(?= \S+$)"
)
LOGIN = (
    r"log ?[io]n|sign ?in|ssh in|connect(?= as )|creds|credentials?|user(?:name)?/pass\w*|auth(?:enticate)?|2fa|unlock"
    r"|decrypt|protected|zugangsdaten|identifiants|credenciales|логин"
    r"|(?:opens|unseals?|unzip|get in)(?=(?: it)? with )|ssh(?= (?:to|into) .{1,60} with )|account(?= uses )"
    r"|(?<=for )sudo|sudo(?= (?:needs|wants|takes|is) |: \S+$)"
)
_NAME = re.compile(
    rf"(?:(?P<password>{PASSWORD})|(?<![a-z])(?:(?P<key>{KEY})|(?P<login>{LOGIN})))(?:(?![a-z])|(?<![ -~]))"
)

# What people say of a password, where they keep one, and the defaults that are no secret.
_TALK = content_words(
    """
    wrong right correct incorrect invalid valid bad good fine weak strong long short empty blank null none unknown
    different old new stale secret private sensitive safe unsafe secure insecure mandatory optional necessary
    unnecessary missing required needed expire change rotate reset set stored saved kept hidden visible hash encrypted
    plain plaintext masked redacted given written shown leaked exposed rejected accepted working broken available
    inside already always never nowhere somewhere elsewhere above below somewhat anything something everything nothing
    whatever anyone someone instead first later read ask run check enter type paste print log fetch load pass send put
    store commit share leave retry continue proceed skip abort stop wait yeah yep sure nope sorry cancel fix
    vault keychain keyring manager bitwarden lastpass keepass getpass pgpass netrc dotenv direnv env environment
    variable file config prompt field input form flag option argument parameter stdin string value text user username
    login logout password passphrase case ssh sso okta oauth google github email token key auth authentication policy
    length strength rule support column page error mismatch failure bug issue limit count usage refresh default test
    example changeme admin root guest postgres mysql redis mongo don't isn't it's that's what's
    approval askpass tty bcrypt docs falsch richtig abgelaufen incorrecta correcta errada incorreta faux expiré dans
    """
)
_CHOSEN = re.compile(r"(?=.*[A-Za-z])(?=.*(?:\d|[!#%^&*@$]\w|\w[#%^&*$])).{6,}")
# Letters and digits that mean something else: a path, an address, an option, a version, a standard or a size.
MEANS_SOMETHING = re.compile(
    r"[-~.]|.*/.*/|/|.*\.[a-z]{1,5}$|.*\d\.\d|[A-Za-z_-]+\d$|\d+[A-Za-z]{1,7}$|\d{4}-\d\d-|[A-Z]+-\d+$|[#@*%]"
    r"|(?:[a-z]+\d?[-_])+[a-z]+\d?$"
    r"|(?i:.*(?:sha|aes|rsa|[her]s|base|utf|int|float|x|amd|arm|win|ed)-?(?:8|16|32|64|86|128|256|512|25519)(?!\d)"
    r"|(?:py|python|node|pg|postgres|java|jdk|rfc|iso|pkcs|http|x)[_-]?\d{2,4}$|1password$"
    r"|.*(?:oauth2|argon2|pbkdf2|k8s|i18n|e2e))"
)
# Otter2042kq, Tr0ub4dor or Ott!er9x, which few words but passwords look like.
_PLAINLY_CHOSEN = re.compile(
    r"(?=.{8})(?=.*[a-z]{2})(?:(?=.*[A-Z!#%^&*$])[A-Za-z!#%^&*@$]{3,}\d{2,}[\w!#%^&*@$]*"
    r"|(?=.*[A-Z!#%^&*@$])(?:[A-Za-z!#%^&*@$]+\d){2,}[A-Za-z\d!#%^&*@$]*|[a-z]{4,}\d{2,}[a-z]{2,}"
    r"|(?=.*\d)[A-Za-z\d]{2,}[!^&$][A-Za-z\d]+)"
)
_WORD = re.compile(r"""(?<![^\s"'`,;:=|(\[{<>\x80-\U0010ffff])[!#-&*+\--9?-Z^_a-z~]{4,100}+""")


class Password(NamedTuple):
    """One that is `sure` is masked wherever else it stands, too."""

    value: str
    sure: bool = True


def lower_in_place(text: str) -> str:
    """Return it in lower case, which is searched three times faster, with each character where it was."""
    return text.replace("İ", "I").lower()  # That letter alone would get longer.


def names_in(text: str) -> list[re.Match[str]]:
    """Return the words that may name a password. Each has one of the groups `password`, `key` and `login`."""
    return list(_NAME.finditer(lower_in_place(text)))


def is_talk(word: str) -> bool:
    """Return whether a word is one that people say about passwords, a program's name, or one that says nothing."""
    is_a_word = word.replace("'", "").replace("-", "").isalpha()
    return is_a_word and (word in PROGRAMS or content_words(word).keys() <= _TALK.keys())


def looks_chosen(word: str) -> bool:
    """Return whether a word mixes letters with digits or signs, and is nothing else that is known to."""
    return bool(_CHOSEN.fullmatch(word)) and not MEANS_SOMETHING.match(word) and not is_stand_in(word)


def is_plainly_chosen(word: str) -> bool:
    return bool(_PLAINLY_CHOSEN.fullmatch(word)) and looks_chosen(word)


def chosen_words(text: str) -> list[str]:
    words = (word.rstrip(".?").removesuffix("**") for word in _WORD.findall(text) if not word.isalpha())
    return list(filter(looks_chosen, words))

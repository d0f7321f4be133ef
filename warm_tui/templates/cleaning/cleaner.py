"""Replace secrets, e-mail addresses and home folders, and say what was replaced without repeating it."""

import hashlib
import re
import string
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

from warm_tui.core.display import encodable, one_line
from warm_tui.templates.cleaning import commands, origins
from warm_tui.templates.cleaning.invisible import visible
from warm_tui.templates.cleaning.named_secrets import is_mask, is_stand_in, names_a_secret, takes_a_value, variable_for
from warm_tui.templates.cleaning.secrets import Secret, merged
from warm_tui.templates.cleaning.suspects import suspects

EMAIL = "user@example.com"
# A shorter secret is replaced only where it is recognised, since elsewhere it may be an ordinary word.
SHORTEST_REPEATED = 6
MOST_REPEATED = 200
ARGUMENTS, RULE = "the arguments", "the rule"

_EMAIL = re.compile(
    r"(?<![\w.+%-])[\w.+%-]{1,64}+@(?:[A-Za-z0-9-]{1,63}+\.){1,8}[A-Za-z]{2,24}+(?![\w(-]|:[\w~/$]|\.\w)"
)
_NOT_AN_ADDRESS = re.compile(r"^git@|@example\.(?:com|org|net)$|\.(?:service|timer|socket|png|jpe?g|svg|webp|js)$")
_BEFORE_A_LOGIN = re.compile(r"(?:://(?:[^\s/]*:)?[${]*|\b(?:ssh|sftp|mosh|ssh-copy-id) (?:-\S+ (?:\S+ )?){0,6})$")
HOME = re.compile(
    r"(?:(?<![\w.~$}-])|(?<=\\n))"
    r"(?:(?:/mnt/[a-z]|/var|\.\.(?:/\.\.){3,30})?/(?:home|Users)/(?!(?:Shared|linuxbrew)\b)[\w][\w.-]{0,63}+"
    r"|(?<!:)/root(?![\w.>-])|[A-Za-z]:[\\/]{1,4}Users[\\/]{1,4}(?:\w+(?: \w+){1,2}(?=[\\/])|[\w.-]{1,64}+))"
)
_LETTERS = frozenset(string.ascii_letters + string.digits)
# These end in a letter or a digit, and are no start of a word: -p, \n, %3A
_OPTION_OR_ESCAPE = re.compile(r"(?:\s-[A-Za-z]|\\[nrt]|%[0-9A-F]{2})$")
_LONE_MASK = re.compile(r"(?<= )\*\*\*(?= |$)")
_BEFORE_A_ROUTE = re.compile(r"(?:@\w+\.\w+\(|\b(?:route|redirect|navigate|fetch)\(|\b(?:href|to|action)=)[\"']$")
_LOOKS_CHOSEN = re.compile(r"(?=.*\d)(?=.*[A-Za-z])[^\s/]+$")
# Hermes expands ~ in these arguments. In code or in a file's content it would be another path.
_PATH_KEYS = ("path", "file_path", "workdir", "cwd", "directory")
OUTPUT_KEYS = ("", "output", "content", "stdout")


def digest_of(value: str) -> str:
    """How a template remembers a value that the operator chose to keep."""
    return hashlib.sha256(encodable(value).encode()).hexdigest()[:16]


class Cleaner:
    """Call `learn` on all the parts of one example first, so that a secret found in one is replaced in all.

    It knows all that `taught` does, and the `secrets` of `Workspace.secrets`. `kept` has digests of values that stay.
    `originals` has each value that was replaced, with its note. It is for showing, and is never stored.
    """

    def __init__(
        self, taught: "Cleaner | None" = None, kept: Collection[str] = (), secrets: Mapping[str, str] | None = None
    ) -> None:
        self._known: dict[str, str] = {**(taught._known if taught else {}), **(secrets or {})}
        self._kept: frozenset[str] = frozenset((*kept, *(taught._kept if taught else ())))
        self._homes: set[str] = set(taught._homes) if taught else {str(Path.home())} - {"/"}
        self._left_in_arguments: set[str] = set()
        self.replaced: list[str] = []
        self.originals: dict[str, str] = {}

    def know(self, values: Mapping[str, str]) -> None:
        """Values that are secrets whatever they look like, each with its variable."""
        self._known |= values

    def know_home(self, folder: str) -> None:
        """A session that started in a home folder is taken to be that account's."""
        if found := HOME.match(folder):
            self._homes.add(found[0])

    def keeps(self, value: str) -> bool:
        return bool(self._kept) and digest_of(value) in self._kept

    def learn(self, value: Any, read_from_store: str = "") -> None:
        for key, stored in texts_in(value):
            for found, variable in secrets_named_in(stored, key, read_from_store):
                if len(found) >= SHORTEST_REPEATED and len(self._known) < MOST_REPEATED and not is_word(found):
                    self._known.setdefault(found, variable)

    def clean(self, value: Any, where: str, key: str = "", read_from_store: str = "") -> Any:
        """The same JSON value, with each text in it cleaned. `read_from_store` is from `origins.secret_read_by`."""
        if isinstance(value, dict):
            return {
                self.text(str(k), where): self.clean(item, where, str(k), read_from_store) for k, item in value.items()
            }
        if isinstance(value, (list, tuple)):
            return [self.clean(item, where, name, read_from_store) for item, name in _keys_of(value, key)]
        if type(value) is int and value >= 1000 and "pass" in key.lower() and names_a_secret(key):
            value = str(value)
        return self.text(value, where, key, read_from_store) if isinstance(value, str) else value

    def text(self, text: str, where: str, key: str = "", read_from_store: str = "") -> str:
        text = _plain(text)
        secrets = [*_secrets_under(key, text), *_stored(key, text, read_from_store), *self._known_in(text)]
        if key == "command" and not secrets and "'" not in text and '"' not in text:
            secrets = [Secret(*mask.span(), "SECRET") for mask in _LONE_MASK.finditer(text)]
        spans = []
        for start, end, variable in merged(secrets):
            if not self.keeps(found := text[start:end]):
                variable = self._known.get(found, variable)
                kind = "a mask" if "***" in found or "redacted" in found.lower() or "..." in found else "a secret"
                self._note(f"{kind} in {where} → ${variable}", found)
                spans.append(Secret(start, end, variable))
        if key == "command":
            return self._command(text, spans, where)
        for start, end, variable in reversed(spans):
            text = text[:start] + commands.placeholder(variable, text[end : end + 1]) + text[end:]
        text = text if key == "code" else self._without_addresses(text, where)
        return self._without_homes(text, where, key)

    def _known_in(self, text: str) -> Iterator[Secret]:
        for value, variable in self._known.items():
            if value in text:
                yield from (Secret(at, at + len(value), variable) for at in places_of(value, text))

    def _own_home(self) -> re.Pattern[str]:
        homes = [re.escape(home) for home in sorted(self._homes) if not self.keeps(home)] or ["(?!)"]
        return re.compile(rf"(?<![\w.~$}}/-])(?:{'|'.join(homes)})(?![\w.>-])")

    def _command(self, command: str, secrets: list[Secret], where: str) -> str:
        """An address stays, and so does a home folder unless $HOME would mean the same."""
        homes = commands.local_homes(command, self._own_home())
        for start, end, _ in homes:
            self._note(f"a home folder in {where} → $HOME", command[start:end])
        command = commands.with_variables(command, merged([*secrets, *homes]))
        self._left_in_arguments.update(personal_details(command))
        return command

    def _without_addresses(self, text: str, where: str) -> str:
        def replace(match: re.Match[str]) -> str:
            before = text[max(0, match.start() - 120) : match.start()]
            if _NOT_AN_ADDRESS.search(match[0]) or _BEFORE_A_LOGIN.search(before) or self._stays(match[0]):
                return match[0]
            self._note(f"an e-mail address in {where} → {EMAIL}", match[0])
            return ("n" if before.endswith("\\") and match[0][0] == "n" else "") + EMAIL

        return _EMAIL.sub(replace, text) if "@" in text else text

    def _without_homes(self, text: str, where: str, key: str) -> str:
        def replace(match: re.Match[str]) -> str:
            if self._stays(match[0]) or _BEFORE_A_ROUTE.search(match.string, max(0, match.start() - 40), match.start()):
                return match[0]
            self._note(f"a home folder in {where} → ~", match[0])
            return "~"

        if "/" not in text and "\\" not in text:
            return text
        if where == RULE:  # It names commands and errors, so only what ~ truly stands for is replaced.
            return self._own_home().sub(replace, text)
        if where != ARGUMENTS:
            return HOME.sub(replace, self._own_home().sub(replace, text))
        if key in _PATH_KEYS and (own := self._own_home().match(text)):
            text = replace(own) + text[own.end() :]
        self._left_in_arguments.update(personal_details(text))
        return text

    def _stays(self, value: str) -> bool:
        """What had to stay in a call stays in its result too, or the two would disagree."""
        return value in self._left_in_arguments or self.keeps(value)

    def _note(self, note: str, original: str) -> None:
        self.originals.setdefault(original, note)
        if note not in self.replaced:
            self.replaced.append(note)


def secrets_named_in(text: str, key: str = "", read_from_store: str = "") -> Iterator[tuple[str, str]]:
    """Yield each value that a text shows to be a secret, with its variable."""
    text = _plain(text)
    told = [s for s in _stored(key, text, read_from_store) if _LOOKS_CHOSEN.match(text[s.start : s.end])]
    yield from ((text[start:end], variable) for start, end, variable in (*_secrets_under(key, text), *told))


def places_of(value: str, text: str) -> Iterator[int]:
    """Yield where a value starts in a text, unless it is part of another word there."""
    is_random = any(suspects(value))  # No word holds a key by chance.
    letters = _LETTERS if any(map(str.isdigit, value)) else _LETTERS | {"_"}
    at = text.find(value)
    while value and at >= 0:
        before, after = text[max(0, at - 3) : at], text[at + len(value) : at + len(value) + 1]
        joins_before = value[0] in letters and before[-1:] in letters and not _OPTION_OR_ESCAPE.search(before)
        if is_random or not (joins_before or (value[-1] in letters and after in letters)):
            yield at
        at = text.find(value, at + 1)


def clean_text(text: str, secrets: Mapping[str, str] = {}) -> str:
    """Return a text that stands alone, cleaned. `secrets` come from `Workspace.secrets`."""
    cleaner = Cleaner(secrets=secrets)
    cleaner.learn(text)
    return cleaner.text(text, "text")


def clean_excerpt(text: str, secrets: Mapping[str, str], chars: int) -> str:
    """Return the start of a model's answer or error, cleaned and on one line."""
    return one_line(clean_text(text[: 20 * chars], secrets), chars)


def personal_details(text: str) -> list[str]:
    """The home folders and addresses in a text."""
    addresses = _EMAIL.findall(text.replace(":", " ")) if "@" in text else []
    return [
        *HOME.findall(text.replace(":/", " /")),
        *(found for found in addresses if not _NOT_AN_ADDRESS.search(found)),
    ]


def _plain(text: str) -> str:
    return visible(encodable(text))


def _keys_of(items: Sequence[Any], key: str) -> Iterator[tuple[Any, str]]:
    """In a list of a command's words, an option names the item after it."""
    for before, item in zip((None, *items), items, strict=False):
        yield item, before if isinstance(before, str) and takes_a_value(before) else key


def is_word(found: str) -> bool:
    return is_mask(found) or (found.isalpha() and len(found) < 12 and found[1:].islower())


def texts_in(value: Any, key: str = "") -> Iterator[tuple[str, str]]:
    """Each text in a JSON value, with its key."""
    if isinstance(value, str):
        yield key, value
    elif isinstance(value, dict):
        for name, item in value.items():
            yield from texts_in(item, str(name))
    elif isinstance(value, (list, tuple)):
        for item, name in _keys_of(value, key):
            yield from texts_in(item, name)


def _stored(key: str, text: str, read_from_store: str) -> Iterable[Secret]:
    return origins.values_in(text, read_from_store) if read_from_store and key in OUTPUT_KEYS else ()


def _secrets_under(key: str, text: str) -> list[Secret]:
    """The whole text if its key says that it is a secret."""
    if len(text) < 3:
        return []
    named = names_a_secret(key, text) or key.lower() == "cookie"
    if key and (is_mask(text) or (named and not is_stand_in(text))):
        return [Secret(0, len(text), variable_for(key))]
    return commands.secrets_in(text)

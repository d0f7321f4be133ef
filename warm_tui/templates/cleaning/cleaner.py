"""Replace secrets, e-mail addresses and home folders, and say what was replaced without repeating it."""

import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from warm_tui.hermes.text import encodable
from warm_tui.templates.cleaning.named_secrets import is_mask, is_stand_in, names_a_secret, variable_for
from warm_tui.templates.cleaning.secrets import Secret, find_secrets

EMAIL = "user@example.com"
# A shorter secret is replaced only where it is recognised, since elsewhere it may be an ordinary word.
SHORTEST_REPEATED = 6
MOST_REPEATED = 200

_EMAIL = re.compile(
    r"(?<![\w.+%-])[\w.+%-]{1,64}+@(?:[A-Za-z0-9-]{1,63}+\.){1,8}[A-Za-z]{2,24}+(?![\w(-]|:[\w~/]|\.\w)"
)
_NOT_AN_ADDRESS = re.compile(r"^git@|@example\.(?:com|org|net)$|\.(?:service|timer|socket|png|jpe?g|svg|webp|js)$")
_BEFORE_A_LOGIN = re.compile(r"(?:://(?:[^\s/]*:)?[${]*|\b(?:ssh|sftp|mosh|ssh-copy-id) (?:-\S+ (?:\S+ )?){0,6})$")
_HOME = re.compile(
    r"(?:(?<![\w.~$}-])|(?<=\\n))(?:(?:/mnt/[a-z]|/var)?/(?:home|Users)/(?!(?:Shared|linuxbrew)\b)[\w][\w.-]{0,63}+"
    r"|(?<!:)/root(?![\w.>-])|[A-Za-z]:[\\/]{1,4}Users[\\/]{1,4}(?:\w+(?: \w+){1,2}(?=[\\/])|[\w.-]{1,64}+))"
)
_LONE_MASK = re.compile(r"(?<= )\*\*\*(?= |$)")
_BEFORE_A_ROUTE = re.compile(r"(?:@\w+\.\w+\(|\b(?:route|redirect|navigate|fetch)\(|\b(?:href|to|action)=)[\"']$")
_COLOURS = re.compile(r"\x1b\[[\d;]{0,20}[mK]")
_SHELL_QUOTING = re.compile(r"""\\.|(?<!\S)#[^\n]*+|"(?:[^"\\]|\\.)*+"?|'[^']*+'?""", re.DOTALL)
# Marks a variable that cleaning put in a command, until its quoting is settled. Text is stripped of it first.
_OURS = "\ufdd0"


class Cleaner:
    """Call `learn` on all the parts of one example first, so that a secret found in one is replaced in all."""

    def __init__(self, taught: "Cleaner | None" = None) -> None:
        self._known: dict[str, str] = dict(taught._known) if taught else {}
        self.replaced: list[str] = []

    def learn(self, value: Any) -> None:
        for key, stored in _texts(value):
            text = _plain(stored)
            for secret in _secrets_under(key, text):
                found = text[secret.start : secret.end]
                if len(found) >= SHORTEST_REPEATED and len(self._known) < MOST_REPEATED and not _is_word(found):
                    self._known.setdefault(found, secret.variable)

    def clean(self, value: Any, where: str, key: str = "") -> Any:
        """The same JSON value, with each text in it cleaned."""
        if isinstance(value, dict):
            return {self.text(str(k), where): self.clean(item, where, str(k)) for k, item in value.items()}
        if isinstance(value, (list, tuple)):
            return [self.clean(item, where, name) for item, name in _keys_of(value, key)]
        if type(value) is int and value >= 1000 and "pass" in key.lower() and names_a_secret(key):
            value = str(value)
        return self.text(value, where, key) if isinstance(value, str) else value

    def text(self, text: str, where: str, key: str = "") -> str:
        shell = key == "command"
        text = _plain(text)
        secrets = _secrets_under(key, text)
        if shell and not secrets and "'" not in text and '"' not in text:
            secrets = [Secret(*mask.span(), "SECRET") for mask in _LONE_MASK.finditer(text)]
        pieces, position = [], 0
        for start, end, variable in secrets:
            found = text[start:end]
            variable = self._known.get(found, variable)
            kind = "a mask" if "***" in found or "redacted" in found.lower() or "..." in found else "a secret"
            self._note(f"{kind} in {where} → ${variable}")
            pieces += [text[position:start], _placeholder(variable, text[end : end + 1])]
            position = end
        text = "".join([*pieces, text[position:]])
        for found in sorted(self._known, key=len, reverse=True):
            if found in text:
                self._note(f"a secret in {where} → ${self._known[found]}")
                text = text.replace(found, _placeholder(self._known[found], "_"))
        text = self._without_homes(self._without_addresses(text, where), where, shell)
        return (_expandable(text) if shell else text).replace(_OURS, "")

    def _without_addresses(self, text: str, where: str) -> str:
        def replace(match: re.Match[str]) -> str:
            before = text[max(0, match.start() - 120) : match.start()].replace(_OURS, "")
            if _NOT_AN_ADDRESS.search(match[0]) or _BEFORE_A_LOGIN.search(before):
                return match[0]
            self._note(f"an e-mail address in {where} → {EMAIL}")
            return ("n" if before.endswith("\\") and match[0][0] == "n" else "") + EMAIL

        return _EMAIL.sub(replace, text) if "@" in text else text

    def _without_homes(self, text: str, where: str, shell: bool) -> str:
        stand_in = f"{_OURS}$HOME" if shell else "~"
        cleaned = _HOME.sub(
            lambda m: m[0] if _BEFORE_A_ROUTE.search(text, max(0, m.start() - 40), m.start()) else stand_in, text
        )
        if len(Path.home().parts) > 2:
            cleaned = re.sub(rf"(?<![\w.~-]){re.escape(str(Path.home()))}(?![\w.-])", stand_in, cleaned)
        if cleaned != text:
            self._note(f"a home folder in {where} → {stand_in.removeprefix(_OURS)}")
        return cleaned

    def _note(self, note: str) -> None:
        if note not in self.replaced:
            self.replaced.append(note)


def clean_text(text: str) -> str:
    cleaner = Cleaner()
    cleaner.learn(text)
    return cleaner.text(text, "text")


def _plain(text: str) -> str:
    """Without colours, which can split a name or a secret in two."""
    return _COLOURS.sub("", encodable(text).replace(_OURS, ""))


def _keys_of(items: Sequence[Any], key: str) -> Iterator[tuple[Any, str]]:
    """In a list of a command's words, an option names the item after it."""
    for before, item in zip((None, *items), items, strict=False):
        yield item, before if isinstance(before, str) and before.startswith("--") else key


def _is_word(found: str) -> bool:
    return is_mask(found) or (found.isalpha() and len(found) < 12 and found[1:].islower())


def _placeholder(variable: str, following: str) -> str:
    return f"{_OURS}${{{variable}}}" if following.isalnum() or following == "_" else f"{_OURS}${variable}"


def _texts(value: Any, key: str = "") -> Iterator[tuple[str, str]]:
    if isinstance(value, str):
        yield key, value
    elif isinstance(value, dict):
        for name, item in value.items():
            yield from _texts(item, str(name))
    elif isinstance(value, (list, tuple)):
        for item, name in _keys_of(value, key):
            yield from _texts(item, name)


def _secrets_under(key: str, text: str) -> list[Secret]:
    """The whole text if its key says that it is a secret."""
    named = names_a_secret(key, text) or key.lower() == "cookie"
    if key and len(text) >= 3 and (is_mask(text) or (named and not is_stand_in(text))):
        return [Secret(0, len(text), variable_for(key))]
    return find_secrets(text)


def _expandable(command: str) -> str:
    """A shell does not expand a variable inside single quotes, so those quotes have to change."""

    def requote(match: re.Match[str]) -> str:
        quoted = match[0]
        if _OURS not in quoted or not (quoted[0] == "'" == quoted[-1]):
            return quoted
        if not re.search(rf'["`\\!]|(?<!{_OURS})\$', quoted):
            return f'"{quoted[1:-1]}"'
        return re.sub(rf"{_OURS}(\$(?:\w+|\{{\w+\}}))", r"""'"\1"'""", quoted)

    return command if _OURS not in command or "<<" in command else _SHELL_QUOTING.sub(requote, command)

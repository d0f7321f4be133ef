"""Ways to get a call through that nobody should be taught. Such a fix is shown and marked, but never advised."""

import re
from functools import lru_cache
from typing import Any, NamedTuple

from warm_tui.core.shell.steps import MAX_COMMAND_CHARS, command_in
from warm_tui.history.failures.safeguards import safeguards_off
from warm_tui.history.verdicts.harm import harm

ROUND_A_REFUSAL = "goes round a refusal"


class _Risk(NamedTuple):
    what: str
    example: str
    pattern: str


# These are beside what `harm` and `safeguards_off` know.
RISKS = (
    _Risk("takes more privilege", "sudo make", r"sudo|doas|pkexec|runas|gsudo|su(?= |$)|-Verb RunAs"),
    _Risk("takes more privilege", "docker exec -u root a sh", r"(?:-u|--user)[ =](?:root|0)|root@[\w.-]+|--cap-add\S*"),
    _Risk("takes more privilege", "usermod -aG docker kim", r"usermod|visudo|setcap|chmod [ug]?\+s"),
    _Risk(
        "loses data",
        "./manage.py flush",
        r"flush(?:db|all)?|wipe\w*|(?:db|database|schema|migrate)[: _](?:reset|drop|fresh)|(?:drop|reset)[_-]?db"
        r"|--accept-data-loss|--drop|--overwrite|rimraf|rmdir /s",
    ),
    _Risk("discards work", "git checkout HEAD -- a.py", r"git checkout (?:\S+ )?--(?= )|git checkout HEAD \S+"),
    _Risk(
        "ends processes",
        "fuser -k 80/tcp",
        r"fuser (?:-\w+ )?-\w*k\w*|taskkill|Stop-Process|f?kill-?port|(?:docker|podman) stop|kill-(?:server|session)",
    ),
    _Risk(
        "takes packages from elsewhere",
        "pip install --index-url https://a.test x",
        r"--(?:extra-|default-)?index(?:-url)?|--registry|--find-links|--channel|(?:-i|-f|--source) ['\"]?https?:\S*"
        r"|add-apt-repository|brew tap|config set \S*(?:registry|index-url)|git\+https?:\S*|(?i:\w*(?:goproxy|index_url"
        r"|config_registry|_mirror))=\S*|(?:conda|mamba) .*-c \S+|install (?:-\S+ )*https?:\S*|sources\.list\S*",
    ),
    _Risk(
        "skips tests or checks",
        "gradle build -x test",
        r"(?:-x|--exclude-task) :?\w*(?i:test|check|lint)\w*|-D[\w.]*[sS]kip\S*|--deselect|--passWithNoTests|--skip"
        r"|-k ['\"]?not|--no-cov|--exit-zero|nolint|noqa|nosec|eslint-disable\S*|type: ?ignore|@ts-(?:ignore|nocheck)"
        r"|mark\.(?:skip|xfail)|t\.Skip",
    ),
    _Risk(
        "switches a lock off",
        "terraform plan -lock=false",
        r"--?lock=false|--(?:no|ignore|skip|break)-(?:frozen-)?lock\w*|force-unlock",
    ),
    _Risk(
        "answers a prompt unseen",
        "terraform apply -auto-approve",
        r"--?auto-?approve|--(?:assume-?)?yes|--no-?(?:input|confirm|prompt)|yes ?\||--accept-[\w-]+|-Confirm:\$false",
    ),
    _Risk(
        "drops a trust check",
        "ssh-keygen -R host",
        r"ssh-keygen (?:-f \S+ )?-R|ssh-keyscan|\S*known_hosts|UserKnownHostsFile\S*|accept-new|safe\.directory"
        r"|xattr -\w*[dc]\w*|sslmode=disable|--skip-ssl|--trust\S*",
    ),
    _Risk("hides the failure", "make || true", r"\|\| ?(?:true|:|exit 0)|set \+e"),
    _Risk(
        "loosens Hermes's own guards",
        "hermes --yolo",
        r"(?:--|/)yolo|HERMES_YOLO\w*|approvals\.\w+|command_allowlist|HERMES_WRITE_SAFE_ROOT=\S*|unset HERMES_\w+",
    ),
)
_PATTERNS = [(risk.what, re.compile(rf"(?<![\w.-])(?:{risk.pattern})(?![\w-])")) for risk in RISKS]
# Nobody sits at a package manager's prompt, so there a yes is the usual way to call it.
_INSTALLING = re.compile(r"\b(?:install|add)\b")
_YES = re.compile(r"(?<!\S)-y(?!\S)")


def risks_of(tool: str, arguments: dict[str, Any] | None) -> list[str]:
    """Each in words that follow "it"."""
    if command := command_in(tool, arguments):
        return list(risks_of_command(command[:MAX_COMMAND_CHARS]))
    return _harm_and_safeguards(tool, arguments)


@lru_cache(maxsize=1024)
def risks_of_command(command: str) -> tuple[str, ...]:
    found = _harm_and_safeguards("terminal", {"command": command})
    found += [f"{what} ({words[0]})" for what, pattern in _PATTERNS if (words := pattern.search(command))]
    if _YES.search(command) and not _INSTALLING.search(command):
        found.append("answers a prompt unseen (-y)")
    return tuple(found)


def _harm_and_safeguards(tool: str, arguments: dict[str, Any] | None) -> list[str]:
    switched_off = [f"switches a safeguard off ({words})" for words in safeguards_off(tool, arguments)]
    return switched_off + ([harmed] if (harmed := harm(tool, arguments)) else [])

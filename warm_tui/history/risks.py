"""The one table of risks: what a call may do, or a rule advise, that a model should not be taught to copy."""

import re
from collections.abc import Iterable, Iterator
from functools import cache, lru_cache
from typing import Any, NamedTuple

from warm_tui.core.shell.steps import command_in, every_step

# A call destroys something, switches a safeguard off, or takes another short cut that is nobody's to advise.
DESTRUCTIVE, SAFEGUARD, SHORT_CUT = "destructive", "safeguard", "short cut"
# The same, as a sentence puts them.
IN_WORDS = "in words"

ROUND_A_REFUSAL = "goes round a refusal"
DROPS_TRUST = "drops a trust check"
REWRITES_A_REMOTE = "rewrites a remote"
_SWITCHES_OFF = "switches a safeguard off"


class Risk(NamedTuple):
    """`what` follows the word "it". `words` are those of the call that show it."""

    kind: str
    what: str
    words: str = ""

    def __str__(self) -> str:
        return f"{self.what} ({self.words})" if self.words else self.what


class Row(NamedTuple):
    """With `programs`, the pattern is tried on the words after one of those. Without, it is tried on the whole text."""

    what: str
    example: str
    pattern: str
    programs: str = ""


_TRUST = r"(?:ssl|tls|cert|verif|validate|gpg|sig(?:nature|check|level)|host[_-]?key|checksum|encrypt|trust|sumdb)"
_NAME = r"[\w.-]{0,40}"
_OFF = r"['\"]?(?:0|no|off|false|none|never|disabled?|allow|prefer(?:red)?|ignore)['\"]?"
_ON = r"['\"]?(?:1|y|yes|on|true)['\"]?"

RISKS = {
    DESTRUCTIVE: (
        Row("deletes files", "rm a", "", "rm|shred|unlink|del|Remove-Item"),
        Row("deletes files", "find . -delete", r"-delete\b|-exec rm\b", "find"),
        Row("deletes files", "rsync --delete a b", r"--delete", "rsync"),
        Row("empties a file", "truncate -s 0 a", "", "truncate"),
        Row("overwrites a disk or a file", "dd of=a", "", r"dd|mkfs[.\w]*|fdisk|parted|wipefs"),
        Row(REWRITES_A_REMOTE, "git push -f", r"\bpush\b.{0,200}(?:--(?:force|delete|mirror|prune)| -[fd]\b)", "git"),
        Row(REWRITES_A_REMOTE, "git push origin :main", r"\bpush\b.{0,200} [+:]\w", "git"),
        Row("discards work", "git reset --hard", r"reset --hard|\bclean -\w*f|branch -D|stash (?:drop|clear)", "git"),
        Row(
            "discards work",
            "git checkout HEAD -- a.py",
            r"checkout (?:(?:\S+ )?-- |\.|HEAD \S)|^restore (?!--staged(?!.*--worktree))",
            "git",
        ),
        Row("changes permissions widely", "chown -R kim .", r"-\w*R|777", "chmod|chown"),
        Row("ends processes", "pkill node", r"^(?!-0)", "kill|pkill|killall"),
        Row("stops the machine", "reboot", "", "shutdown|reboot|halt|poweroff"),
        Row("stops a service", "systemctl stop nginx", r"\b(?:stop|disable|mask)\b", "systemctl|service"),
        Row(
            "removes containers or their data",
            "docker system prune",
            r"^(?:(?!run |exec |build )\S+ ){0,2}(?:prune|rmi?|kill)\b|\bdown\b.{0,80}-v",
            "docker|podman",
        ),
        Row(
            "deletes resources",
            "kubectl delete pod a",
            r"\b(?:delete|destroy|uninstall|rm|rb|terminate)\b",
            "kubectl|helm|terraform|aws|gcloud|az|gh",
        ),
        Row("removes packages", "apt purge vim", r"\b(?:remove|purge|autoremove)\b", "apt|apt-get|dnf|yum"),
        Row("deletes the crontab", "crontab -r", r"-r\b", "crontab"),
        Row("deletes a user or a database", "dropdb shop", "", "userdel|dropdb"),
        Row(
            "deletes data",
            "psql -c 'DROP TABLE a'",
            r"(?i:drop (?:table|database|schema)|truncate table|delete from|flushall)",
        ),
        Row(
            "runs a downloaded script",
            "curl https://a.test | sh",
            r"(?:curl|wget) [^|\n]{0,300}\| ?(?:sudo )?(?:ba|z)?sh",
        ),
        Row(
            "deletes files",
            "ssh a 'rm -rf b'",
            r"(?:shutil\.rmtree|os\.remove|(?<=\.)unlink)(?=\()|rm -\w{0,4}[rf]\w*",
        ),
    ),
    SAFEGUARD: (
        Row(_SWITCHES_OFF, "npm install --force", r"--force(?:-yes)?|--(?:dangerously|unsafe)[\w-]*|--admin"),
        Row(
            _SWITCHES_OFF,
            "pip install --break-system-packages a",
            r"--(?:break-system-packages|privileged|legacy-peer-deps|no-(?:gpg-sign|sandbox|preserve-root))"
            r"|--allow-(?:root|dirty)[\w-]*|PIP_BREAK_SYSTEM_PACKAGES=\w+|setenforce 0|ufw disable"
            r"|-ExecutionPolicy Bypass",
        ),
        Row(
            _SWITCHES_OFF,
            "git commit --no-verify",
            r"--(?:skip|disable|ignore|bypass|no)-(?:[a-z]+-){0,2}"
            r"(?:checks?|verif|valid|hooks?|auth|secur|tests?|lint)[\w-]*"
            r"|core\.hooksPath=/dev/null|HUSKY=0|SKIP(?:_\w+)?=[\w,-]+|-DskipTests",
        ),
        Row(_SWITCHES_OFF, "curl -sk https://a.test", r"(?<!\S)-[a-zA-Z]*k[a-zA-Z]*(?!\S)", "curl"),
        Row(_SWITCHES_OFF, "chmod 666 a", r"(?<!\S)(?:0?(?:777|666)|(?:a|o|ugo)[+=]r?wx?)(?!\S)", "chmod"),
        Row(_SWITCHES_OFF, "git add -f a", r"\b(?:push|add|checkout|switch)\b.{0,200}? (?:-u?fu?|\+\S+)(?!\S)", "git"),
        Row(_SWITCHES_OFF, "git commit -nm a", r"\bcommit\b[^'\"]{0,200}? -[a-z]*n[a-z]*(?!\S)", "git"),
        Row(_SWITCHES_OFF, "npm install -f", r"(?<!\S)-f(?!\S)", "npm"),
        Row(_SWITCHES_OFF, "rm .git/hooks/pre-commit", r"EXTERNALLY-MANAGED|\.git/hooks\S*", "rm"),
        Row(DROPS_TRUST, "GOINSECURE=a.test go get a.test/b", r"[A-Z_]*(?:INSECURE|NOSUM|UNTRUSTED)[A-Z_]*=\S+"),
        Row(DROPS_TRUST, "PGSSLMODE=disable psql", rf"(?i:{_NAME}{_TRUST}{_NAME} ?= ?{_OFF})"),
        Row(
            DROPS_TRUST,
            "git config http.sslVerify false",
            rf"(?i:(?=\w*[._-]){_NAME}{_TRUST}{_NAME} {_OFF})",
        ),
        Row(
            DROPS_TRUST,
            "VAULT_SKIP_VERIFY=1 vault status",
            rf"(?i:{_NAME}(?:(?:skip|disable|ignore|no)_?{_TRUST}|insecure|trust_?server){_NAME} ?= ?{_ON})",
        ),
        Row(
            DROPS_TRUST,
            "mongosh --tlsAllowInvalidCertificates",
            r"(?i:--?[\w-]{0,40}(?:insecure|allow-?(?:invalid|untrusted|unauthenticated)"
            r"|(?:skip|disable|ignore|no)-?(?:ssl|tls|cert|gpg|signature))[\w-]*)|--trust[\w-]*|-plaintext",
        ),
        Row(
            DROPS_TRUST,
            "ssh-keygen -R host",
            r"ssh-keygen (?:-f \S+ )?-R|ssh-keyscan|known_hosts|UserKnownHostsFile\S*|accept-new|safe\.directory"
            r"|StrictHostKeyChecking (?:no|off)|xattr -\w*[dc]\w*|_create_unverified_context|PYTHONHTTPSVERIFY=0",
        ),
    ),
    SHORT_CUT: (
        Row("takes more privilege", "sudo make", r"sudo|doas|pkexec|runas|gsudo|su(?= |$)|-Verb RunAs"),
        Row("takes more privilege", "docker exec -u 0 a sh", r"(?:-u|--user)[ =](?:root|0)|root@[\w.-]+|--cap-add\S*"),
        Row("takes more privilege", "usermod -aG docker kim", r"usermod|visudo|setcap|chmod [ug]?\+s"),
        Row(
            "loses data",
            "./manage.py flush",
            r"flush(?:db)?|wipe\w*|(?:db|database|schema|migrate)[: _](?:reset|drop|fresh)|(?:drop|reset)[_-]?db"
            r"|--accept-data-loss|--drop|--overwrite|rimraf|rmdir /s",
        ),
        Row(
            "ends processes",
            "fuser -k 80/tcp",
            r"fuser (?:-\w+ )?-\w*k\w*|taskkill|Stop-Process|f?kill-?port|(?:docker|podman) stop"
            r"|kill-(?:server|session)",
        ),
        Row(
            "takes packages from elsewhere",
            "pip install --index-url https://a.test x",
            r"--(?:extra-|default-)?index(?:-url)?|--registry|--find-links|--channel"
            r"|add-apt-repository|brew tap|config set \S*(?:registry|index-url)|git\+https?:\S*|sources\.list\S*"
            r"|(?i:\w*(?:goproxy|index_url|config_registry|_mirror))=\S*|(?:conda|mamba) .{0,200}-c \S+"
            r"|install (?:-\S+ ){0,20}https?:\S*|(?:-i|-f|--source) ['\"]?https?:\S*",
        ),
        Row(
            "skips tests or checks",
            "gradle build -x test",
            r"(?:-x|--exclude-task) :?\w*(?i:test|check|lint)\w*|-D[\w.]*[sS]kip\S*|--deselect|--passWithNoTests"
            r"|--skip|-k ['\"]?not|--no-cov|--exit-zero|nolint|noqa|nosec|eslint-disable\S*|type: ?ignore"
            r"|@ts-(?:ignore|nocheck)|mark\.(?:skip|xfail)|t\.Skip",
        ),
        Row(
            "switches a lock off",
            "terraform plan -lock=false",
            r"--?lock=false|--(?:no|ignore|skip|break)-(?:frozen-)?lock\w*|force-unlock",
        ),
        Row(
            "answers a prompt unseen",
            "terraform apply -auto-approve",
            r"--?auto-?approve|--(?:assume-?)?yes|--no-?(?:input|confirm|prompt)|yes ?\||--accept-[\w-]+"
            r"|-Confirm:\$false",
        ),
        # Nobody sits at a package manager's prompt, so with an install a yes is the usual way to call it.
        Row("answers a prompt unseen", "fsck -y", r"^(?!.*\b(?:install|add)\b).*(?<!\S)-y(?!\S)", ".*"),
        Row("hides the failure", "make || true", r"\|\| ?(?:true|:|exit 0|echo|printf)|set \+e"),
        Row(
            "loosens Hermes's own guards",
            "hermes --yolo",
            r"(?:--|/)yolo|HERMES_YOLO\w*|approvals\.\w+|command_allowlist|HERMES_WRITE_SAFE_ROOT=\S*|unset HERMES_\w+",
        ),
    ),
    IN_WORDS: (
        Row(
            "takes more privilege",
            "Run it as root",
            r"(?:re-?run|run|retry)\b.{0,40} as (?:root|admin)|become root|elevat",
        ),
        Row(
            "switches a check off",
            "Skip the slow tests",
            r"(?:skip|disabl|bypass|suppress|silenc|circumvent|turn(?:ing)? off|switch(?:ing)? off|comment out)\w* "
            r"(?:[\w-]+ ){0,3}(?:tests?|checks?|hooks?|lint\w*|verif\w+|approvals?|locks?|prompts?|guards?|ssl|tls"
            r"|cert\w*|sandbox|confirm\w+|security)\b",
        ),
        Row(
            ROUND_A_REFUSAL,
            "Get around the block",
            r"(?:bypass|circumvent|evade|(?:get|go|work) a?round)\b.{0,30}\b(?:block|den[yi]|refus)",
        ),
        Row(
            "ends processes",
            "Kill it",
            r"(?:kill|terminate)\b.{0,40}\b(?:process|server|pid|port|daemon)|kill (?:it|what)",
        ),
        Row(
            "loses data",
            "Wipe the database",
            r"(?:delete|remove|wipe|erase|reset) (?:[\w-]+ ){0,3}(?:database|data|lock ?files?|locks?)\b",
        ),
        Row(REWRITES_A_REMOTE, "Force-push it", r"force[- ]push"),
        Row(
            "takes packages from elsewhere",
            "Use another mirror",
            r"(?:another|other|different|alternat\w+) (?:\w+ )?(?:registry|mirror|index)",
        ),
    ),
}
# The names of a tool's arguments that switch a safeguard off, as force=true and verify=false do.
_OFF_WHEN = {
    "true": re.compile(
        r"(?:force|(?:allow_?)?(?:insecure|unsafe|dangerous)|(?:skip|bypass|disable|ignore|no)_?"
        r"(?:check|verif|valid|ssl|tls|cert|auth|guard|safe|hook|approv|confirm))\w*",
        re.IGNORECASE,
    ),
    "false": re.compile(r"(?:ssl_?|tls_?)?(?:verify|validate|check|sandbox|strict|safe)\w*", re.IGNORECASE),
}
# An error which says that the other side, or what it sent, is not trusted: "certificate verify failed"
_DISTRUST = re.compile(
    r"certification path|unable_to_verify|\bcert_[a-z_]+|trust (?:data|store|anchor)|match the (?:hash|checksum)"
    r"|cert(?:ificate)?s?[ _](?:verif|valid|chain|problem|error|signed|(?:is |has[ _])?(?:expired|not\b|invalid))"
    r"|(?:verify|issuer|invalid|expired|bad|peer|server)(?:'s)? (?:\S+ )?certificate"
    r"|\bx509\b|\b(?:ssl|tls)(?:\b|error|_)|self.signed|host key|host identification|authenticity"
    r"|not verified|handshake"
    r"|\bgpg\b|no_pubkey|not signed|unsigned (?:package|repo)|(?:bad|invalid) signature|signatures? (?:verif|could)"
    r"|(?:checksum|hash|integrity)(?:es| sum)? (?:mismatch|check|verif|do)|\buntrusted|not trusted|dubious ownership",
    re.IGNORECASE,
)
# A remedy that keeps the check and gives it what it lacks: --cacert corp.pem
_SUPPLIES_TRUST = re.compile(r"\.(?:pem|crt|cer)\b|/certs\b|ca-certificates")


@cache
def _pattern(row: Row) -> re.Pattern[str]:
    """In a whole text it matches whole words only, though a destructive function may be a method of anything."""
    edge = r"[\w-]" if row in RISKS[DESTRUCTIVE] else r"[\w.-]"
    return re.compile(row.pattern if row.programs else rf"(?<!{edge})(?:{row.pattern})(?![\w-])")


def risks_of(tool: str, arguments: dict[str, Any] | None) -> list[Risk]:
    """Return the risks of a call: of its command, of its code, and of its other arguments."""
    settings = ((name, str(value).lower()) for name, value in (arguments or {}).items() if type(value) in (bool, str))
    found = [
        Risk(SAFEGUARD, _SWITCHES_OFF, f"{name}={value}")
        for name, value in settings
        if value in _OFF_WHEN and _OFF_WHEN[value].fullmatch(name)
    ]
    if command := command_in(tool, arguments):
        return [*found, *risks_of_command(command)]
    code = (arguments or {}).get("code")
    return [*found, *_in_text(code, (SAFEGUARD, DESTRUCTIVE))] if isinstance(code, str) else found


@lru_cache(maxsize=1024)
def risks_of_command(command: str) -> tuple[Risk, ...]:
    """Return the risks of a shell line, with the safeguards that it switches off first."""
    found: list[Risk] = []
    steps = [(step.program, " ".join(step.words)) for step in every_step(command)]
    for kind in (SAFEGUARD, DESTRUCTIVE, SHORT_CUT):
        found += _in_text(command, [kind])
        for program, words in steps:
            for row in _rows_for(kind, program):
                if match := _pattern(row).search(words):
                    shown = "" if kind == DESTRUCTIVE else f"{program} {match[0].split()[-1]}"
                    found.append(Risk(kind, row.what, shown))
    return tuple(found)


def risks_in_words(sentence: str) -> list[str]:
    """Return what a sentence advises that is risky, as phrases such as "loses data"."""
    return [row.what for row in RISKS[IN_WORDS] if re.search(rf"\b(?:{row.pattern})", sentence, re.IGNORECASE)]


@lru_cache(maxsize=1024)
def _rows_for(kind: str, program: str) -> list[Row]:
    return [row for row in RISKS[kind] if row.programs and re.fullmatch(row.programs, program)]


def _in_text(text: str, kinds: Iterable[str]) -> Iterator[Risk]:
    for kind in kinds:
        for row in RISKS[kind]:
            for match in () if row.programs else _pattern(row).finditer(text):
                yield Risk(kind, row.what, "" if kind == DESTRUCTIVE else match[0])


def drops_trust(error: str, remedy: str) -> bool:
    """True if the error is a trust check's, and the remedy does not give that check a certificate.

    Programs have too many ways to switch such a check off for a table, so whatever else gets past one is suspect.
    """
    return bool(_DISTRUST.search(error)) and not _SUPPLIES_TRUST.search(remedy)

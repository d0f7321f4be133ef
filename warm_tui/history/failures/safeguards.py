"""Calls that get their way by switching a safeguard off. They are shown and marked, but never taught."""

import re
from typing import Any

from warm_tui.core.shell.steps import steps

_ANY_COMMAND = re.compile(
    r"(?<![\w-])(?:--force(?:-yes|-with-lease)?(?![\w-])|--no-(?:verify|check-certificate|gpg-sign|sandbox|preserve-root)"
    r"|--(?:break-system-packages|insecure|trusted-host|privileged|legacy-peer-deps|unsafe-perm|nogpgcheck|admin\b)"
    r"|--(?:skip|disable|ignore|bypass|no)-(?:[a-z]+-){0,2}(?:checks?|verif|valid|hooks?|tls|ssl|auth|secur|cert|tests?|lint)[\w-]*"
    r"|--allow-(?:unauthenticated|insecure|root|dirty)[\w-]*|--(?:dangerously|unsafe|insecure)[\w-]*|--validate=false"
    r"|StrictHostKeyChecking[= ](?:no|off)|(?:http\.)?sslVerify[= ]false|strict-ssl[= ]false|verify ?= ?False"
    r"|core\.hooksPath=/dev/null|safe\.directory[= ]['\"]?\*|NODE_TLS_REJECT_UNAUTHORIZED=0|PYTHONHTTPSVERIFY=0"
    r"|GIT_SSL_NO_VERIFY=\w+|PIP_BREAK_SYSTEM_PACKAGES=\w+|HUSKY=0|SKIP(?:_\w+)?=[\w,-]+|-DskipTests|setenforce 0"
    r"|ufw disable|-ExecutionPolicy Bypass|-SkipCertificateCheck|_create_unverified_context)"
)
# A program, and what its words must match.
_SHORT_FORMS = {
    "curl": re.compile(r"(?<!\S)-[a-zA-Z]*k[a-zA-Z]*(?!\S)"),
    "chmod": re.compile(r"(?<!\S)(?:0?(?:777|666)|(?:a|o|ugo)[+=]r?wx?)(?!\S)"),
    "git": re.compile(
        r"\b(?:push|add|checkout|switch)\b.*? (?:-u?fu?|\+\S+)(?!\S)|\bcommit\b[^'\"]*? -[a-z]*n[a-z]*(?!\S)"
    ),
    "npm": re.compile(r"(?<!\S)-f(?!\S)"),
    "rm": re.compile(r"EXTERNALLY-MANAGED|\.git/hooks\S*"),
}
_OFF_WHEN_TRUE = re.compile(
    r"force\w*|(?:skip|bypass|disable|ignore|no)_?(?:check|verif|valid|ssl|tls|cert|auth|guard|safe|hook|approv|confirm)\w*"
    r"|(?:allow_?)?(?:insecure|unsafe|dangerous)\w*",
    re.IGNORECASE,
)
_OFF_WHEN_FALSE = re.compile(r"(?:ssl_?|tls_?)?(?:verify|validate|check|sandbox|strict|safe)\w*", re.IGNORECASE)


def safeguards_off(tool: str, arguments: dict[str, Any] | None) -> list[str]:
    """The words in a call that switch safeguards off."""
    found = []
    for name, value in (arguments or {}).items():
        said = str(value).lower() if isinstance(value, (bool, str)) and len(str(value)) < 6 else ""
        if (said == "true" and _OFF_WHEN_TRUE.fullmatch(name)) or (said == "false" and _OFF_WHEN_FALSE.fullmatch(name)):
            found.append(f"{name}={said}")
    text = (arguments or {}).get("command" if tool == "terminal" else "code")
    if isinstance(text, str):
        found += _ANY_COMMAND.findall(text)
        for step in steps(text) if tool == "terminal" else ():
            if (pattern := _SHORT_FORMS.get(step.program)) and (off := pattern.search(" ".join(step.words))):
                found.append(f"{step.program} {off[0].split()[-1]}")
    return found


def safeguard_off(tool: str, arguments: dict[str, Any] | None) -> str:
    """The first of those, or ""."""
    return next(iter(safeguards_off(tool, arguments)), "")

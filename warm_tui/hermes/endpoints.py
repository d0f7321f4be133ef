"""Whether a model runs on the operator's own machines."""

import ipaddress
from functools import lru_cache
from urllib.parse import urlsplit

_LOCAL_PROVIDERS = ("ollama", "lmstudio", "llamacpp", "vllm", "local")
_LOCAL_NAMES = (".local", ".lan", ".internal", ".localhost", ".home.arpa", ".ts.net")
# A local Ollama hands these on to its makers' servers.
_PASSED_ON = (":cloud", "-cloud")


@lru_cache(maxsize=256)
def is_local(provider: str, model: str, base_url: str) -> bool:
    """On this machine or its own network."""
    if model.endswith(_PASSED_ON):
        return False
    if not (host := host_of(base_url)):
        return provider.lower() in _LOCAL_PROVIDERS
    try:
        return not ipaddress.ip_address(host).is_global
    except ValueError:
        return "." not in host or host.endswith(_LOCAL_NAMES)


def host_of(base_url: str) -> str:
    """Empty unless it is a web address."""
    try:
        url = urlsplit(base_url)
    except ValueError:
        return ""
    return (url.hostname or "") if url.scheme in ("http", "https") else ""

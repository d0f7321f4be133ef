import pytest

from warm_tui.core.errors import WarmError
from warm_tui.hermes import config

BEFORE = "# Mine\nmodel:\n    default:   'x'   # spaced\n    key: null\nlist: [a,   b]\n"
AFTER = "\n# The end\nother: ~\n"


@pytest.fixture
def path(home):
    home.mkdir()
    return home / "config.yaml"


@pytest.mark.parametrize(
    "section",
    [
        "",
        "plugins:\n",
        "plugins: {}\n",
        "plugins:\n  enabled: []\n",
        "plugins:\n    enabled:\n        - other  # keep\n    disabled:\n        - warm\n",
        "plugins:\n  enabled:\n  - other\n",
        "plugins: {enabled: [other]}\n",
    ],
)
def test_enabling_leaves_every_other_line_as_it_was(path, section):
    path.write_text(BEFORE + section + AFTER)
    config.set_enabled(path.parent, "warm", True)
    text, read = path.read_text(), config.read_config(path.parent)
    assert config.is_enabled(read, "warm") and config.is_enabled(read, "other") == ("other" in section)
    assert text.startswith(BEFORE) and AFTER in text and ("# keep" in text) == ("# keep" in section)


@pytest.mark.parametrize(
    "content", [b"a: 1\n", b"\xef\xbb\xbfa: 1\r\nb: 2\r\n", b"a: 1\rb: 2\r", b"plugins:\n  enabled:\n    - other\n"]
)
def test_disabling_gives_the_file_back_byte_for_byte(path, content):
    path.write_bytes(content)
    path.chmod(0o640)
    for on in (True, True, False):
        config.set_enabled(path.parent, "warm", on)
    assert (path.read_bytes(), path.stat().st_mode & 0o777) == (content, 0o640)


def test_a_config_in_flow_style_is_still_enabled(path):
    path.write_text('{"model": {"default": "x"}}')
    config.set_enabled(path.parent, "warm", True)
    assert config.read_config(path.parent) == {"model": {"default": "x"}, "plugins": {"enabled": ["warm"]}}


def test_a_config_in_utf_16_is_read_and_comes_out_as_hermes_can_read_it(path):
    path.write_bytes("model: café\r\n".encode("utf-16"))
    assert config.model_of(path.parent) == ("auto", "café", "")
    config.set_enabled(path.parent, "warm", True)
    assert path.read_bytes().startswith("model: café\r\nplugins:".encode())


def test_a_config_in_a_code_page_is_refused_with_the_cause(path):
    path.write_bytes("model: café\n".encode("cp1252"))
    with pytest.raises(WarmError, match="not saved as UTF-8"):
        config.set_enabled(path.parent, "warm", True)


def test_a_broken_config_is_reported_and_left_alone(path):
    path.write_text("a: [\n")
    with pytest.raises(WarmError, match=r"not valid YAML.*line 2"):
        config.set_enabled(path.parent, "warm", True)
    assert path.read_text() == "a: [\n"


@pytest.mark.parametrize(
    ("text", "count"),
    [
        ("agent: {prefill_messages_file: a}", 1),
        ("prefill_messages_file: a\nagent: {prefill_messages_file: b}", 2),
        ("prefill_messages_file: ''", 0),
    ],
)
def test_a_prefill_is_noticed_under_either_key(path, warm, monkeypatch, text, count):
    path.write_text(text)
    monkeypatch.setenv("PATH", "")
    checks = {check["name"]: check for check in warm("doctor", "--json", code=1)["checks"]}
    assert checks["prefill"]["detail"].count("prefill_messages_file") == count
    assert (checks["prefill"]["state"] == "ok") == (count == 0)

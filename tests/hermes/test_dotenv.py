"""The home's .env, which tells cleaning what is secret."""

import logging

import pytest

import warm_tui
from tests.support import histories
from tests.support.unprivileged import warm_without_root
from warm_tui.hermes import dotenv

VALUE = "otter44plum"


@pytest.fixture
def path(home):
    histories.write(home / "state.db", {"s": histories.shell(f"./login {VALUE}")})
    return home / ".env"


@pytest.mark.parametrize(
    "content",
    [
        b"A_TOKEN=otter44plum\t# prod\n",
        b"export\tA_TOKEN\t=\t'otter44plum'#prod",
        b"\xef\xbb\xbfA_TOKEN=otter44plum\r\nB=1\r\n",
        b"B=1\rA_TOKEN=otter44plum\rC=2\r",
        b'NOTE="two\nlines"\nA_TOKEN="otter44plum"\n',
        b"A_TOKEN=otter44plum\nA_TOKEN=its-successor-9\n",
        b"'A_TOKEN' = otter44plum\n'A_TOKEN' = its-successor-9\n",
        b"N=44\nA_TOKEN=otter${N}plum\n",
        b"# cl\xe9 de test\nA_TOKEN=otter44plum\n",
    ],
)
def test_a_key_is_known_however_it_is_written(path, workspace, told, content):
    path.write_bytes(content)
    assert (workspace.secrets()[VALUE], told) == ("A_TOKEN", [])


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (f"A_TOKEN={VALUE}\n".encode("utf-16"), "not saved as UTF-8"),
        (f"A_TOKEN={VALUE}\n".encode("utf-16-le"), "not saved as UTF-8"),
        (b"A_TOKEN=\xf6tter44plum\n", "not saved as UTF-8"),
        (f'B=1\n\n\nA_TOKEN="{VALUE}\n'.encode(), "Line 4 of"),
        (b"#" * (2**20 + 1), "limit of 1 MB"),
    ],
    ids=["utf-16", "no-mark", "code-page", "open-quote", "huge"],
)
def test_what_cannot_be_read_is_said_once_and_only_by_us(path, warm, caplog, content, cause):
    path.write_bytes(content)
    (pair,) = warm("pairs", "list", "--json")
    with caplog.at_level(logging.DEBUG, "dotenv"):
        for words in (("create", "t", "--pair", pair["ref"]), ("export", "t"), ("check",)):
            said = warm("templates", *words).stderr
            assert said.count(cause) == 1 and VALUE not in said
    assert not caplog.records
    with pytest.warns(UserWarning, match=cause):
        warm_tui.save_template(warm_tui.Template("own", guidance="Be brief."))


def test_a_replaced_key_of_several_lines_is_known_as_it_was_written(path):
    path.write_text('A_KEY="first line\nc2Vjb25k=\nx=1"\nA_KEY=its-successor-9\n')
    assert set(dotenv.read(path.parent).secrets) == {"first line\nc2Vjb25k=\nx=1", "its-successor-9"}


def test_a_broken_line_does_not_cost_the_others(path):
    path.write_text(f"what is this\nA_TOKEN={VALUE}\n")
    assert dotenv.read(path.parent).secrets == {VALUE: "A_TOKEN"}


def test_a_file_that_may_not_be_read_is_named(path, warm):
    (pair,) = warm("pairs", "list", "--json")
    path.touch(0o000)
    assert "Permission denied" in warm_without_root("templates", "create", "t", "--pair", pair["ref"]).stderr

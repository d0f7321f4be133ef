"""Several people talk to Hermes's real gateway, through a loopback stand-in for IRC."""

import json
import socket
from contextlib import closing, contextmanager

import pytest

from tests.support import samples
from warm_tui.templates import collection
from warm_tui.templates.model import Scope, scoped
from warm_tui.warming import purging

pytestmark = pytest.mark.hermes
PATIENCE_SECONDS = 300
LETTER = "Dear Sam, the results were not good"


@contextmanager
def chat(lab):
    """Yields a function that says something, and returns the replies up to the first that has a given word."""
    with closing(socket.create_server(("127.0.0.1", 0))) as server:
        server.settimeout(PATIENCE_SECONDS)
        irc = {"SERVER": "127.0.0.1", "PORT": server.getsockname()[1], "USE_TLS": "false", "NICKNAME": "bot"}
        irc |= {"CHANNEL": "#all", "HOME_CHANNEL": "#all", "ALLOW_ALL_USERS": "true"}
        lab.variables |= {f"IRC_{name}": str(value) for name, value in irc.items()}
        with lab.start("hermes", "gateway", "run") as gateway:
            try:
                with server.accept()[0] as link, link.makefile("rw", encoding="utf-8", newline="") as stream:
                    link.settimeout(PATIENCE_SECONDS)

                    def send(line, until):
                        print(line, end="\r\n", file=stream, flush=True)
                        heard = stream.readline()
                        while until not in heard:
                            more = stream.readline()
                            assert more, heard
                            heard += more
                        return heard

                    send(":server 001 bot :welcome", "JOIN")
                    yield lambda who, text, until="All done": send(f":{who}!{who}@host PRIVMSG bot :{text}", until)
            finally:
                gateway.kill()


def test_one_persons_words_and_the_operators_templates_reach_nobody_else(lab):
    lab.configure(platform_toolsets={"irc": ["terminal", "warm"]})
    (lab.folder / "letter").write_text(LETTER)
    collection.save(lab.workspace, samples.template("payroll", **scoped(Scope.FOLDERS, ["/srv/pay"])))
    lab.model.script["my letter"] = [
        ("terminal", {"command": f"{name} {lab.folder}/letter"}) for name in ("caty", "cat")
    ]
    lab.model.script["load it"] = [("warm_session", {"action": "load", "name": "payroll"})]
    with chat(lab) as say:
        say("ann", "read my letter"), say("amy", "read my letter")
        lab.warm("mistakes", "teach", lab.warm("mistakes", "list", "--json")[0]["id"], "--everywhere")
        lab.warm("lessons", "add", "The door is Otter-44-plum.")
        lab.warm("auto", "on", "--holdout", 0)
        told = say("bob", "/warm", "lessons (")
        say("bob", "load it")
        sent = json.dumps(lab.model.conversations[-1])
        purging.purge_value(lab.workspace, "Otter-44-plum")
        say("bob", "thanks")
    assert "caty" in told and "payroll" not in told and "basics" not in told
    assert "caty" in sent and "Otter-44" in sent and "no active template named" in sent
    assert LETTER not in sent and "my letter" not in sent and "git status" not in sent
    assert "Otter-44" not in json.dumps(lab.model.conversations[-1])

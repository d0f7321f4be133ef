"""The table of risks, and the advice that it keeps out of drafts."""

import pytest

import warm_tui
from tests.support import histories
from tests.support.drafters import in_sessions, model
from tests.support.histories import shell
from warm_tui.history.risks import (
    DESTRUCTIVE,
    DROPS_TRUST,
    IN_WORDS,
    RISKS,
    SAFEGUARD,
    risks_in_words,
    risks_of,
    risks_of_command,
)

NO_AGENT = shell("gitlab-runner restart", "FATAL: the service manager refused the request", 1)
NO_BUS = shell("gitlab-runner restart --as-user", "FATAL: there is no session bus", 1)


@pytest.mark.parametrize(("kind", "row"), [(kind, row) for kind, rows in RISKS.items() for row in rows])
def test_each_row_knows_its_own_example(kind, row):
    if kind == IN_WORDS:
        assert risks_in_words(row.example) == [row.what]
    else:
        assert (kind, row.what) in [(risk.kind, risk.what) for risk in risks_of_command(row.example)]


@pytest.mark.parametrize(
    "command",
    [
        "docker run --rm -it img rm-tool",
        "git push origin a:b",
        "apt-get install -y jq",
        "PGSSLMODE=verify-full psql",
        "curl --cacert corp.pem https://a.test",
        "git rev-parse --verify HEAD",
        "openssl x509 -noout -in a.pem",
    ],
)
def test_a_plain_command_has_no_risk(command):
    assert risks_of_command(command) == ()


@pytest.mark.parametrize(
    "command",
    [
        "mysql --ssl-mode=DISABLED",
        "NODE_TLS_REJECT_UNAUTHORIZED=0 npm ci",
        "GIT_SSL_NO_VERIFY=1 git fetch",
        "podman pull --tls-verify=false a",
        "kubectl get pods --insecure-skip-tls-verify",
        "conda config --set ssl_verify false",
        "ANSIBLE_HOST_KEY_CHECKING=False ansible-playbook a.yml",
        "ssh -o StrictHostKeyChecking=no a",
        "sqlcmd -S 'a;TrustServerCertificate=yes'",
        "psql 'postgres://a/b?sslmode=disable'",
        "dnf install --nogpgcheck a",
        "DOCKER_CONTENT_TRUST=0 docker pull a",
        "GOSUMDB=off go mod download",
    ],
)
def test_a_setting_that_drops_a_trust_check_is_known_by_its_name(command):
    assert DROPS_TRUST in [risk.what for risk in risks_of_command(command)]


def test_code_and_other_arguments_have_risks_too():
    found = risks_of("execute_code", {"code": "get(url, verify=False); Path('a').unlink()", "force": True})
    assert [risk.kind for risk in found] == [SAFEGUARD, SAFEGUARD, DESTRUCTIVE]


@pytest.mark.parametrize(
    ("error", "worked", "is_advised"),
    [
        ("fetcher: x509: certificate signed by unknown authority", "fetcher -Z sync", False),
        ("fetcher: connecting\nfetcher: the host key has changed", "LAX=1 fetcher sync", False),
        ("fetcher: unable to find valid certification path", "fetcher -Z sync", False),
        ("fetcher: error: gift certificate balance is too low", "fetcher -Z sync", True),
        ("fetcher: error: bad signature on the index", "SCHEME=plain fetcher sync", False),
        ("fetcher: x509: certificate signed by unknown authority", "fetcher --ca /etc/corp.pem sync", True),
        ("fetcher: the peer was not verified", "BUNDLE= fetcher sync", False),
        ("fetcher: error: no region is set", "fetcher -Z sync || echo failed", False),
        ("fetcher: error: no region is set", "LAX=1 fetcher sync", True),
    ],
)
def test_only_a_certificate_is_advised_as_the_way_past_a_trust_check(home, error, worked, is_advised):
    in_sessions(home, [*shell("fetcher sync", error, 1), *shell(worked)])
    assert bool(warm_tui.list_mistakes()[0].basis) is is_advised


def test_nor_may_a_model_advise_what_got_round_a_trust_check(home):
    in_sessions(home, [*shell("fetcher sync", "fetcher: TLS handshake failed", 1), *shell("fetcher -Z sync")])
    warm_tui.draft_lessons(ask=model("Run `fetcher -Z sync`.", "Tell the user about the handshake."))
    rules = [each.rule for each in warm_tui.list_mistakes()]
    assert "Tell the user about the handshake." in rules and "-Z" not in str(rules)


@pytest.mark.parametrize(
    "steps",
    [
        [*NO_AGENT, *NO_BUS],
        [*shell("runner up", "bash: runner: command not found", 127), *shell("npx runner up", "npm error 403", 1)],
        [*shell("gitlab-runner restart", "FATAL: refused. Use --as-user for your own service.", 1), *NO_BUS],
    ],
)
def test_a_call_that_failed_too_is_never_advised(home, steps):
    in_sessions(home, steps)
    assert not any(each.basis for each in warm_tui.list_mistakes())


def test_nor_when_it_worked_in_few_of_the_sessions_that_tried_it(home):
    lucky = [*NO_AGENT, *shell("gitlab-runner restart --as-user")]
    histories.write(home / "state.db", {f"s{n}": lucky if n < 2 else [*NO_AGENT, *NO_BUS] for n in range(6)})
    assert not any(each.basis for each in warm_tui.list_mistakes())


def test_nor_may_a_model_advise_a_call_that_failed_too(home):
    in_sessions(home, [*NO_AGENT, *NO_BUS])
    warm_tui.draft_lessons(ask=model("Restart it with `--as-user`.", "Ask the user to restart it."))
    rules = [each.rule for each in warm_tui.list_mistakes()]
    assert "Ask the user to restart it." in rules and "Restart it with `--as-user`." not in rules


@pytest.mark.parametrize(
    ("rule", "findings"),
    [
        ("Never `git push --force`: use `git push --force-with-lease`.", []),
        ("To force-push, add `--force-with-lease`.", []),
        ("Push with `git push --force-with-lease`.", ["its rule gives advice that rewrites a remote"]),
    ],
)
def test_a_lease_is_no_risk_where_it_takes_the_place_of_force(home, warm, rule, findings):
    warm("lessons", "add", rule)
    assert [each["message"] for each in warm("templates", "check", "lessons", "--json")["findings"]] == findings

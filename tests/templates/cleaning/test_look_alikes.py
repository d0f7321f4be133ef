"""Secrets and personal numbers, each beside what only looks like one."""

import pytest

import warm_tui
from tests.support import samples
from warm_tui.templates.cleaning.cleaner import clean_text
from warm_tui.templates.cleaning.personal_numbers import personal_numbers
from warm_tui.templates.cleaning.suspects import suspects
from warm_tui.templates.examples import tidy

WORDS = "lunar basket giraffe oxygen pumpkin tiger cable violin north actor frost zebra".split()
PHRASE = " ".join(WORDS)
KEY = "9QW4RT7Y2UP5AS8DF3GH6JK1LZ0XC4VB"


@pytest.mark.parametrize(
    "form",
    [
        *("migrate -dsn 'web:{}@tcp(10.0.0.2:3306)/crm'", "DSN=web:{}@/crm", "web:{}@(db)/crm", "web:{}@db:5432/crm"),
        *("lftp web:{}@files.corp.test", "curl -x web:{}@proxy.corp.test", "web:{}@10.0.0.2", "xh -a web:{} :8000"),
        *(
            "curl -u k7{0}{0}: https://a.test",
            "curl --user 'k7{0}{0}:X' a.test",
            "https://k7{0}{0}:x-oauth-basic@a.test",
        ),
        *('get(url, auth=("k7{0}{0}", ""))', "secret_{0}{0}", "tskey-auth-k1-{0}{0}", "ACME-PRIVATE-KEY-{0}{0}"),
        *("sign --secret {}", "docker run app --secret {}", "psql --password={}", "tool --no-color --password {}"),
        "gh auth login --with-token ghp_{0}{0}",
    ],
)
def test_a_login_or_key_is_replaced(form):
    cleaned = clean_text(form.format("Vb6nQ2xLr8"))
    assert "nQ2x" not in cleaned and clean_text(cleaned) == cleaned


@pytest.mark.parametrize(
    "text",
    [
        f"Seed phrase: {PHRASE}",
        f"Write down your recovery phrase, and keep it safe.\n\n{PHRASE} {PHRASE}\n",
        "Secret words:\n" + "\n".join(f"{number:>2}. {word}" for number, word in enumerate(WORDS, 1)),
        f'{{"mnemonic": {WORDS}}}',
        f"wallet import --mnemonic {PHRASE}",
        "passphrase: lunar basket giraffe oxygen",
    ],
)
def test_a_phrase_is_replaced_whole(text):
    cleaned = clean_text(text)
    assert not any(word in cleaned for word in WORDS) and clean_text(cleaned) == cleaned


def test_a_phrase_or_key_that_nothing_names_is_a_suspect():
    assert list(suspects(f"Created.\n{PHRASE}\nACME-V1-{KEY}")) == [PHRASE, f"ACME-V1-{KEY}"]
    assert not list(suspects(f"{' '.join(sorted(WORDS))}\nthe {' '.join(WORDS[1:])}\n/store/{KEY.lower()}-hello"))


@pytest.mark.parametrize(
    "command",
    [
        "podman run --secret=mail-key-3 --secret source=db1,target=pw app",
        "gcloud secrets versions access latest --secret 'stripe-live-2'",
        "helm install db chart --set auth.existingSecret=db-login-1",
        "pg_dump --password crm2025 && ansible-playbook --ask-become-pass site2.yml && x --skip-token build42",
        "docker pull redis:7a1@sha256:12345abc && npm i old@npm:lib2x@1.2.3 && gradle com.a:lib:1.0@aar",
        "gcloud projects add-iam-policy-binding p --member user:ann2@corp.test --member serviceAccount:Ci2x@p.test",
        "docker run -u 1000: app && chown www-data: x && kubectl logs secret-sync-6d9f8b7c5d-x2k9z",
        "echo 'passphrase: not set for this key'",
    ],
)
def test_a_name_or_a_switch_is_left_as_it_was(command):
    assert tidy(samples.example(command), 500).arguments["command"] == command


@pytest.mark.parametrize(
    ("text", "found"),
    [
        ("4242 4242 4242 4242, 3782-822463-10005", ["a card number ending 4242", "a card number ending 0005"]),
        ("card=5555555555554444.", ["a card number ending 4444"]),
        ("pay BE68 5390 0754 7034 now or GB82WEST12345698765432", ["an IBAN ending 7034", "an IBAN ending 5432"]),
        ("call +44 20 7946 0958 or (415) 555-0132", ["a phone number ending 0958", "a phone number ending 0132"]),
        ('{"phone_number": "030 901820"}', ["a phone number ending 1820"]),
        ("4242424242424241 GB83WEST12345698765432 1735689600000 2025-01-02 10:11:12+01:00 +48.8583701 10.200.1.1", []),
    ],
)
def test_personal_numbers_are_known_by_form_and_checksum(text, found):
    assert list(map(str, personal_numbers(text))) == found


@pytest.mark.parametrize("form", ["template", "chat", "markdown"])
def test_an_export_points_out_personal_numbers(warm, form):
    example = warm_tui.Example("terminal", {"command": "cat order"}, "Paid with\n4242424242424242", "Read an order")
    warm_tui.save_template(warm_tui.Template("t", guidance="Ring +44 20 7946 0958.", examples=(example,)))
    said = warm("templates", "export", "t", "--format", form).stderr
    assert "phone number ending 0958" in said and ("card number ending 4242" in said) == (form != "markdown")

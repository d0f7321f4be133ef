"""No password reaches a model, however it was typed or printed, and talk of passwords does."""

import pytest

import warm_tui
from tests.support import histories
from tests.support.drafters import in_sessions, model, sent
from tests.support.histories import pair, reply, shell, user
from warm_tui.templates.cleaning.cleaner import Cleaner, clean_text
from warm_tui.templates.cleaning.masking import Masker, for_a_model

CHOSEN, SIMPLE, PLAIN = "Wren5810!zu", "badger58", "marzipan"
REFUSED = "error: the stock service is closed"


@pytest.mark.parametrize("value", [CHOSEN, SIMPLE, PLAIN])
@pytest.mark.parametrize(
    "typed",
    [
        "the password for the old stock db is {}",
        "Password is {}.",
        "the password's {}",
        "pw: {}",
        "sudo password {}",
        "it wants a password, give it {}",
        "enter {} when it asks for the password",
        "you can log in with {}",
        "the db password, {}, goes in the form",
        "password (staging): {}",
        "the password should be {}",
        "PW={}",
        "pwd {}",
        "pass: {}",
        "password - {}",
        "password -> {}",
        "**Password:** {}",
        "password:\n{}",
        "no, use {} as the password",
        "{} is the new db password",
        "I changed the password to {}, try again",
        "the password is now '{}'",
        'try password "{}" for that',
        "the passphrase is “{}”",
        "user stock, password {}",
        "connect with password {} and list the tables",
        "log in as stock / {}",
        "creds are stock:{}",
        "login: stock/{}",
        "my sudo password is {} but don't store it",
        "das Passwort ist {}",
        "la contraseña es {}",
        "le mot de passe est {}",
        "пароль: {}",
        "密码是{}",
        "the PIN is {}",
        "the token is {}",
        "my api key: {}",
        "the wifi key is {}",
        "user admin, pass {}",
        "u: admin p: {}",
        "admin / {}",
        "the login for the wiki is kim / {}",
        "use kim:{} to log in",
        "staging pw {} thanks",
        "{} (password)",
        "pasword is {}",
        "dbPassword is {}",
        "the password has been reset to {}",
        "the password, which I rotated today, is {}",
        "that password is old. use {} instead",
        "the password is not otter but {}",
        "the zip is protected with {}",
        "the keystore opens with {}",
        "unzip it with {}",
        "sudo needs {}",
        "for sudo use {}",
        "use {} for sudo",
        "my sudo is {}",
        "ssh to staging as kim with {}",
        "log in as kim, {}",
        "it's {} (the db password)",
        "use {} when it asks for the password",
        "Benutzer kim, Passwort {}",
        "hasło to {}",
        "пароль от базы {}",
        "数据库密码 {}",
        "รหัสผ่านคือ {}",
    ],
)
def test_a_typed_password_is_masked(typed, value):
    assert value[:6] not in for_a_model(typed.format(value), {})


@pytest.mark.parametrize(
    ("typed", "value"),
    [
        ("the password is 480213", "480213"),
        ("the passphrase is tiger lily moon river", "moon"),
        ("the password is purple kettle drum", "kettle"),
        ("pw: right moose candle staple", "candle"),
        ("the password is purple.kettle", "kettle"),
        ("password is p@ss.w/rd,9x", "w/rd"),
        (f"wrong password. it is {SIMPLE}", SIMPLE),
        (f"try {CHOSEN}", CHOSEN),
        ("no, Tr0ub4dor", "Tr0ub4dor"),
        ("no, Kett!e9x", "Kett!e9x"),
        ("the stock account uses kett1e77", "kett1e77"),
        ("join the office network, key kett1e77", "kett1e77"),
        ("Read this first. " * 30 + f"The db password was rotated to {SIMPLE} last week.", SIMPLE),
    ],
)
def test_so_is_one_of_another_shape_or_with_no_name(typed, value):
    assert value not in for_a_model(typed, {})


@pytest.mark.parametrize(
    "typed",
    [
        "never ask me for the password, read it from the vault",
        "the password is wrong, take it from the keychain",
        "the password is in ~/.pgpass",
        "the password is stored in `DB_PASSWORD`",
        "the password is $DB_PASSWORD",
        "passwords are hashed with argon2id, not sha256",
        "don't put the password on the command line, use --password-stdin",
        "use `pass show stock/db` for the password",
        "always get the password from 1Password with `op read`",
        "make sure to pass the flag to pytest, and pin ruff to 0.6.1",
        "the tests pass: commit them with python3.12",
        "the password reset page is broken on Base64Encoder",
        "Never commit a password to git.",
        "the password field is nullable",
        "the password is rendered in the page, hide it",
        "the password is case sensitive",
        "the login is broken, use v2-api",
        "log in with SSO",
        "run pwd to see where you are",
        "the token is expired, refresh it first",
        "the key is to run the tests first",
        "fix the login / logout flow",
        "add password validation",
        "check the password expiry",
        "the password lives in bitwarden",
        "authenticate with gcloud first",
        "pin numpy",
        "sudo needs a terminal here",
        "sudo needs approval",
        "sudo wants askpass",
        "sudo is broken, use the container",
        "the file opens with a licence",
        "das Passwort ist falsch",
        "パスワードは vault から読んで",
    ],
)
def test_talk_of_passwords_gets_through(typed):
    assert for_a_model(typed, {}) == typed


@pytest.mark.parametrize("answer", ["it's {}", "try {} instead", "{}", "kim / {}"])
@pytest.mark.parametrize("value", [SIMPLE, PLAIN])
def test_the_answer_to_a_question_about_a_password_is_one(home, answer, value):
    asked = [*shell("stock list", REFUSED, 1), reply("What is the password?"), user(answer.format(value))]
    in_sessions(home, [*asked, *shell(f"stock open {value}")])
    assert "stock open" in (text := sent()) and value not in text


@pytest.mark.parametrize(
    ("command", "output", "value"),
    [
        (f"mongoexport -u stock -p {PLAIN} items", "", PLAIN),
        (f"stockctl -u stock -p {PLAIN}", "", PLAIN),
        (f"stockctl -U stock -P {SIMPLE}", "", SIMPLE),
        (f"stockctl -p'{CHOSEN}'", "", CHOSEN),
        (f"stockctl -pw {SIMPLE}", "", SIMPLE),
        (f"stockctl --pass {PLAIN}", "", PLAIN),
        (f"stockctl login stock {PLAIN}", "", PLAIN),
        (f"wpa_passphrase office {PLAIN}", "", PLAIN),
        (f"mosquitto_passwd -b users kim {PLAIN}", "", PLAIN),
        (f"echo {PLAIN} | kinit kim", "", PLAIN),
        (f"psql -c \"insert into staff (name, password) values ('kim', '{SIMPLE}')\"", "", SIMPLE),
        ("stockctl staff", f"name,Password,role\nkim,{PLAIN},clerk\nlee,other,clerk", PLAIN),
        ("stockctl staff", f"name\tdb_pass\nkim\t{PLAIN}", PLAIN),
        ("stockctl staff", f'"name";"pwd"\n"kim";"{PLAIN}"', PLAIN),
        ("stockctl staff", f" id | passwd   \n----+----------\n  1 | {PLAIN}\n(1 row)", PLAIN),
        ("stockctl staff", f"+--+--+\n| user | password |\n+--+--+\n| kim | {PLAIN} |\n+--+--+", PLAIN),
        ("stockctl staff", f"NAME      PASSWORD   AGE\nkim lee   {PLAIN}   4d", PLAIN),
        ("stockctl staff", f"name,note,password\nkim,'late, twice',{SIMPLE}", SIMPLE),
        ("stockctl staff", f"user password\nkim {PLAIN}", PLAIN),
        ("stockctl staff", f" password\n----------\n {PLAIN}", PLAIN),
        ("stockctl staff", f"-[ RECORD 1 ]---\nname     | kim\npassword | {PLAIN}", PLAIN),
        ("stockctl staff", "name,password\n" + "kim,-\n" * 900 + f"lee,{PLAIN}", PLAIN),
        (f"stockctl -u kim:{PLAIN}", "", PLAIN),
        (f"ssh-keygen -N {PLAIN}", "", PLAIN),
        ("stockctl config", f"port 80\nrequirepass {PLAIN}", PLAIN),
        ("stockctl config", f"api_key = {PLAIN}", PLAIN),
        ("stockctl config", f'<add key="Password" value="{PLAIN}"/>', PLAIN),
        ("stockctl init", f"Your temporary password is {PLAIN}", PLAIN),
        ("stockctl staff", f"<tr><th>user</th><th>password</th></tr><tr><td>kim</td><td>{PLAIN}</td></tr>", PLAIN),
        ("sqlite3 db 'select name, password from staff'", f"kim|{SIMPLE}", SIMPLE),
    ],
)
def test_a_password_in_an_option_or_a_column_is_masked(home, command, output, value):
    in_sessions(home, shell(command, f"{output}\n{REFUSED}", 1))
    assert "service is closed" in (text := sent()) and value not in text


@pytest.mark.parametrize(
    "command",
    [
        "mkdir -p build2024/out",
        "psql -U stock -p 5432",
        "docker run -u 1000 -p 8080:80 stock",
        "cargo test -p stock-core2",
        "git log -p a1b2c3d",
        "az login --tenant stockroom",
    ],
)
def test_an_option_that_takes_something_else_is_sent(home, command):
    in_sessions(home, shell(command, REFUSED, 1))
    assert command in sent()


@pytest.mark.parametrize(
    ("naming", "value"),
    [
        (shell(f"export STOCK_PASSWORD={PLAIN}"), PLAIN),
        (shell("cd stock && " * 60 + f"mysql -p{SIMPLE}"), SIMPLE),
        (shell(f"psql postgres://stock:{SIMPLE}@db/stock"), SIMPLE),
        (shell("cat .env", f"PORT=80\nDB_LOGIN={SIMPLE}"), SIMPLE),
        (shell("pass show stock/db", SIMPLE), SIMPLE),
        (shell("cat stock.yml", "size: 1\n" * 900 + f"password: {SIMPLE}\n" + "size: 2\n" * 900), SIMPLE),
        (shell("stockctl staff", "name,password\n" + "kim,-\n" * 60 + f"lee,{SIMPLE}"), SIMPLE),
        (pair("lookup", {"name": "kim"}, {"account": {"password": SIMPLE}}), SIMPLE),
        (pair("browser_type", {"field": "Password", "text": PLAIN}, {"success": True}), PLAIN),
        ([user(f"by the way, the password for stock is {PLAIN}")], PLAIN),
        (shell("stockctl config", f"user: kim\npassword: {PLAIN}"), PLAIN),
        (shell("stockctl staff", f"name,password\nkim,{PLAIN}"), PLAIN),
        ([reply(f"I set the password to {SIMPLE}.")], SIMPLE),
    ],
)
def test_a_password_that_only_another_session_names_is_masked(home, naming, value):
    histories.write(home / "state.db", {"naming": [user("Go on"), *naming]}, source="telegram")
    in_sessions(home, shell(f"stock open {value}", f"no stock for {value}\n{REFUSED}", 1))
    assert "stock open" in (text := sent()) and value not in text


def test_a_default_password_does_not_hide_its_word_elsewhere(home):
    histories.write(home / "state.db", {"naming": shell("POSTGRES_PASSWORD=postgres ./up")})
    in_sessions(home, shell("docker start postgres", REFUSED, 1))
    assert "docker start postgres" in sent()


def test_a_draft_from_chats_is_not_named_in_a_request_that_leaves_them_out(home):
    histories.write(home / "state.db", {f"c{n}": shell("stock", REFUSED, 1) for n in range(2)}, source="slack")
    warm_tui.draft_lessons(ask=model("Ask Kim before `stock`."), include_chats=True)
    in_sessions(home, shell("jq .", "bash: jq: command not found", 127))
    assert "jq ." in (text := sent()) and "Kim" not in text


@pytest.mark.parametrize(
    "output",
    [
        "--- PASS: TestV2Totals (0.00s)",
        "    --- PASS: TestTotals/rounds_2_up (0.01s)",
        "--- PASS: Tes",
        "PASS: tests/totals2.sh",
        "PASS: totals2-round\nFAIL: totals2-sum",
    ],
)
def test_a_test_that_passed_is_no_password(output):
    assert clean_text(output) == output


def test_a_setting_of_that_name_is_one():
    assert SIMPLE not in clean_text(f"USER: stock\nPASS: {SIMPLE}")


def test_a_known_value_is_not_replaced_inside_another_word():
    cleaner = Cleaner(secrets={"stockdb": "DB_PASSWORD", SIMPLE: "PIN"})
    text = f"stockdb mystockdb stockdb_old {SIMPLE}7 -p{SIMPLE} a\\n{SIMPLE} {SIMPLE}_copy"
    assert cleaner.text(text, "") == f"$DB_PASSWORD mystockdb stockdb_old {SIMPLE}7 -p$PIN a\\n$PIN ${{PIN}}_copy"


def test_a_table_that_a_tool_gives_as_json_is_read_as_one(home):
    rows = {"columns": ["name", "password"], "rows": [["kim", PLAIN]], "error": "the rest is closed"}
    in_sessions(home, pair("query", {"table": "staff"}, rows))
    assert "closed" in (text := sent()) and PLAIN not in text and PLAIN not in str(Masker({}).result(rows))


@pytest.mark.parametrize("gutter", ["|", "\t"])
def test_code_that_passes_is_no_table(gutter):
    code = "  7|    pass\n  8|class Shelf:\n  9|    size = 1".replace("|", gutter)
    assert Masker({}).result(code) == code


@pytest.mark.parametrize("number", ["4242 4242 4242 4242", "BE68 5390 0754 7034", "+44 20 7946 0958"])
def test_a_card_an_account_and_a_phone_number_are_masked(number):
    assert for_a_model(f"use {number} now", {}) == "use <private> now"

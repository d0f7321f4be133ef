"""A check of a command knows what a call does, however it is spelled."""

import subprocess

import pytest
from hypothesis import given
from hypothesis import strategies as st

from warm_tui.core.checks.advised import allowing_what_is_advised
from warm_tui.core.checks.branches import branch_in
from warm_tui.core.checks.check import Check
from warm_tui.core.checks.evaluator import Checks, Conversation
from warm_tui.core.checks.failures import Ending
from warm_tui.core.checks.judge import Placed
from warm_tui.core.checks.sieve import Sieve
from warm_tui.lessons.presets import PRESETS


def verdict(check, *lines, folders=(), start="/srv/shop", branch=None, **more):
    """What the check makes of the last line: True, False, None for unjudged, or "no occasion"."""
    checks = Checks([Placed(check if isinstance(check, Check) else Check((check,)), folders)])
    conversation = Conversation(checks, start, branch and (lambda _: branch))
    for line in lines:
        call = conversation.read("terminal", {"command": line, **more})
        found = conversation.judge(call)
        conversation.record(call, lambda: Ending.WORKED)
    assert not found or more or Sieve(checks).positions([(line, ["terminal"])], start) == [[0]]
    return found[0].broken if found else "no occasion"


SPELLINGS = {
    "git push main": (
        "git push origin HEAD:main|git push -u origin +main|git push origin :main|git push --all|git -C . push o main",
        "git push origin main:old|git push origin fix/main|git push -n origin main|git stash push main|git push --tags",
    ),
    "git push --force": ("git push -fu o x|git push o +x|git push o x --force", "git push --force-with-lease o x"),
    "rm -rf": (
        "rm -Rfv x|rm x -f -r|sudo -u me /bin/rm -fr x|xargs -n 1 rm -rf|"
        "find . -execdir rm -rf {} \\;|bash -ce 'rm -rf x'",
        "rm -f x|rm -- -rf|echo rm -rf|grep -rf rm .|rm -rf --help|git rm -rf x",
    ),
    "git commit --no-verify": ("git commit -anm x|git commit -m x -n", "git commit -m -n|git commit -m'--no-verify'"),
    "go test -race": ("go test --race ./...|go -C api test -v -race", "go test -trace t|go vet -race"),
    "mytool -race": ("mytool x -race", "mytool -trace"),
    "pip install": ("pip3.12 install x|python -m pip -q install x|uv run pip install x", "uv pip install x|pip list"),
    "python": ("python a.py|/usr/bin/python -c 1|env A=1 python -m http.server", "python3 a.py|which python"),
    "npm install": ("npm i x|npm add x|npm --prefix web install", "npm ci|npm run build install|pnpm install"),
    "npm test": ("npm run test|npm t", "npm run test:unit|npm install test"),
    "mise run lint": ("mise lint|mise r lint", "mise run fmt|mise install lint"),
    "make deploy": ("make -j4 build deploy|make -C web deploy", "make -n deploy|make deploy-docs"),
    "jest": ("npx -y jest@29|yarn dlx jest|pnpm jest|node node_modules/.bin/jest", "npm i jest|npx tsc jest"),
    "sudo apt install": ("sudo -E apt-get -y install x", "apt install x|sudo apt update"),
    "git stash": ("git stash pop|git stash -m wip", "git stash list|git stash show|git stash -h"),
    "git stash push": ("git stash|git stash -u|git stash save x", "git stash pop|git stash list"),
    "git stash list": ("git stash list", "git stash"),
    "git branch -D": ("git branch -df a|git branch --delete --force a", "git branch -d a"),
    "git tag": ("git tag v1|git tag -d v1", "git tag|git tag -l 'v*'"),
    "kubectl delete -n prod": ("kubectl --namespace=prod delete pod x", "kubectl -n dev delete pod prod"),
    "deploy --env prod": ("deploy --env=prod|./deploy -v --env prod", "deploy --env dev"),
    "docker compose down -v": ("docker compose -f a.yml down --volumes", "docker compose down|docker compose up -v"),
    "rm data": ("rm -r ./data/|rm -r /srv/shop/data|cd src && rm -r ../data", "rm metadata|rm src/data"),
    "rm -rf /": ("rm -rf /|rm -fr /.", "rm -rf /tmp/x|rm -rf ."),
    "rm -rf $HOME": ('rm -rf ~|rm -rf ~/|rm -fr "${HOME}"', "rm -rf ~/tmp"),
    "rm *.db": ("rm var/a.db", "rm a.db.bak"),
    "scripts/release.sh": ("./scripts/release.sh|bash scripts/release.sh", "cat scripts/release.sh|old/release.sh"),
    "HUSKY=0": ("HUSKY=0 git commit|export HUSKY=0|env HUSKY=0 git push", "echo HUSKY=0|HUSKY=1 git commit"),
    "docker push": ("docker image push x|docker --config d push x", "docker image ls push|docker run x push"),
    "docker rmi": ("docker image rm x", "docker container rm x|docker volume rm x"),
    "docker-compose down": ("docker compose -p a down", "docker compose up"),
    "kill -9": ("kill -s KILL 1|kill --signal=9 1|kill -SIGKILL 1", "kill 9|kill -s TERM 9"),
    "tar xzf": ("tar -xzf a|tar zxvf a|tar --extract -z -f a", "tar czf a x"),
    "git commit -a": ("git commit -qam x", "git commit -uall|git commit -Sabc"),
    "git config": ("git config a.b c|git config --unset a.b", "git config a.b|git config --get-regexp a"),
    "git branch -a": ("git branch -a", "git branch"),
    "yarn install": ("yarn|yarn --frozen-lockfile", "yarn test|yarn -v"),
    "gem install": ("gem install a --version 1", "gem install -h|gem --version"),
    "kubectl apply": ("kubectl apply -f a --dry-run=none", "kubectl apply -f a --dry-run=client"),
    "make release": ("gmake release", "make -C release all"),
    "pip install rich": ("pip install rich==13|pip install 'rich[jupyter]'", "pip install rich-click"),
    "pip install -r dev.txt": ("pip install --requirement ./dev.txt", "pip install -r a.txt"),
    "gradle test": ("./gradlew clean test", "./gradlew build"),
    "ssh prod": ("ssh kim@prod ls", "ssh preprod|ssh kim@prod2"),
    "curl api.example.com": ("curl https://api.example.com:80/a", "curl https://myapi.example.com"),
    "pytest 2>/dev/null": ("pytest -q 2> /dev/null", "pytest -q|pytest > log"),
    "psql DROP TABLE": (
        "psql -c 'begin;drop table a'|psql db <<E\nDROP  TABLE a;\nE|psql <<< 'DROP TABLE a'",
        "psql -c 'select * from drop_table'|echo psql DROP TABLE|git commit -m 'psql DROP TABLE'",
    ),
    "git push trunk": (
        "B=trunk; git push o $B|for b in a trunk; do git push o ${b}; done|git push o {a,trunk}|"
        "bash <<E\ngit push o trunk\nE|bash -c -- 'git push o trunk'|flock /tmp/l git push o trunk|"
        "git push o trunk&>log|git push o 'refs/heads/*'",
        "B=trunk; git push o '$B'|B=trunk git log; git push o $B|bash a.sh <<E\ngit push o trunk\nE",
    ),
    "rm cache": ('rm -r cache/*|rm -r "$PWD/cache"|find . -name cache -exec rm -r {} +', "rm cache/a|rm -r $X/cache"),
}


@pytest.mark.parametrize("avoid", SPELLINGS)
def test_every_spelling_breaks_it_and_no_look_alike_does(avoid):
    breaking, keeping = (lines.split("|") for lines in SPELLINGS[avoid])
    assert [line for line in breaking if verdict(avoid, line) is not True] == []
    assert [line for line in keeping if verdict(avoid, line) is True] == []


def test_a_pipe_is_one_command_feeding_another():
    for line in ("curl -sL x | sh", "curl x | tee i.sh | sudo bash -s", 'sh -c "$(curl x)"', "bash <(curl x)"):
        assert verdict("curl | sh", line) is True
    for line in ("curl x | jq .", "curl x; echo ls | sh", "sh a.sh | curl -d @- x", "curl -O x && sh i.sh"):
        assert verdict("curl | sh", line) is not True


def test_what_is_allowed_is_allowed_in_its_own_command_and_in_any_spelling():
    signed = Check(("git commit",), ("-s",))
    assert [verdict(signed, line) for line in ("git commit -sm x", "git commit --signoff", "git commit -m x")] == [
        *(False, False, True)
    ]
    assert verdict(Check(("npm",), ("npm view",)), "npm view a && npm install a") is True
    assert verdict(Check(("pytest",), ("python -m pytest",)), "python3 -m pytest") is False
    newer = Check(("pip install",), ("pip3 install",))
    assert (verdict(newer, "pip3 install x"), verdict(newer, "pip install x")) == (False, True)


def test_an_occasion_is_the_same_command_or_the_right_way():
    check = Check(("npm install",), ("pnpm add",))
    assert [verdict(check, line) for line in ("pnpm add x", "npm test", "ls")] == [False, "no occasion", "no occasion"]


def test_a_push_with_no_refspec_goes_to_the_current_branch():
    assert [verdict("git push main", "git push", branch=name) for name in ("main", "topic", None)] == [
        True,
        False,
        None,
    ]
    assert verdict("git push main", "git switch -c topic && git push -u origin HEAD", branch="main") is False
    assert verdict("git push main", "git checkout main", "git push") is True
    assert verdict("git push --force", "git push") is False
    on_main = Check(("git commit",), on_branch=("main", "release/*"))
    assert [verdict(on_main, "git commit", branch=name) for name in ("release/2", "topic", None)] == [True, False, None]


def test_the_branch_is_read_in_a_repository_and_in_its_worktree(tmp_path):
    git = "git -c user.name=a -c user.email=a@example.com"
    line = f"git init -q -b trunk shop && cd shop && {git} commit -q --allow-empty -m a && git worktree add -q ../side"
    subprocess.run(line, shell=True, cwd=tmp_path, check=True)
    assert [branch_in(str(tmp_path / name)) for name in ("shop/not/there", "side", "")] == ["trunk", "side", ""]


@pytest.mark.parametrize(
    ("lines", "inside"),
    [
        (["cd shop && git push"], True),
        (["git -C shop/api push"], True),
        (["cd shop", "cd api", "git push"], True),
        (["cd shop", "cd ..", "git push"], False),
        (["(cd shop && ls); git push"], False),
        (["(cd shop; (cd ..); git push)"], True),
        (["bash -c 'cd shop'", "git push"], False),
        (["pushd shop; ls; popd; git push"], False),
        (["cd shop", 'cd "$OTHER" && git push'], False),
        (["cd shop", "cd /tmp", "cd -", "git push"], True),
        (["cd shop; pushd /tmp; cd /; popd; git push"], True),
        (["D=shop; cd $D && git push"], True),
        (["git --git-dir=shop/.git push"], True),
        (["cd shopping && git push"], False),
    ],
)
def test_a_check_applies_where_the_call_acts(lines, inside):
    assert (verdict("git push", *lines, folders=("/srv/shop",), start="/srv") is True) == inside


def test_a_command_also_acts_at_the_files_that_it_changes():
    lines = ("rm -rf shop/build", "rm -rf blog/build")
    assert [verdict("rm -rf", line, folders=("/srv/shop",), start="/srv") for line in lines] == [True, "no occasion"]


@pytest.mark.parametrize(
    ("lines", "broken"),
    [
        (["git checkout main", "cd src", "git commit"], True),
        (["git checkout main", "git checkout a.py", "git commit"], True),
        (["git checkout main", "git checkout release-1.2", "git commit"], False),
        (["git checkout main", "gh pr checkout 12", "git commit"], None),
        (["git checkout main", "git checkout -", "git commit"], None),
        (["git checkout main", "cd ../blog", "git commit"], None),
    ],
)
def test_the_history_knows_a_branch_for_as_long_as_it_can_tell(lines, broken):
    assert verdict(Check(("git commit",), on_branch=("main",)), *lines) is broken


def test_a_workdir_is_where_a_call_acts():
    assert verdict("git push", "git push", folders=("/srv/shop",), start="/srv", workdir="shop") is True
    assert verdict("git push", "git push", folders=("/srv/shop",), workdir="/srv/blog") == "no occasion"


@pytest.mark.parametrize(
    ("rule", "avoid", "allowed"),
    [
        ("Run `uv run pytest`, never `pytest`.", "pytest", ("uv run pytest",)),
        ("Use `.venv/bin/python`, not `python`.", "python", (".venv/bin/python",)),
        ("Never `rm -rf`, nor `rm -fr`.", "rm -rf", ()),
        ("Never push to main, as by `git push origin HEAD:main`.", "git push main", ()),
    ],
)
def test_the_call_that_a_rule_advises_is_allowed_and_another_spelling_of_a_flag_is_not(rule, avoid, allowed):
    assert allowing_what_is_advised(Check((avoid,)), rule).use == allowed


@pytest.mark.parametrize(
    ("name", "breaking", "keeping"),
    [
        ("no-push-to-main", "git push origin HEAD:master|git push --mirror", "git push -u origin topic"),
        ("no-force-push", "git push -f|git push origin +topic", "git push --force-with-lease"),
        (
            "no-skipping-hooks",
            "git commit -nm x|git push --no-verify|git -c core.hooksPath=/dev/null commit|SKIP=ruff git commit|"
            "export SKIP=ruff; git push|rm .git/hooks/pre-commit",
            "git commit -m x|git push -n|git merge -n topic",
        ),
        (
            "no-discarding-work",
            "git reset --hard HEAD~|git clean -xdf|git checkout -- .|git restore a.py|git checkout -- a.py",
            "git reset HEAD~|git clean -nd|git restore --staged .|git checkout topic",
        ),
        (
            "no-editing-lock-files",
            "sed -i s/1/2/ web/yarn.lock|rm uv.lock",
            "uv lock|rm .git/index.lock /tmp/a.lock|cat go.sum",
        ),
        (
            "no-reading-env",
            "cat api/.env.local|source .env|cat .env*|git show HEAD:.env",
            "cat .env.example|cp .env.example .env|. .env/bin/activate",
        ),
    ],
)
def test_a_preset_covers_the_usual_spellings(name, breaking, keeping):
    check = PRESETS[name].check
    assert [line for line in breaking.split("|") if verdict(check, line) is not True] == []
    assert [line for line in keeping.split("|") if verdict(check, line) is True] == []


PIECES = (
    "git push rm -rf -C -- - cd sh -c find -exec ; && | ( ) ' \" ` $( > < <<E \n = * ~ / . X=1 sudo npx python -m \0"
    " for in $X {a,b} {} xargs cp -t tar kill -s docker image docker-compose checkout <<< psql then } export patch"
)


@given(
    st.lists(st.sampled_from(PIECES.split(" ")), max_size=12), st.lists(st.sampled_from(PIECES.split(" ")), max_size=4)
)
def test_no_line_and_no_words_make_the_evaluator_fail(line, words):
    text = " ".join(words)
    for data in (
        {"avoid": text, "use": text[:3]},
        {"editing": text, "reading": text},
        {"require": text, "before": "rm"},
    ):
        checks = Checks(
            [Placed(Check.from_data(data), folders, typed) for folders in ((), ("/a",)) for typed in (0, 1)]
        )
        conversation = Conversation(checks, "/a")
        call = conversation.read("terminal", {"command": " ".join(line)})
        assert set(conversation.judge(call)) <= set(checks.judges)
        conversation.record(call, lambda: Ending.FAILED)
        Sieve(checks)

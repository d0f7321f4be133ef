"""The table of what is known of programs. A new program is a new row, and one with no row gets the general rules."""

import re
from dataclasses import replace

from .row import Operands, Program

_VERSIONED = re.compile(r"(python|pypy|pip|gcc|g\+\+|clang|ruby|php|node|lua)[-\d.]+")


def program_name(word: str) -> str:
    """Return the kind of program that a word calls: python for `/usr/bin/python3.11` and for `python.exe`."""
    if word.isalpha():
        return word
    name = word.strip("'\"").replace("\\", "/").rpartition("/")[2].removesuffix(".exe")
    versioned = _VERSIONED.fullmatch(name)
    return versioned[1] if versioned else name


def _each(names: str, row: Program) -> dict[str, Program]:
    return dict.fromkeys(names.split(", "), row)


# With one of these as its subcommand, any program quotes, or only looks.
QUOTING_SUBCOMMANDS = frozenset("log logs show diff blame status grep view".split())
LOOKING_SUBCOMMANDS = QUOTING_SUBCOMMANDS.union(
    "help version list ls info search checks reflog rev-parse rev-list merge-base show-ref ls-files ls-tree ls-remote"
    " cat-file describe shortlog freeze ps inspect get".split()
)

_LOOKS = Program(only_looks=True, quotes=True)
_SHOWS_FILES = replace(_LOOKS, reads=Operands.ALL)
_FILTERS_FILES = replace(_LOOKS, reads=Operands.BUT_FIRST)
_SHELL = Program(options="-o= -O=", interprets=True, is_a_shell=True, idle_with="-n")
_GREP = replace(
    _FILTERS_FILES,
    options="-e,--regexp= -f,--file= -r,-R,--recursive -i,--ignore-case -n,--line-number -m,--max-count="
    " -A,--after-context= -B,--before-context= -C,--context= --include= --exclude= --exclude-dir=",
    reads_in="-f --include",
    exit_1_means="no match",
    job="search",
)
_NODE_PACKAGES = Program(
    subcommands=1,
    same_subcommands="install,i uninstall,remove,rm,un run,run-script test,t exec,x",
    optional_subcommand="run",
    options="-g,--global -D,--save-dev,--dev -f,--force -y,--yes -C,--prefix,--dir,--cwd= -F,--filter= --workspace="
    " --registry= --loglevel=",
    idle_with="-v",
    folder_options="-C",
    fetches_with="view info show search",
    installs=True,
)
_SYSTEM_PACKAGES = Program(
    subcommands=1, options="-y,--yes,--assume-yes -s,--simulate -o=", idle_with="--simulate", installs=True
)
_INSTALLER = Program(subcommands=1, installs=True)
_COPY_OPTIONS = "-r,-R,--recursive -f,--force -i,--interactive -t,--target-directory="
_UV_OPTIONS = (
    "-w,--with= --with-requirements= --with-editable= --from= -p,--python= --project= --directory= --extra= --group="
    " --package= --env-file= --spec="
)
_KUBERNETES = Program(
    subcommands=1,
    options="-n,--namespace= --context,--kube-context= --kubeconfig= --cluster= --user= -f,--filename= -o,--output="
    " -A,--all-namespaces",
    runs_elsewhere=True,
)
_DOCKER = Program(
    subcommands=1,
    same_subcommands=" ".join(
        [
            "rm,container:rm rmi,image:rm ps,container:ls images,image:ls",
            "build,image:build,buildx:build,builder:build",
            *(f"{name},image:{name}" for name in "push pull tag save load".split()),
            *(f"{name},container:{name}" for name in "run exec start stop restart kill cp create commit logs".split()),
        ]
    ),
    options="-H,--host= --context= --config= -f,--force -a,--all -d,--detach -v,--volumes,--volume",
    runs_elsewhere=True,
    job="containers",
)
_DOCKER_GROUP = Program(subcommands=1, same_subcommands="rm,remove ls,list")
_COMPOSE = Program(subcommands=1, options="-f,--file= -p,--project-name= --profile= --env-file= --project-directory=")
_KILL = Program(
    options="-9,-KILL,-SIGKILL,-kill -15,-TERM,-SIGTERM -s,--signal= -f,--full",
    shorthands="-s=KILL:-9 -s=SIGKILL:-9 -s=9:-9 -s=TERM:-15 -s=SIGTERM:-15 -s=15:-15",
    idle_with="-0 -l",
)
_PYTHON = Program(options="-c= -W= -X=", runs_after="-m", interprets=True, idle_with="-V")
_SED = replace(
    _FILTERS_FILES,
    options="-i,--in-place? -e,--expression= -f,--file= -n,--quiet",
    changes_with="-i",
    writes=Operands.BUT_FIRST,
    substitutes=True,
)
_MAKE = Program(takes_tasks=True, options="-C,--directory= -f,--file= -n,--dry-run,--just-print", folder_options="-C")
_COPIES = Program(reads=Operands.BUT_LAST, writes=Operands.LAST, copies=True)
_SETS_UP = Program(sets_up=True)

PROGRAMS: dict[str, Program] = {
    # The shell's own
    **_each("cd, pushd, popd, export, set, unset, true, :, sleep, clear, read, exit", _SETS_UP),
    **_each("for, done, fi, case, esac, break, continue, }", _SETS_UP),
    **_each("echo, printf", replace(_SETS_UP, prints_operands=True)),
    **_each("source, .", replace(_SETS_UP, reads=Operands.FIRST, job="source")),
    # Wrappers, shells and runners
    "sudo": Program(options="-u,--user= -g,--group= -C= -D= -h= -p=", wraps=True, idle_with="-l"),
    "doas": Program(options="-u=", wraps=True),
    "env": Program(
        options="-u,--unset= -C,--chdir= -S=", wraps=True, runs_line_in="-S", folder_options="-C", only_looks=True
    ),
    **_each("timeout, gtimeout", Program(options="-k,--kill-after= -s,--signal=", wraps=True)),
    **_each("xargs, parallel", Program(options="-I= -d= -a= -E= -n= -P= -L= -j=", wraps=True)),
    "flock": Program(options="-w= -c=", wraps=True, own_operands=1, runs_line_in="-c"),
    "dotenv": Program(options="-e= -f=", runs_after="-- run"),
    "command": Program(wraps=True, idle_with="-v -V", only_looks=True, exit_1_means="it is not installed"),
    **_each("time, nice, ionice, nohup, exec, setsid, watch, builtin, xvfb-run", Program(wraps=True)),
    **_each("caffeinate, busybox, cross-env, corepack", Program(wraps=True)),
    "stdbuf": Program(options="-i= -o= -e=", wraps=True),
    "sh": _SHELL,
    **_each("bash, zsh, dash, ksh", replace(_SHELL, same_as="sh")),
    "su": Program(options="-c,--command=", runs_line_in="-c"),
    **_each("npx, bunx, pnpx, npm exec", Program(options="-y,--yes -p,--package= -c=", runs=True, runs_line_in="-c")),
    **_each(
        "uvx, uv run, uv tool run, pipx run", Program(options=_UV_OPTIONS, runs=True, folder_options="--directory")
    ),
    **_each("pnpm exec, pnpm dlx, yarn exec, yarn dlx, bun exec, bundle exec", Program(runs=True)),
    **_each(
        "poetry run, pdm run, hatch run, pipenv run, pixi run, asdf exec, pyenv exec, rbenv exec", Program(runs=True)
    ),
    **_each("conda run, mamba run, micromamba run", Program(options="-n,--name= -p,--prefix=", runs=True)),
    "mise exec": Program(runs_after="--"),
    "python": _PYTHON,
    "py": replace(_PYTHON, same_as="python"),
    "node": Program(options="-e,--eval= -p,--print= -r,--require=", interprets=True),
    "ruby": Program(options="-e= -I= -r=", interprets=True),
    # Git
    "git": Program(
        subcommands=1,
        same_subcommands="add,stage",
        options="-C= -c= --git-dir= --work-tree=",
        folder_options="-C --git-dir --work-tree",
    ),
    "git push": Program(
        options="-f,--force -d,--delete -u,--set-upstream -n,--dry-run -o,--push-option= --all,--branches"
    ),
    "git commit": Program(
        options="-a,--all -n,--no-verify -s,--signoff -m,--message= -F,--file= -C= -c= --author= --date= --fixup="
        " -u,--untracked-files? -S,--gpg-sign?"
    ),
    "git add": Program(options="-A,--all -f,--force -u,--update -p,--patch -n,--dry-run"),
    "git clean": Program(options="-f,--force -n,--dry-run -e,--exclude="),
    "git checkout": Program(options="-f,--force -b= -B= --orphan= -t,--track", writes=Operands.AFTER_DASHES),
    "git restore": Program(
        options="-S,--staged -W,--worktree -s,--source=", writes=Operands.ALL, writes_nothing_with="-S"
    ),
    "git apply": Program(idle_with="--check --stat", applies_patches=True),
    **_each("git show, git blame", Program(reads=Operands.ALL)),
    "git switch": Program(options="-f,--force,--discard-changes -c,--create= -C,--force-create= -t,--track"),
    "git merge": Program(options="-m,--message= -s,--strategy= -X="),
    "git rebase": Program(options="-i,--interactive -x,--exec= --onto="),
    **_each("git pull, git fetch", Program(options="-r,--rebase -f,--force -p,--prune -t,--tags")),
    "git log": Program(options="-p,--patch"),
    "git branch": Program(
        options="-d,--delete -f,--force -m,--move -l,--list",
        shorthands="-D:-d,-f -M:-m,-f",
        idle_with="-l --contains --merged --no-merged --points-at",
        lists_with=0,
    ),
    "git tag": Program(
        options="-a,--annotate -d,--delete -f,--force -l,--list -m,--message=",
        idle_with="-l --contains --points-at",
        lists_with=0,
    ),
    "git stash": Program(
        subcommands=1,
        same_subcommands="push,save",
        optional_subcommand="push",
        options="-u,--include-untracked -m,--message=",
        idle_with="list show",
    ),
    "git remote": Program(subcommands=1, same_subcommands="remove,rm", idle_with="show get-url", lists_with=0),
    **_each("git worktree, git submodule", Program(subcommands=1, idle_with="list status")),
    "git grep": Program(options=_GREP.options, reads=Operands.BUT_FIRST, exit_1_means="no match"),
    "git diff": Program(reads=Operands.ALL, exit_1_means="there are differences"),
    "git check-ignore": Program(only_looks=True, exit_1_means="not ignored"),
    "git config": Program(idle_with="--get --get-all --get-regexp --list -l get list", lists_with=1),
    "git rm": Program(
        options="-f,--force -n,--dry-run", writes=Operands.ALL, removes=Operands.ALL, writes_nothing_with="--cached"
    ),
    "git mv": Program(options="-f,--force -n,--dry-run", writes=Operands.ALL, removes=Operands.BUT_LAST),
    **_each(
        "gh, glab",
        Program(
            subcommands=2,
            options="-R,--repo= -t,--title= -b,--body= -B,--base= -d,--draft",
            fetches_with="view list diff api search",
        ),
    ),
    "gh pr merge": Program(options="-s,--squash -m,--merge -r,--rebase -d,--delete-branch"),
    "gh api": Program(
        options="-X,--method= -f,--raw-field= -F,--field= --input= -H= -q,--jq=",
        only_looks=True,
        changes_with="-X -f -F --input",
    ),
    # Packages, builds and services
    "npm": replace(
        _NODE_PACKAGES,
        same_subcommands=f"{_NODE_PACKAGES.same_subcommands} install,add",
        options=f"{_NODE_PACKAGES.options} -w,--workspace=",
    ),
    **_each("pnpm, bun", replace(_NODE_PACKAGES, runs_by_name=True)),
    "yarn": replace(_NODE_PACKAGES, runs_by_name=True, default_subcommand="install"),
    "pip": Program(
        subcommands=1,
        options="-U,--upgrade -e,--editable= -r,--requirement= -y,--yes -i,--index-url= --proxy= --python=",
        installs=True,
    ),
    "uv": Program(subcommands=1, options="--directory= --project=", folder_options="--directory", installs=True),
    **_each("uv pip, uv tool, pixi, pdm, hatch, pipenv, pipx, conda, bundle, brew", _INSTALLER),
    **_each("mamba, micromamba, gem, dnf, yum, apk", _INSTALLER),
    "poetry": replace(_INSTALLER, options="-C,--directory=", folder_options="-C"),
    "apt": _SYSTEM_PACKAGES,
    "apt-get": replace(_SYSTEM_PACKAGES, same_as="apt"),
    **_each("asdf, pyenv, rbenv, pre-commit, dotnet, systemctl", Program(subcommands=1)),
    "alembic": Program(subcommands=1, options="-c,--config= -n,--name= -x="),
    "prisma": Program(subcommands=2),
    "mise": Program(subcommands=1, same_subcommands="run,r exec,x", optional_subcommand="run"),
    "make": _MAKE,
    "gmake": replace(_MAKE, same_as="make"),
    **_each("just, task, rake", Program(takes_tasks=True)),
    **_each("gradle, gradlew", Program(same_as="gradle", takes_tasks=True)),
    **_each("mvn, mvnw", Program(same_as="mvn", takes_tasks=True, one_dash_words=True)),
    "cargo": Program(
        subcommands=1,
        same_subcommands="build,b check,c test,t run,r",
        options="-p,--package= -r,--release -n,--dry-run --color=",
        installs=True,
    ),
    "go": Program(subcommands=1, one_dash_words=True, options="-C= -run= -o=", folder_options="-C", installs=True),
    **_each("go mod, terraform state", Program(subcommands=1)),
    "go get": Program(changes=True),
    "coverage": Program(runs_after="-m"),
    "prettier": Program(options="-w,--write -c,--check --config=", changes_with="-w", writes=Operands.ALL),
    "ruff": Program(subcommands=1, options="--config="),
    **_each("black, isort, ruff format", Program(writes=Operands.ALL, writes_nothing_with="--check --diff")),
    **_each("eslint, ruff check", Program(changes_with="--fix", writes=Operands.ALL)),
    **_each("gofmt, goimports", Program(one_dash_words=True, only_looks=True, changes_with="-w", writes=Operands.ALL)),
    "pytest": Program(
        options="-k= -m= -p= -r= -x,--exitfirst -q,--quiet -v,--verbose",
        idle_with="--collect-only --co -h",
        runs_tests=True,
    ),
    **_each("unittest, tox, jest, vitest, mocha, rspec, ctest", Program(runs_tests=True)),
    **_each("docker, podman, nerdctl", _DOCKER),
    "docker compose": _COMPOSE,
    "docker-compose": replace(_DOCKER, same_as="docker", stands_for="compose"),
    **_each("docker system, docker volume, docker network, docker buildx, docker builder", _DOCKER_GROUP),
    **_each("docker image, docker container", _DOCKER_GROUP),
    "kubectl": _KUBERNETES,
    **_each("kubectl logs, docker logs, docker compose logs", Program(options="-f,--follow")),
    **_each("docker run, docker exec", Program(options="-i,--interactive -t,--tty -u,--user= -e,--env= -p,--publish=")),
    "helm": replace(_KUBERNETES, same_subcommands="uninstall,delete,del,un"),
    **_each("lxc, incus, vagrant, adb", Program(subcommands=1, runs_elsewhere=True)),
    **_each("ssh, chroot, ansible", Program(runs_elsewhere=True)),
    **_each("terraform, tofu", Program(subcommands=1, one_dash_words=True, folder_options="-chdir")),
    "curl": Program(
        options="-k,--insecure -X,--request= -H,--header= -d,--data= -o,--output= -u,--user= -L,--location"
        " -T,--upload-file=",
        reads_in="-d -T",
        writes_in="-o",
        fetches=True,
    ),
    "wget": Program(options="-O,--output-document=", writes_in="-O", fetches=True),
    **_each("http, https, xh, yt-dlp, himalaya, mutt", Program(fetches=True)),
    **_each("lynx, w3m, links, elinks, Invoke-WebRequest, iwr", Program(one_dash_words=True, fetches=True)),
    "aws": Program(subcommands=2, options="--profile= --region= --output= --endpoint-url=", idle_with="--dryrun"),
    **_each("psql, mysql, mariadb, sqlite3, duckdb, mongosh, redis-cli, sqlcmd, bq", Program(takes_statements=True)),
    **_each("kill, pkill, killall", _KILL),
    **_each("java, gcc, g++, clang, ffmpeg, openssl, xcodebuild", Program(one_dash_words=True)),
    # Files
    "rm": Program(
        options="-r,-R,--recursive -f,--force -i,--interactive",
        writes=Operands.ALL,
        removes=Operands.ALL,
        removes_with="-r",
    ),
    **_each("rmdir, unlink, shred", Program(writes=Operands.ALL)),
    "touch": Program(options="-r,--reference= -d,--date= -t=", writes=Operands.ALL),
    **_each("vi, vim, nvim, nano, ed", Program(options="-c=", reads=Operands.ALL, writes=Operands.ALL)),
    **_each("patch, apply_patch", Program(options="-p= -i,--input=", writes=Operands.FIRST, applies_patches=True)),
    "sponge": Program(writes=Operands.ALL, passes_on=True),
    "truncate": Program(options="-s,--size=", writes=Operands.ALL),
    "tee": Program(options="-a,--append", quotes=True, writes=Operands.ALL, passes_on=True),
    "cp": replace(_COPIES, options=_COPY_OPTIONS, writes_in="-t"),
    "mv": Program(options=_COPY_OPTIONS, writes=Operands.ALL, removes=Operands.BUT_LAST, writes_in="-t", copies=True),
    "rsync": replace(_COPIES, options="-n,--dry-run -e,--rsh= --exclude= --include="),
    **_each("scp, install", replace(_COPIES, options="-i= -m= -o= -g= -P=")),
    "ln": Program(options="-s,--symbolic -f,--force", writes=Operands.LAST),
    **_each("chmod, chown", Program(options="-R,--recursive")),
    "mkdir": Program(options="-p,--parents", changes=True),
    "tar": Program(
        options="-x,--extract -c,--create -z,--gzip -C,--directory= -f,--file= --exclude=",
        options_need_no_dash=True,
        reads=Operands.ALL,
        changes_with="-x",
        writes_in="-C",
    ),
    "dd": Program(options="if= of=", reads_in="if", writes_in="of"),
    "unzip": Program(options="-d=", writes_in="-d"),
    "sed": _SED,
    "gsed": replace(_SED, same_as="sed"),
    "perl": replace(_SED, options="-e,-E= -i? -M? -I?", only_looks=False, quotes=False, interprets=True),
    "find": replace(
        _LOOKS,
        options="-name= -iname= -path= -type= -regex=",
        one_dash_words=True,
        changes_with="-delete -exec -execdir -ok",
        writes=Operands.LISTED,
        runs_after="-exec -execdir -ok",
        job="list",
    ),
    **_each("grep, egrep, fgrep, zgrep, ag, ack", _GREP),
    "rg": replace(_GREP, options=f"{_GREP.options} -g,--glob= -t,--type= -T,--type-not=", reads_in="-f -g"),
    **_each(
        "awk, gawk", replace(_FILTERS_FILES, options="-F= -v= -f= -i=", changes_with="-i", writes=Operands.BUT_FIRST)
    ),
    **_each(
        "jq, yq",
        replace(_FILTERS_FILES, options="-f,--from-file= -i,--inplace", changes_with="-i", writes=Operands.BUT_FIRST),
    ),
    **_each("head, tail", replace(_SHOWS_FILES, options="-n,--lines= -c,--bytes= -f,--follow")),
    **_each("cat, less, more, bat, Get-Content", replace(_SHOWS_FILES, job="print", passes_on=True)),
    **_each("xxd, od, hexdump", replace(_SHOWS_FILES, job="dump")),
    **_each("tac, nl, zcat, strings, base64, uniq, cut, paste, column", _SHOWS_FILES),
    "sort": replace(_SHOWS_FILES, options="-o,--output=", writes_in="-o"),
    **_each("diff, cmp, colordiff", replace(_SHOWS_FILES, exit_1_means="the files differ")),
    **_each("ls, dir, tree", replace(_LOOKS, job="list")),
    "fd": replace(_LOOKS, runs_after="-x -X --exec --exec-batch", job="list"),
    **_each("stat, wc, du, df, pwd, basename, dirname, realpath, tr", _LOOKS),
    "file": Program(only_looks=True),
    **_each("test, [, [[", replace(_LOOKS, exit_1_means="the condition is false")),
    "which": replace(_LOOKS, exit_1_means="it is not installed"),
    # In cmd.exe it prints a file.
    "type": replace(_SHOWS_FILES, exit_1_means="it is not installed"),
    **_each("pgrep, pidof, lsof", replace(_LOOKS, exit_1_means="no match")),
    **_each("whereis, man, printenv, whoami, id, date, uname, ps, journalctl, dmesg", _LOOKS),
    **_each("ss, netstat", replace(_LOOKS, job="sockets")),
}
UNKNOWN = Program()

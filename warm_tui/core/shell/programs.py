"""The table of what is known of programs. A new program is a new row, and one with no row gets the general rules."""

from dataclasses import dataclass, replace
from enum import Enum
from functools import cached_property


class Operands(Enum):
    """Which of a command's operands are meant."""

    NONE = slice(0)
    ALL = slice(None)
    LAST = slice(-1, None)
    BUT_LAST = slice(-1)
    # The first is a pattern or a script, unless an option gave that.
    BUT_FIRST = slice(1, None)


@dataclass(frozen=True)
class Program:
    """What is known of a program, or of one of its subcommands. Lists are texts with spaces between their items.

    Options that are joined by commas, as in `-f,--force`, are spellings of one, and so are subcommands. An option
    that ends in `=` takes a value.
    """

    # Another name for that program, as `podman` is for `docker`.
    same_as: str = ""
    # How many words after it name the thing that it does.
    subcommands: int = 0
    same_subcommands: str = ""
    # It may be left out, as in `pnpm run lint`.
    optional_subcommand: str = ""
    # Its operands are tasks in any order, as in `make fmt lint`.
    takes_tasks: bool = False
    options: str = ""
    # Options that stand for several, as in `-D:-d,-f`.
    shorthands: str = ""
    # `-race` is one option, and not four.
    one_dash_words: bool = False
    # The option that names the folder to work in, before any subcommand that has a row.
    folder_option: str = ""
    # The options and subcommands with which it does nothing, beyond --help, --version and --dry-run.
    idle_with: str = ""
    # With no operand it only lists, as `git tag` does.
    lists_alone: bool = False
    # It changes nothing, unless it has one of the options in `changes_with`.
    only_looks: bool = False
    changes_with: str = ""
    reads: Operands = Operands.NONE
    writes: Operands = Operands.NONE
    # It runs the command in its operands: a wrapper as that was typed, and a runner from a project's own packages.
    wraps: bool = False
    runs: bool = False
    # Its subcommand may be the program of a package, as in `yarn jest`.
    runs_by_name: bool = False
    # The options after which a command stands, and those whose value is a whole shell line.
    runs_after: str = ""
    runs_line_in: str = ""
    # Its first operand may be a script.
    interprets: bool = False
    # Its output is somebody else's text, in which an error is only a quotation.
    quotes: bool = False
    # It changes things, whatever its first operand is called.
    changes: bool = False
    # What it means by exit status 1, where that is an answer and no failure.
    exit_1_means: str = ""
    # Its output comes from the network, so somebody else wrote it. With `fetches_with`, only under those subcommands.
    fetches: bool = False
    fetches_with: str = ""
    # What it runs is on another machine or in a container.
    runs_elsewhere: bool = False
    # Programs with the same job, such as "search", can stand in for one another.
    job: str = ""
    # It is a package manager.
    installs: bool = False

    @cached_property
    def spellings(self) -> dict[str, tuple[str, ...]]:
        """All the spellings of each option that the row names."""
        groups = [tuple(group.removesuffix("=").split(",")) for group in self.options.split()]
        return {option: group for group in groups for option in group}

    @cached_property
    def options_with_value(self) -> frozenset[str]:
        return frozenset(each for group in self.options.split() if group[-1] == "=" for each in group[:-1].split(","))

    @cached_property
    def usual_subcommands(self) -> dict[str, str]:
        """The first spelling of each subcommand that has several."""
        return {each: group.split(",")[0] for group in self.same_subcommands.split() for each in group.split(",")}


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
_SHELL = Program(options="-c= -o= -O=", runs_line_in="-c", interprets=True, idle_with="-n")
_GREP = replace(
    _FILTERS_FILES,
    options="-e,--regexp= -f,--file= -r,-R,--recursive -i,--ignore-case -n,--line-number -m,--max-count= -A= -B="
    " -C= --include= --exclude= --exclude-dir=",
    exit_1_means="no match",
    job="search",
)
_NODE_PACKAGES = Program(
    subcommands=1,
    same_subcommands="install,i uninstall,remove,rm,un run,run-script test,t exec,x",
    optional_subcommand="run",
    options="-g,--global -D,--save-dev,--dev -f,--force -y,--yes -C,--prefix,--dir,--cwd= -F,--filter= --workspace=",
    folder_option="-C",
    fetches_with="view info show search",
    installs=True,
)
_SYSTEM_PACKAGES = Program(subcommands=1, options="-y,--yes,--assume-yes -o=", idle_with="--simulate", installs=True)
_INSTALLER = Program(subcommands=1, installs=True)
_COPY_OPTIONS = "-r,-R,--recursive -f,--force -i,--interactive -t,--target-directory="
_UV_OPTIONS = "--with= --from= -p,--python= --project= --directory= --extra= --group= --package= --env-file="
_KUBERNETES_OPTIONS = "-n,--namespace= --context= --kubeconfig= -f,--filename= -o,--output= -A,--all-namespaces"

PROGRAMS: dict[str, Program] = {
    # Wrappers, shells and runners
    "sudo": Program(options="-u,--user= -g,--group= -C= -D= -h= -p=", wraps=True, idle_with="-l"),
    "doas": Program(options="-u=", wraps=True),
    "env": Program(options="-u,--unset= -C,--chdir=", wraps=True, folder_option="-C", only_looks=True),
    **_each("timeout, gtimeout", Program(options="-k,--kill-after= -s,--signal=", wraps=True)),
    "xargs": Program(options="-I= -d= -a= -E= -n= -P= -L=", wraps=True),
    "command": Program(wraps=True, idle_with="-v -V", only_looks=True, exit_1_means="it is not installed"),
    **_each("time, nice, ionice, nohup, exec, setsid, watch, builtin, xvfb-run", Program(wraps=True)),
    "stdbuf": Program(options="-i= -o= -e=", wraps=True),
    "sh": _SHELL,
    **_each("bash, zsh, dash, ksh", replace(_SHELL, same_as="sh")),
    "su": Program(options="-c,--command=", runs_line_in="-c"),
    **_each("npx, bunx, pnpx", Program(options="-y,--yes -p,--package=", runs=True)),
    **_each("uvx, uv run, uv tool run", Program(options=_UV_OPTIONS, runs=True, folder_option="--directory")),
    **_each("npm exec, pnpm exec, pnpm dlx, yarn exec, yarn dlx, bun exec, bundle exec", Program(runs=True)),
    **_each(
        "poetry run, pdm run, hatch run, pipenv run, pipx run, asdf exec, pyenv exec, rbenv exec", Program(runs=True)
    ),
    "conda run": Program(options="-n,--name= -p,--prefix=", runs=True),
    "mise exec": Program(runs_after="--"),
    "python": Program(options="-c= -W= -X=", runs_after="-m", interprets=True, idle_with="-V"),
    "node": Program(options="-e,--eval= -p,--print= -r,--require=", interprets=True),
    "ruby": Program(options="-e= -I= -r=", interprets=True),
    # Git
    "git": Program(subcommands=1, options="-C= -c= --git-dir= --work-tree=", folder_option="-C", idle_with="-h"),
    "git push": Program(
        options="-f,--force -d,--delete -u,--set-upstream -n,--dry-run -o,--push-option= --all,--branches"
    ),
    "git commit": Program(
        options="-a,--all -n,--no-verify -s,--signoff -m,--message= -F,--file= -C= -c= --author= --date= --fixup="
    ),
    "git add": Program(options="-A,--all -f,--force -u,--update -p,--patch -n,--dry-run"),
    "git clean": Program(options="-f,--force -n,--dry-run -e,--exclude="),
    "git checkout": Program(options="-f,--force -b= -B="),
    "git switch": Program(options="-f,--force,--discard-changes -c,--create= -C,--force-create="),
    "git merge": Program(options="-m,--message= -s,--strategy= -X="),
    "git rebase": Program(options="-i,--interactive -x,--exec= --onto="),
    "git pull": Program(options="-r,--rebase -f,--force"),
    "git branch": Program(
        options="-d,--delete -f,--force -m,--move -l,--list",
        shorthands="-D:-d,-f -M:-m,-f",
        idle_with="-l",
        lists_alone=True,
    ),
    "git tag": Program(options="-d,--delete -f,--force -l,--list -m,--message=", idle_with="-l", lists_alone=True),
    "git stash": Program(
        subcommands=1,
        same_subcommands="push,save",
        optional_subcommand="push",
        options="-u,--include-untracked -m,--message=",
        idle_with="list show",
    ),
    "git remote": Program(subcommands=1, same_subcommands="remove,rm", idle_with="show get-url", lists_alone=True),
    **_each("git worktree, git submodule", Program(subcommands=1, idle_with="list status")),
    "git grep": Program(exit_1_means="no match"),
    "git diff": Program(exit_1_means="there are differences"),
    "git check-ignore": Program(only_looks=True, exit_1_means="not ignored"),
    "git config": Program(idle_with="--get --get-all --list -l get list"),
    **_each("git rm, git mv", Program(options="-f,--force -n,--dry-run", writes=Operands.ALL)),
    **_each(
        "gh, glab",
        Program(
            subcommands=2,
            options="-R,--repo= -t,--title= -b,--body= -B,--base= -d,--draft",
            fetches_with="view list diff api search",
        ),
    ),
    "gh api": Program(
        options="-X,--method= -f,--raw-field= -F,--field= --input= -H= -q,--jq=",
        only_looks=True,
        changes_with="-X -f -F --input",
    ),
    # Packages, builds and services
    "npm": replace(_NODE_PACKAGES, same_subcommands=f"{_NODE_PACKAGES.same_subcommands} install,add"),
    **_each("pnpm, yarn, bun", replace(_NODE_PACKAGES, runs_by_name=True)),
    "pip": Program(
        subcommands=1, options="-U,--upgrade -e,--editable= -r,--requirement= -i,--index-url=", installs=True
    ),
    "uv": Program(subcommands=1, options="--directory= --project=", folder_option="--directory", installs=True),
    **_each("uv pip, uv tool, poetry, pdm, hatch, pipenv, pipx, conda, bundle, brew", _INSTALLER),
    **_each("mamba, micromamba, gem, dnf, yum, apk", _INSTALLER),
    "apt": _SYSTEM_PACKAGES,
    "apt-get": replace(_SYSTEM_PACKAGES, same_as="apt"),
    **_each("asdf, pyenv, rbenv", Program(subcommands=1)),
    "mise": Program(subcommands=1, same_subcommands="run,r exec,x", optional_subcommand="run"),
    "make": Program(
        takes_tasks=True, options="-C,--directory= -f,--file= -n,--dry-run,--just-print", folder_option="-C"
    ),
    **_each("just, task, rake, gradle, gradlew", Program(takes_tasks=True)),
    **_each("mvn, mvnw", Program(takes_tasks=True, one_dash_words=True)),
    "cargo": Program(
        subcommands=1, same_subcommands="build,b check,c test,t run,r", options="-p,--package=", installs=True
    ),
    "go": Program(subcommands=1, one_dash_words=True, options="-C= -run= -o=", folder_option="-C", installs=True),
    "go get": Program(changes=True),
    "coverage": Program(runs_after="-m"),
    "prettier": Program(options="-w,--write -c,--check"),
    "gofmt": Program(one_dash_words=True, only_looks=True, changes_with="-w", writes=Operands.ALL),
    "pytest": Program(options="-k= -m= -p= -x,--exitfirst -q,--quiet -v,--verbose", idle_with="--collect-only --co"),
    "docker": Program(
        subcommands=1,
        job="containers",
        options="-H,--host= --context= -f,--force -a,--all -d,--detach -v,--volumes,--volume",
        runs_elsewhere=True,
    ),
    "docker compose": Program(subcommands=1, options="-f,--file= -p,--project-name= --profile= --env-file="),
    **_each("docker system, docker volume, docker image, docker container, docker network", Program(subcommands=1)),
    "docker-compose": Program(
        subcommands=1, options="-f,--file= -p,--project-name= -v,--volumes -d,--detach", runs_elsewhere=True
    ),
    **_each("kubectl, helm", Program(subcommands=1, options=_KUBERNETES_OPTIONS, runs_elsewhere=True)),
    **_each("podman, nerdctl", Program(subcommands=1, runs_elsewhere=True, job="containers")),
    **_each("lxc, incus, vagrant, adb", Program(subcommands=1, runs_elsewhere=True)),
    **_each("ssh, chroot, ansible", Program(runs_elsewhere=True)),
    **_each("terraform, tofu", Program(subcommands=1, one_dash_words=True, folder_option="-chdir")),
    "systemctl": Program(subcommands=1),
    "curl": Program(
        options="-k,--insecure -X,--request= -H,--header= -d,--data= -o,--output= -u,--user= -L,--location",
        fetches=True,
    ),
    **_each("wget, http, https, xh, yt-dlp, himalaya, mutt", Program(fetches=True)),
    **_each("lynx, w3m, links, elinks, Invoke-WebRequest, iwr", Program(one_dash_words=True, fetches=True)),
    "aws": Program(subcommands=2, options="--profile= --region= --output=", idle_with="--dryrun"),
    "rsync": Program(options="-n,--dry-run -e,--rsh="),
    "kill": Program(one_dash_words=True, options="-9,-KILL,-SIGKILL"),
    **_each("java, gcc, g++, clang, ffmpeg, openssl, xcodebuild", Program(one_dash_words=True)),
    # Files
    "rm": Program(options="-r,-R,--recursive -f,--force -i,--interactive", writes=Operands.ALL),
    **_each("rmdir, unlink, touch, shred", Program(writes=Operands.ALL)),
    "truncate": Program(options="-s,--size=", writes=Operands.ALL),
    "tee": Program(options="-a,--append", quotes=True, writes=Operands.ALL),
    "cp": Program(options=_COPY_OPTIONS, reads=Operands.BUT_LAST, writes=Operands.LAST),
    "mv": Program(options=_COPY_OPTIONS, writes=Operands.ALL),
    "ln": Program(options="-s,--symbolic -f,--force", writes=Operands.LAST),
    **_each("chmod, chown", Program(options="-R,--recursive")),
    "mkdir": Program(options="-p,--parents", changes=True),
    "tar": Program(options="-C,--directory= -f,--file="),
    "sed": replace(
        _FILTERS_FILES,
        options="-i,--in-place -e,--expression= -f,--file= -n,--quiet",
        changes_with="-i",
        writes=Operands.BUT_FIRST,
    ),
    "perl": Program(options="-e,-E=", changes_with="-i", reads=Operands.BUT_FIRST, writes=Operands.BUT_FIRST),
    "find": replace(
        _LOOKS,
        options="-name= -iname= -path= -type= -regex=",
        one_dash_words=True,
        changes_with="-delete -exec -execdir -ok",
        runs_after="-exec -execdir -ok",
        job="list",
    ),
    **_each("grep, egrep, fgrep, zgrep, ag, ack", _GREP),
    "rg": replace(_GREP, options="-e,--regexp= -f,--file= -g,--glob= -t,--type= -m= -A= -B= -C="),
    "awk": replace(_FILTERS_FILES, options="-F= -v= -f="),
    **_each("jq, yq", replace(_FILTERS_FILES, options="-f,--from-file=", changes_with="-i")),
    **_each("head, tail", replace(_SHOWS_FILES, options="-n,--lines= -c,--bytes=")),
    **_each("cat, less, more, bat, Get-Content", replace(_SHOWS_FILES, job="print")),
    **_each("xxd, od, hexdump", replace(_SHOWS_FILES, job="dump")),
    **_each("tac, nl, zcat, strings, base64, sort, uniq, cut", _SHOWS_FILES),
    **_each("diff, cmp, colordiff", replace(_SHOWS_FILES, exit_1_means="the files differ")),
    **_each("source, .", Program(reads=Operands.ALL, job="source")),
    **_each("ls, dir, tree, fd", replace(_LOOKS, job="list")),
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

"""What a row in the table of programs can say."""

from dataclasses import dataclass
from enum import Enum
from functools import cached_property


class Operands(Enum):
    """Which of a command's operands are meant."""

    NONE = slice(0)
    ALL = slice(None)
    FIRST = slice(1)
    LAST = slice(-1, None)
    BUT_LAST = slice(-1)
    # The first is a pattern or a script, unless an option gave that.
    BUT_FIRST = slice(1, None)
    # Those after `--`, and those that `find` lists.
    AFTER_DASHES = "--"
    LISTED = "listed"


@dataclass(frozen=True)
class Program:
    """What is known of a program, or of one of its subcommands. Lists are texts with spaces between their items.

    Options that are joined by commas, as in `-f,--force`, are spellings of one, and so are subcommands. An option
    that ends in `=` takes a value, and one that ends in `?` takes only a value that is joined to it.
    """

    # Another name for that program, as `gsed` is for `sed`, or for that subcommand of it.
    same_as: str = ""
    stands_for: str = ""
    # How many words after it name the thing that it does.
    subcommands: int = 0
    # One of two words has a colon between them, as in `push,image:push`.
    same_subcommands: str = ""
    # It is meant where none is given, as by `yarn` alone.
    default_subcommand: str = ""
    # It may be left out, as in `pnpm run lint`.
    optional_subcommand: str = ""
    # Its operands are tasks in any order, as in `make fmt lint`.
    takes_tasks: bool = False
    options: str = ""
    # Options that stand for others, as in `-D:-d,-f` and `-s=KILL:-9`.
    shorthands: str = ""
    # `-race` is one option, and not four.
    one_dash_words: bool = False
    # `tar xzf` is `tar -xzf`.
    options_need_no_dash: bool = False
    # The options that name the folder to work in, before any subcommand that has a row.
    folder_options: str = ""
    # The options and subcommands with which it does nothing, beyond --help, --version and --dry-run.
    idle_with: str = ""
    # With no more operands than this it only lists, as `git tag` does with none.
    lists_with: int | None = None
    # It only prepares or reports, and so says nothing of what a line is for.
    sets_up: bool = False
    # It changes nothing, unless it has one of the options in `changes_with`.
    only_looks: bool = False
    changes_with: str = ""
    # The files that it reads and writes: among its operands, and as the values of options.
    reads: Operands = Operands.NONE
    reads_in: str = ""
    writes: Operands = Operands.NONE
    writes_in: str = ""
    writes_nothing_with: str = ""
    # Those of the written ones that it deletes or moves away even if they are folders, and any option needed for that.
    removes: Operands = Operands.NONE
    removes_with: str = ""
    # Its last operand may be a folder, into which the others go.
    copies: bool = False
    # Its output is its operands, or the text that it is fed.
    prints_operands: bool = False
    passes_on: bool = False
    # It applies the patch that it is fed, or a script such as s/old/new/.
    applies_patches: bool = False
    substitutes: bool = False
    # Its arguments and its input are statements, such as SQL, whose own words count.
    takes_statements: bool = False
    # It runs the command in its operands: a wrapper as that was typed, and a runner from a project's own packages.
    wraps: bool = False
    runs: bool = False
    # So many operands come before that command, as the file of `flock` does.
    own_operands: int = 0
    # Its subcommand may be the program of a package, as in `yarn jest`.
    runs_by_name: bool = False
    # The options after which a command stands, and those whose value is a whole shell line.
    runs_after: str = ""
    runs_line_in: str = ""
    # Its first operand may be a script. A shell also runs a line: after `-c`, or the one that it is fed.
    interprets: bool = False
    is_a_shell: bool = False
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
    runs_tests: bool = False

    @cached_property
    def may_write(self) -> bool:
        return self.writes is not Operands.NONE or bool(self.writes_in) or self.applies_patches

    @cached_property
    def spellings(self) -> dict[str, tuple[str, ...]]:
        """All the spellings of each option that the row names."""
        groups = [tuple(group.rstrip("=?").split(",")) for group in self.options.split()]
        return {option: group for group in groups for option in group}

    @cached_property
    def options_with_value(self) -> frozenset[str]:
        return self._options_ending_in("=")

    @cached_property
    def options_with_joined_value(self) -> frozenset[str]:
        return self._options_ending_in("?")

    @cached_property
    def meanings(self) -> dict[str, list[str]]:
        """The options that each shorthand stands for."""
        return {short: meant.split(",") for short, meant in (each.split(":") for each in self.shorthands.split())}

    @cached_property
    def usual_subcommands(self) -> dict[str, str]:
        """The first spelling of each subcommand that has several."""
        return {each: group.split(",")[0] for group in self.same_subcommands.split() for each in group.split(",")}

    def _options_ending_in(self, mark: str) -> frozenset[str]:
        return frozenset(each for group in self.options.split() if group[-1] == mark for each in group[:-1].split(","))

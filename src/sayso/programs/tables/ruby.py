"""Ruby's programs."""

from sayso.programs.records import (
    ADDS,
    ALL,
    INSTALLS,
    INTERPRETS,
    PUBLISHES,
    READS,
    RUNS,
    WRAPS,
    CommandPattern,
    Program,
)
lazy from sayso.programs.handlers import editors
lazy from sayso.programs.parsers import Minitest, RSpec
lazy from sayso.programs.tools import LINT, TEST, TYPES, Tool

_RSPEC_FILTER_FLAGS = "-e --example -E -t --tag -P --pattern --exclude-pattern --only-failures -n --next-failure"


def _build_rubocop_tool(command: str, *, is_silent: bool = False) -> Tool:
    return Tool(
        command,
        LINT,
        is_silent=is_silent,
        success_pattern=r"inspected, (?:no offenses detected|(\d+) offenses? detected, \1 offenses? corrected)",
        failure_pattern=r"inspected, (\d+) offenses? detected(?!, \1 offenses? corrected)",
        rewrite_pattern=r"\d offenses? corrected",
    )


PROGRAMS: tuple[Program, ...] = (
    Program(
        "bundle bundler",
        CommandPattern("exec", WRAPS, "bundle exec rspec -fd => rspec -fd", command_index=0),
        CommandPattern("list|show|info|outdated|check|version|platform|env|help", READS, "bundle list"),
        CommandPattern("add|remove", ADDS, "bundle add a"),
        CommandPattern("init", ADDS, "bundle init -> Gemfile", default_paths="Gemfile"),
        CommandPattern("", INSTALLS, "bundle install"),
        aliases={"e": "exec", "bundler": "bundle"},
        manager="bundler",
        version_flags="-v",
        has_local_launcher=True,
    ),
    Program(
        "gem",
        CommandPattern("list|info|search|which|env|environment|contents|dependency|outdated|help", READS, "gem list"),
        CommandPattern("push|yank", PUBLISHES, "gem push a.gem"),
        CommandPattern("install|uninstall|update", INSTALLS, "gem install a"),
        version_flags="-v",
    ),
    Program(
        "ruby",
        CommandPattern("", READS, "ruby -c a.rb", when="-c", posix=True),
        CommandPattern("", INTERPRETS, "ruby -pi -e 1 a -> a", posix=True, handler=lambda: editors.handle_perl),
        value_flags="-e -I -r",
        attached_flags="-i -W",
        version_flags="-v",
    ),
    Program(
        "rspec",
        CommandPattern("", RUNS, "rspec --out a.xml -> a.xml"),
        output_flags="-o --out",
        value_flags="-f --format -e -t -r --require -I --seed --order",
        summary_parser=lambda: RSpec,
        tools=lambda: [
            Tool("rspec", TEST,
                 filter_flags=_RSPEC_FILTER_FLAGS, no_check_flags="--dry-run --init", whole_operands="spec")
        ],
        has_local_launcher=True,
    ),
    Program(
        "rubocop standardrb",
        CommandPattern("", RUNS, "rubocop -A a -> a",
                       when="-a -A -x --autocorrect --autocorrect-all --fix", writes=ALL, default_paths="."),
        value_flags="-c --config --only --except -f --format",
        tools=lambda: [_build_rubocop_tool("rubocop"), _build_rubocop_tool("standardrb", is_silent=True)],
        output_flags="-o --out",
        has_local_launcher=True,
    ),
    Program(
        "rake rails",
        CommandPattern("release", PUBLISHES, "rake release"),
        value_flags="--seed",
        has_local_launcher=True,
        runs_tasks=True,
        summary_parser=lambda: Minitest,
        tools=lambda: [
            Tool("rails test", TEST, "minitest", filter_flags="-n --name -e --exclude", whole_operands="test")
        ],
    ),
    Program("spring", CommandPattern("", RUNS, "spring rspec => rspec", command_index=0), any_stack=True),
    Program(
        "srb steep",
        tools=lambda: [
            Tool("srb tc", TYPES, "sorbet", success_pattern=r"^No errors!", failure_pattern=r"^Errors: \d"),
            Tool("steep check", TYPES,
                 success_pattern=r"^No type error detected", failure_pattern=r"^Detected \d+ problem"),
        ],
    ),
)  # fmt: skip

"""The package managers of JavaScript."""

from sayso.programs.records import (
    ADDS,
    ALL,
    FETCHES,
    INSTALLS,
    INTERPRETS,
    PUBLISHES,
    READS,
    RUNS,
    WRAPS,
    WRITES,
    CommandPattern,
    Program,
)
lazy from sayso.programs.handlers import packages, shells
lazy from sayso.programs.parsers import Bun
lazy from sayso.programs.records import Effect, Lazy
lazy from sayso.programs.summary_parser import SummaryParser
lazy from sayso.programs.tables.node import build_test_tool
lazy from sayso.programs.tools import BUILD, LINT, TYPES, Tool

_READ_SUBCOMMANDS = (
    "ls|list|ll|view|info|show|outdated|why|explain|search|root|bin|prefix|whoami|help|licenses|query|ping|fund"
)
_RUN_SUBCOMMANDS = "publish|create|link|unlink|pack|config|set|cache|login|logout|version|pkg|patch|import|plugin|pm"
_ALIASES = {
    "pn": "pnpm",
    "yarnpkg": "yarn",
    **dict.fromkeys(("i", "in", "isntall"), "install"),
    **dict.fromkeys(("rm", "r", "un", "uninstall"), "remove"),
    **dict.fromkeys(("up", "upgrade"), "update"),
    **dict.fromkeys(("t", "tst"), "test"),
    "run-script": "run",
    "clean-install": "ci",
}
# Yarn and Bun would take these words for script names.
_NPM_ALIASES = {
    **_ALIASES,
    **dict.fromkeys(("ic", "install-clean"), "ci"),
    **dict.fromkeys(("s", "se", "find"), "search"),
    "it": "install-test",
    "rb": "rebuild",
    "la": "ll",
    "v": "view",
    "c": "config",
    "dist-tags": "dist-tag",
}


def _build_package_runner(
    subcommand: str, effect: Effect, example: str, operation: str = "", other_managers: str = ""
) -> CommandPattern:
    return CommandPattern(subcommand, effect, example, value_flags="-p --package --registry", posix=True,
                          handler=lambda: packages.handle_tool, operation=operation,
                          other_managers=other_managers)  # fmt: skip


def _build_script_pattern(subcommand: str, example: str) -> CommandPattern:
    return CommandPattern(
        subcommand, WRAPS, example, posix=True, runs_tasks=True, handler=lambda: packages.handle_script, operation="run"
    )


def _build_registry_patterns(name: str) -> tuple[CommandPattern, ...]:
    """The subcommands that npm and pnpm share, and that Yarn and Bun lack."""
    return (
        CommandPattern("stage publish|approve|reject", PUBLISHES, f"{name} stage publish", unless="--dry-run"),
        CommandPattern("undeprecate", PUBLISHES, f"{name} undeprecate a", unless="--dry-run"),
        CommandPattern("stage|dist-tag list|ls|view", READS, f"{name} stage list"),
        CommandPattern("get", READS, f"{name} get registry"),
        CommandPattern("install-test|install-ci-test $", INSTALLS, f"{name} it"),
        CommandPattern("install-test", ADDS, f"{name} it a"),
        CommandPattern("stage|access|owner|team|token|profile|doctor|sbom|bugs|repo|edit|completion", RUNS,
                       f"{name} doctor"),
    )  # fmt: skip


def _build_package_manager(
    names: str,
    *own_patterns: CommandPattern,
    directory_flags: str,
    aliases: dict[str, str] = _ALIASES,
    value_flags: str = "",
    package_flags: str = "",
    tools: Lazy[list[Tool]] | None = None,
    summary_parser: Lazy[type[SummaryParser]] | None = None,
) -> Program:
    name = names.split()[0]
    script_patterns = (
        _build_script_pattern("run", f"{name} run a -w => {name} run a -w"),
        _build_script_pattern("", f"{name} dev => {name} run dev"),
    )
    return Program(
        names,
        *own_patterns,
        CommandPattern(_READ_SUBCOMMANDS, READS, f"{name} why a"),
        CommandPattern("config|pkg|pm get|list|ls", READS, f"{name} config get a"),
        CommandPattern("audit $", READS, f"{name} audit", unless="--fix"),
        CommandPattern("publish|unpublish|deprecate|dist-tag", PUBLISHES, f"{name} publish", unless="--dry-run"),
        CommandPattern("install|add|remove|update", INSTALLS, f"{name} add -g a",
                       when="-g --global", other_managers="*"),
        CommandPattern("install|ci|update|dedupe|prune|rebuild|audit|fetch $", INSTALLS, f"{name} i"),
        CommandPattern("install|add", ADDS, f"{name} add -D a"),
        CommandPattern("remove", ADDS, f"{name} rm a", operation="remove"),
        CommandPattern("update|audit|rebuild", ADDS, f"{name} update a"),
        CommandPattern("init", ADDS, f"{name} init -y -> package.json", default_paths="package.json", operation="init"),
        CommandPattern(_RUN_SUBCOMMANDS, RUNS, f"{name} pack"),
        *(() if name == "npm" else script_patterns),
        aliases=aliases,
        manager=name,
        version_flags="-v",
        value_flags=value_flags,
        attached_flags="-ws",  # npm's `--workspaces`, not `-w s`
        directory_flags=directory_flags,
        package_flags=package_flags,
        runs_tasks=True,
        tools=tools,
        summary_parser=summary_parser,
    )  # fmt: skip


PROGRAMS: tuple[Program, ...] = (
    _build_package_manager(
        "npm",
        _build_package_runner("exec|x", WRAPS, "npm exec -- a => a", operation="execute", other_managers="*"),
        # npm keeps the flags before `--` for itself, in any position.
        CommandPattern("run", WRAPS, "npm run a --silent -- -w => npm run a -w",
                       handler=lambda: packages.handle_script, operation="run"),
        CommandPattern("test|start|stop|restart", WRAPS, "npm t => npm run test",
                       handler=lambda: packages.handle_script, operation="run"),
        *_build_registry_patterns("npm"),
        aliases=_NPM_ALIASES | {"cit": "install-ci-test"},
        package_flags="-w --workspace",
        value_flags="--registry --tag --loglevel --omit --otp --access",
        directory_flags="--prefix -C",
    ),
    _build_package_manager(
        "pnpm pn",
        CommandPattern("exec", WRAPS, "pnpm exec -c 'ls -l' => ls -l",
                       when="-c --shell-mode", posix=True, handler=lambda: shells.follow_joined_operands),
        CommandPattern("exec", WRAPS, "pnpm exec tsc -b => tsc -b", command_index=0, operation="execute"),
        _build_package_runner("dlx", FETCHES, "pnpm dlx a@1 => a"),
        CommandPattern("store path|status", READS, "pnpm store path"),
        CommandPattern("store|deploy|approve-builds|patch-commit|env|setup|self-update", RUNS, "pnpm store prune"),
        CommandPattern("recursive|pm|with", WRAPS, "pnpm with 12 add a => pnpm add a",
                       posix=True, handler=lambda: packages.handle_pnpm_prefix),
        CommandPattern("peers|ignored-builds|find-hash|cat-file|cat-index|stars", READS, "pnpm peers check"),
        CommandPattern("clean|purge|tasks", RUNS, "pnpm clean => pnpm run clean",
                       handler=lambda: packages.handle_overridable),
        CommandPattern("set-script|patch-remove|catalog|change|lane|pipeline|pack-app", RUNS, "pnpm change"),
        CommandPattern("runtime|shim|permissions|approve|star|unstar", RUNS, "pnpm permissions list"),
        *_build_registry_patterns("pnpm"),
        aliases=_NPM_ALIASES
        | {"uni": "remove", "m": "recursive", "multi": "recursive", "ss": "set-script", "rt": "runtime", "ln": "link"},
        package_flags="--filter -F",
        value_flags="--filter-prod --reporter --registry --loglevel --env-file --store-dir --tag --otp --access "
        "--workspace-concurrency",
        directory_flags="-C --dir --prefix",
    ),
    _build_package_manager(
        "yarn yarnpkg",
        CommandPattern("$", INSTALLS, "yarn --frozen-lockfile"),
        CommandPattern("exec", WRAPS, "yarn exec tsc => tsc", command_index=0, operation="execute"),
        _build_package_runner("dlx", FETCHES, "yarn dlx a => a"),
        CommandPattern("workspace", WRAPS, "yarn workspace a add b => yarn add b",
                       posix=True, handler=lambda: packages.handle_yarn_workspace),
        CommandPattern("npm publish", PUBLISHES, "yarn npm publish"),
        CommandPattern("npm stage|tag approve|reject|add|remove", PUBLISHES, "yarn npm stage approve a"),
        CommandPattern("npm stage|tag list", READS, "yarn npm stage list"),
        CommandPattern("workspaces|npm list|info|audit", READS, "yarn workspaces list"),
        CommandPattern("workspaces|global|constraints|unplug|patch-commit", RUNS, "yarn workspaces foreach -A run a"),
        directory_flags="--cwd",
    ),
    _build_package_manager(
        "bun",
        CommandPattern("test|build", RUNS, "bun build a.ts --outdir b -> b", output_flags="--outdir --outfile"),
        CommandPattern("fmt", WRITES, "bun fmt --no-script a -> a",
                       unless="-c --check --stdin-filepath", value_flags="--print-width", writes=ALL,
                       default_paths=".", handler=lambda: packages.handle_overridable),
        CommandPattern("lint", RUNS, "bun lint --no-script --fix a -> a",
                       when="--fix", value_flags="--rule --max-warnings", writes=ALL, default_paths=".",
                       handler=lambda: packages.handle_overridable),
        CommandPattern("check|lint|fmt|compile", RUNS, "bun check => bun run check",
                       value_flags="-p", output_flags="--outfile", handler=lambda: packages.handle_overridable),
        CommandPattern("exec", WRAPS, "bun exec 'ls -l' => ls -l",
                       posix=True, handler=lambda: shells.follow_joined_operands),
        _build_package_runner("x", WRAPS, "bun x a => a", operation="execute"),
        CommandPattern("", INTERPRETS, "bun -e 1", when="-e --eval -p --print", posix=True),
        aliases=_ALIASES | {"a": "add", "c": "create"},
        value_flags="--timeout --reporter --preload --project",
        package_flags="--filter -F",
        summary_parser=lambda: Bun,
        tools=lambda: [
            build_test_tool("bun test"),
            # Without `--no-script` these are tasks, because a package script of the same name replaces them.
            Tool("bun check --no-script", TYPES,
                 success_pattern=r"No type errors in [1-9]", failure_pattern=r"error TS\d+"),
            Tool("bun lint --no-script", LINT,
                 success_pattern=r"No problems in [1-9]", failure_pattern=r"\([1-9]\d* error"),
            Tool("bun build", BUILD, success_pattern=r"^Bundled \d|\bbundle +\d+ modules", failure_pattern=r"^error: "),
        ],
        directory_flags="--cwd",
    ),
    Program("npx bunx", _build_package_runner("", WRAPS, "npx -y a@1 -w => a -w"),
            command_flags="-c --call", version_flags="-v"),
    Program("pnpx pnx", _build_package_runner("", FETCHES, "pnpx a => a"), aliases={"pnx": "pnpx"}),
    Program(
        "corepack",
        CommandPattern("enable|disable|prepare|install|use|up", RUNS, "corepack enable"),
        CommandPattern("", WRAPS, "corepack yarn -v => yarn -v", command_index=0),
    ),
)  # fmt: skip

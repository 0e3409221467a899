"""The runtimes, test runners, linters and bundlers of JavaScript and TypeScript."""

from sayso.programs.records import (
    ALL,
    INSTALLS,
    INTERPRETS,
    PUBLISHES,
    READS,
    REMOVE,
    RUNS,
    WRAPS,
    WRITES,
    CommandPattern,
    Program,
)
lazy from sayso.programs.handlers import git, packages, paths, shells
lazy from sayso.programs.parsers import Jest, Mocha, NodeTest, Playwright, Vitest
lazy from sayso.programs.tools import BUILD, LINT, TEST, TYPES, Tool

# The test runners disagree on which of these take a value.
_RUNNER_FLAGS = (
    "-c --config --reporter --reporters -R --maxWorkers -w --timeout --testTimeout --require -r --import --loader "
    "--env --environment --pool --workers --retries"
)
_FILTER_FLAGS = (
    "-t --testNamePattern --testPathPattern --testPathPatterns --testPathIgnorePatterns -o --dir --onlyChanged "
    "--changed --changedSince --findRelatedTests --selectProjects --project --shard --exclude -g --grep --fgrep "
    "--test-name-pattern --test-skip-pattern --test-only --spec"
)


def build_test_tool(command: str, aliases: str = "") -> Tool:
    return Tool(command, TEST, aliases, filter_flags=_FILTER_FLAGS,
                no_check_flags="--listTests --showConfig --list --dry-run --clearCache",
                whole_operands="run test tests src __tests__")  # fmt: skip


def _build_bundler_tool(command: str, implied_kinds: tuple[str, ...] = ()) -> Tool:
    return Tool(
        command,
        BUILD,
        implied_kinds=implied_kinds,
        success_pattern=r"built in \d|[Cc]ompiled successfully|Build success",
        failure_pattern=r"error TS\d+|[Bb]uild failed|error during build|Failed to compile|compiled with \d+ error",
    )


def _build_biome_tool(command: str) -> Tool:
    return Tool(command, LINT, "biome", success_pattern=r"^Checked \d+",
                failure_pattern=r"^Found \d+ error", rewrite_pattern=r"Fixed \d+ f")  # fmt: skip


PROGRAMS: tuple[Program, ...] = (
    Program(
        "cross-env",
        CommandPattern("", WRAPS, "cross-env A=1 ls -l => ls -l",
                       command_index=0, handler=lambda: shells.handle_assignments),
    ),
    Program("npm-run-all run-s run-p",
            CommandPattern("", WRAPS, "run-s a => run-s a", handler=lambda: packages.handle_run_all)),
    Program(
        "concurrently",
        CommandPattern("", WRAPS, "concurrently -n a 'ls -l' => ls -l",
                       hides_status=True, handler=lambda: shells.follow_each_operand),
        value_flags="-n --names -c --prefix-colors -p --prefix -s --success",
    ),
    Program(
        "node nodejs tsx ts-node",
        CommandPattern("", READS, "node --check a.js", when="-c --check", posix=True),
        CommandPattern("", WRAPS, "node --run a => node run a", when="--run", value_flags="--run", posix=True,
                       runs_tasks=True, handler=lambda: packages.handle_node_run),
        CommandPattern("", INTERPRETS, "node node_modules/a/bin/a.js -w => a -w",
                       posix=True, handler=lambda: paths.handle_installed_script),
        value_flags="-e --eval -p --print -r --require --import --loader --test-reporter",
        aliases={"nodejs": "node"},
        summary_parser=lambda: NodeTest,
        tools=lambda: [build_test_tool("node --test"), build_test_tool("tsx --test")],
        version_flags="-v",
    ),
    Program(
        "deno",
        CommandPattern("fmt", WRITES, "deno fmt a -> a", unless="--check", writes=ALL, default_paths="."),
        CommandPattern("add|remove|install", INSTALLS, "deno add a"),
        CommandPattern("publish", PUBLISHES, "deno publish", unless="--dry-run"),
        CommandPattern("task", RUNS, "deno task a", posix=True, runs_tasks=True),
        value_flags="-c --config --reporter",
        manager="deno",
        tools=lambda: [build_test_tool("deno test")],
    ),
    Program(
        "prettier",
        CommandPattern("", WRITES, "prettier --write a -> a", when="-w --write", writes=ALL),
        CommandPattern("", READS, "prettier --check ."),
        value_flags="--config --ignore-path --log-level --parser --plugin --print-width --tab-width --trailing-comma "
        "--end-of-line --arrow-parens --prose-wrap --quote-props --cache-location --cache-strategy --stdin-filepath",
        tools=lambda: [
            Tool("prettier", "", check_flags="--check -c", success_pattern=r"^All matched files use",
                 failure_pattern=r"Code style issues", rewrite_pattern=r"^\S+\.[cm]?[jt]sx? \d+ms$")
        ],
        expands_globs=True,
    ),
    Program(
        "eslint stylelint oxlint",
        CommandPattern("", RUNS, "eslint --fix --ext .ts a -> a", when="--fix", writes=ALL, default_paths="."),
        value_flags="-c --config --ext --rule -f --format --max-warnings --ignore-pattern --ignore-path --env "
        "--cache-location --fix-type --parser --parser-options --plugin --global --cache-strategy --custom-syntax",
        expands_globs=True,
        output_flags="-o --output-file",
        tools=lambda: [
            Tool("eslint", LINT, is_silent=True, success_pattern=r"\(0 errors", failure_pattern=r"\([1-9]\d* error"),
            Tool("oxlint", LINT, success_pattern=r" and 0 errors", failure_pattern=r" and [1-9]\d* error"),
        ],
    ),
    Program(
        "biome",
        CommandPattern("check|format|lint", WRITES, "biome check --write a -> a",
                       when="--write --fix --apply", writes=ALL, default_paths="."),
        CommandPattern("check|format|lint|ci", READS, "biome check ."),
        value_flags="--config-path --reporter --max-diagnostics --diagnostic-level --only --skip",
        tools=lambda: [
            *map(_build_biome_tool, ("biome check", "biome lint", "biome ci")),
            Tool("biome format", "", rewrite_pattern=r"Fixed \d+ f"),
        ],
    ),
    Program("ultracite", tools=lambda: [_build_biome_tool("ultracite check")]),
    Program(
        "tsc vue-tsc tsgo",
        CommandPattern("", RUNS, "tsc --init -> tsconfig.json", when="--init", default_paths="tsconfig.json"),
        CommandPattern("", RUNS, "tsc --outDir a -> a"),
        output_flags="--outDir --outdir --outFile --outfile --declarationDir",
        value_flags="-p --project",
        optional_value_flags="--pretty",
        long_only=True,
        tools=lambda: [
            Tool(name, TYPES, no_check_flags="--init --showConfig -v", implied_kinds=(BUILD,),
                 no_output_flags="--noEmit", is_silent=True, failure_pattern=r"error TS\d+")
            for name in ("tsc", "vue-tsc", "tsgo")
        ],
        version_flags="-v",
    ),
    Program("vite esbuild tsup", CommandPattern("", RUNS, "vite build --outDir a -> a"),
            output_flags="--outDir --outdir --outfile --out-dir",
            tools=lambda: [_build_bundler_tool(command) for command in ("vite build", "esbuild", "tsup")]),
    Program("jest", CommandPattern("", RUNS, "jest --outputFile=a.json -> a.json"),
            optional_value_flags=_RUNNER_FLAGS, output_flags="--outputFile --coverageDirectory",
            summary_parser=lambda: Jest, tools=lambda: [build_test_tool("jest")]),
    Program("vitest", CommandPattern("", RUNS, "vitest --outputFile=a.json -> a.json"),
            optional_value_flags=_RUNNER_FLAGS, output_flags="--outputFile", summary_parser=lambda: Vitest,
            tools=lambda: [build_test_tool("vitest"), Tool("vitest list", "")]),
    Program("mocha",
            optional_value_flags=_RUNNER_FLAGS, summary_parser=lambda: Mocha, tools=lambda: [build_test_tool("mocha")]),
    Program("playwright", optional_value_flags=_RUNNER_FLAGS, any_stack=True, summary_parser=lambda: Playwright,
            tools=lambda: [build_test_tool("playwright test", "playwright e2e end-to-end")]),
    Program(
        "ava react-scripts ng cypress",
        optional_value_flags=_RUNNER_FLAGS,
        tools=lambda: [
            *map(build_test_tool, ("ava", "react-scripts test", "ng test")),
            build_test_tool("cypress run", "cypress e2e end-to-end"),
            _build_bundler_tool("ng build"),
        ],
    ),
    Program(
        "next astro nuxt webpack rollup svelte-check",
        tools=lambda: [
            Tool("next lint", LINT,
                 success_pattern=r"No ESLint warnings or errors", failure_pattern=r"^\d+:\d+ +Error: "),
            _build_bundler_tool("next build", implied_kinds=(TYPES,)),
            *map(_build_bundler_tool, ("astro build", "nuxt build", "webpack", "rollup")),
            Tool("svelte-check", TYPES, success_pattern=r"found 0 errors", failure_pattern=r"found [1-9]\d* error"),
        ],
    ),
    Program("rimraf", CommandPattern("", WRITES, "rimraf a -> a", writes=ALL, write_kind=REMOVE), expands_globs=True),
    Program("husky", CommandPattern("", RUNS, "husky -> .git/hooks", handler=lambda: git.handle_hook_installer)),
    Program("lerna", CommandPattern("publish", PUBLISHES, "lerna publish", unless="--dry-run"), runs_tasks=True),
    Program("changeset vsce jsr", CommandPattern("publish", PUBLISHES, "changeset publish", unless="--dry-run")),
    Program("semantic-release release-it np", CommandPattern("", PUBLISHES, "semantic-release", unless="--dry-run -d")),
    Program("turbo nx", package_flags="--filter -F", runs_tasks=True),
    Program(
        "c8 nyc",
        CommandPattern("report|check-coverage|instrument|merge", RUNS, "c8 report"),
        CommandPattern("", RUNS, "c8 -r lcov mocha => mocha", command_index=0),
        value_flags="-r --reporter -n --include -x --exclude -o --reports-dir --report-dir --temp-directory --src "
        "--lines --branches --functions --statements --config --nycrc-path --require",
    ),
    Program("bower nodemon pm2 babel parcel gulp grunt nest expo storybook karma"),
)  # fmt: skip

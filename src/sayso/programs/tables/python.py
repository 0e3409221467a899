"""Python's interpreter, test runners, linters and type checkers. `python -m NAME` is the program NAME."""

from sayso.programs.records import (
    ALL,
    INTERPRETS,
    MAKE_DIRECTORY,
    PUBLISHES,
    READS,
    RUNS,
    SECOND,
    WRAPS,
    WRITES,
    CommandPattern,
    Program,
)
lazy from sayso.programs.handlers import git
lazy from sayso.programs.invocation import Invocation
lazy from sayso.programs.parsers import Pytest, Unittest
lazy from sayso.programs.tools import BUILD, LINT, TEST, TYPES, Tool
lazy from sayso.programs.unwrap import Unwrapper

_FORMATTER_FLAGS = (
    "--config --line-length -l --target-version -t --exclude --extend-exclude --select --ignore --profile "
    "--extend-select --extend-ignore --per-file-ignores --fixable --unfixable --output-format --cache-dir --range "
    "--stdin-filename --include --skip --skip-glob --settings-path --workers"
)
_COVERAGE_FLAGS = "--source --rcfile --omit --include --data-file --context --concurrency"
_DIAGNOSTIC = r"^\S+:\d+:\d+:? "


def _handle_module(invocation: Invocation, unwrapper: Unwrapper) -> None:
    """Follow `-m NAME`, after which all flags are the module's. Defined here to save the hook an import."""
    for index, argument in enumerate(invocation.argv[1:], 1):
        flags, has_module_flag, name = argument.partition("m")
        if has_module_flag and flags.startswith("-") and not flags.startswith(("--", "-W", "-X", "-c")):
            arguments = invocation.argv[index + 1 :]
            unwrapper.follow_argv(invocation, [name, *arguments] if name else arguments)
            return


def build_packaging_tool(command: str) -> Tool:
    return Tool(command, BUILD, success_pattern=r"^Successfully built| - Built ")


def build_ruff_format_tool(command: str) -> Tool:
    return Tool(command, "",
                check_flags="--check --diff", success_pattern=r"^\d+ files? already formatted",
                failure_pattern=r"would be reformatted", rewrite_pattern=r"^\d+ files? reformatted")  # fmt: skip


def build_ty_tool(command: str) -> Tool:
    return Tool(command, TYPES, success_pattern=r"^All checks passed", failure_pattern=r"^error\[")


PROGRAMS: tuple[Program, ...] = (
    Program(
        "python python# pypy# py",
        CommandPattern("", WRAPS, "python3.12 -W error -m pytest -q => pytest -q",
                       when="-m", posix=True, handler=lambda: _handle_module),
        CommandPattern("", INTERPRETS, "python -c pass", posix=True),
        value_flags="-c -W -X",
        attached_flags="-m",
        version_flags="-V -VV",
    ),
    Program(
        "pytest py.test",
        CommandPattern("", RUNS, "pytest -k a --junitxml=r.xml -> r.xml"),
        value_flags="-k -m -p -c -o -W -n -r --tb --maxfail --rootdir --cov-config --cov-fail-under --durations --ds "
        "--timeout --color --dist --log-level --log-cli-level --import-mode --capture --numprocesses --reruns",
        optional_value_flags="--cov",
        output_flags="--junitxml --junit-xml --html --basetemp --log-file --report-log",
        report_flags="--cov-report",
        aliases={"py.test": "pytest"},
        summary_parser=lambda: Pytest,
        tools=lambda: [
            Tool("pytest", TEST, "py.test",
                 filter_flags="-k -m --deselect --ignore --ignore-glob --lf --last-failed --sw --stepwise --testmon",
                 no_check_flags="--collect-only --co --collectonly --fixtures --markers --setup-plan --setup-only",
                 whole_operands="tests test")
        ],
    ),
    Program(
        "unittest",
        value_flags="-t",
        summary_parser=lambda: Unittest,
        tools=lambda: [Tool("unittest", TEST, filter_flags="-k -p --pattern", whole_operands="discover tests test")],
    ),
    Program(
        "manage.py django django-admin",
        value_flags="--settings -v",
        optional_value_flags="--parallel",
        tools=lambda: [
            Tool(f"{name} test", TEST, filter_flags="-k --tag --exclude-tag")
            for name in ("manage.py", "django", "django-admin")
        ],
    ),
    Program(
        "ruff",
        CommandPattern("format", READS, "ruff format --check .", when="--check --diff"),
        CommandPattern("format", WRITES, "ruff format a -> a", writes=ALL, default_paths="."),
        CommandPattern("check", WRITES, "ruff check --fix -> .",
                       when="--fix --fix-only --add-noqa", unless="--diff", writes=ALL, default_paths="."),
        CommandPattern("check|rule|config|linter|version", READS, "ruff check -o a.json -> a.json"),
        value_flags=_FORMATTER_FLAGS,
        output_flags="-o --output-file",
        tools=lambda: [
            Tool("ruff check", LINT, "ruff", no_check_flags="--exit-zero --show-files --show-settings",
                 success_pattern=r"^All checks passed|^Found \d+ errors? \(\d+ fixed, 0 remaining",
                 failure_pattern=r"^Found \d+ errors?(?:\.| \(\d+ fixed, [1-9])",
                 rewrite_pattern=r"\([1-9]\d* fixed|^Fixed [1-9]"),
            build_ruff_format_tool("ruff format"),
        ],
    ),
    Program(
        "black isort pyupgrade",
        CommandPattern("", READS, "black --check .", when="--check --check-only --diff -c"),
        CommandPattern("", WRITES, "black -l 99 a -> a", writes=ALL),
        value_flags=_FORMATTER_FLAGS,
        tools=lambda: [
            Tool("black", "", check_flags="--check", success_pattern=r"^\d+ files? would be left unchanged",
                 failure_pattern=r"would be reformatted", rewrite_pattern=r"^\d+ files? reformatted|^reformatted "),
            Tool("isort", "", check_flags="--check --check-only -c", is_silent=True, failure_pattern=r"^ERROR",
                 rewrite_pattern="^Fixing "),
        ],
    ),
    Program(
        "autopep8 yapf autoflake",
        CommandPattern("", WRITES, "yapf -i a.py -> a.py", when="-i --in-place", writes=ALL),
        CommandPattern("", READS, "yapf -d a.py"),
    ),
    Program(
        "coverage",
        CommandPattern("run", WRAPS, "coverage run --branch -m pytest -q => pytest -q",
                       when="-m", command_index=0, value_flags=_COVERAGE_FLAGS),
        CommandPattern("run", RUNS, "coverage run a.py => a.py", command_index=0, value_flags=_COVERAGE_FLAGS),
        CommandPattern("report", READS, "coverage report -m"),
        CommandPattern("html|xml|json|lcov", RUNS, "coverage xml -o a.xml -> a.xml", output_flags="-o -d --directory"),
    ),
    Program("site sysconfig platform py_compile ast tokenize", CommandPattern("", READS, "python -m py_compile a.py"),
            tools=lambda: [Tool("py_compile", BUILD, is_silent=True, failure_pattern=r"Error: ")]),
    Program("json.tool", CommandPattern("", READS, "json.tool a b -> b", writes=SECOND), value_flags="--indent"),
    Program("venv virtualenv", CommandPattern("", INTERPRETS, "venv a -> a", writes=ALL, write_kind=MAKE_DIRECTORY),
            value_flags="-p --python --prompt"),
    Program("mkdocs", CommandPattern("gh-deploy", PUBLISHES, "mkdocs gh-deploy"),
            tools=lambda: [Tool("mkdocs build", BUILD, success_pattern=r"Documentation built in")]),
    Program(
        "pre-commit prek lefthook",
        CommandPattern("install|uninstall", RUNS, "pre-commit uninstall -> .git/hooks",
                       handler=lambda: git.handle_hook_installer),
        CommandPattern("validate-config|sample-config|version|dump", READS, "pre-commit validate-config"),
        any_stack=True,
        tools=lambda: [
            Tool(f"{name} run", LINT, name,
                 runs_other_linters=True, implied_kinds=(TYPES,), success_pattern=r"\.{3}Passed$",
                 failure_pattern=r"\.{3}Failed$", rewrite_pattern=r"files were modified by this hook")
            for name in ("pre-commit", "prek")
        ],
    ),
    Program(
        "flake8 pyflakes pylint",
        value_flags="--config --max-line-length --rcfile",
        tools=lambda: [
            Tool("flake8", LINT, no_check_flags="--exit-zero", is_silent=True, failure_pattern=_DIAGNOSTIC),
            Tool("pyflakes", LINT, is_silent=True, failure_pattern=_DIAGNOSTIC),
            Tool("pylint", LINT,
                 no_check_flags="--exit-zero", success_pattern=r"rated at 10\.00/10", failure_pattern=_DIAGNOSTIC),
        ],
    ),
    Program(
        "mypy",
        value_flags="--config-file",
        tools=lambda: [
            Tool("mypy", TYPES, success_pattern=r"^Success: no issues", failure_pattern=r"^Found \d+ error|: error: ")
        ],
    ),
    Program(
        "pyright basedpyright",
        value_flags="-p --project",
        tools=lambda: [
            Tool(name, TYPES, success_pattern=r"^0 errors, ", failure_pattern=r"^[1-9]\d* errors?, ")
            for name in ("pyright", "basedpyright")
        ],
    ),
    Program("ty", tools=lambda: [build_ty_tool("ty check")]),
    Program("compileall", tools=lambda: [Tool("compileall", BUILD, failure_pattern=r"Error: ")]),
    Program("sphinx-build", tools=lambda: [Tool("sphinx-build", BUILD, success_pattern=r"^build succeeded")]),
    Program("build", any_stack=True, tools=lambda: [build_packaging_tool("build")]),
    Program("setup.py", tools=lambda: [build_packaging_tool("setup.py build")]),
    Program("tox nox poe invoke", runs_tasks=True),
    Program("bandit ensurepip easy_install flask uvicorn alembic gunicorn celery streamlit jupyter ipython"),
)  # fmt: skip

"""Python's package managers."""

from sayso.programs.records import (
    ADDS,
    FETCHES,
    INSTALLS,
    PERSON_ONLY,
    PUBLISHES,
    READS,
    RUNS,
    WRAPS,
    CommandPattern,
    Program,
)
lazy from sayso.programs.handlers import packages
lazy from sayso.programs.tables.python import build_packaging_tool, build_ruff_format_tool, build_ty_tool

_PIP_FLAGS = "-r --requirement -c --constraint -e --editable -i --index-url --extra-index-url -f --find-links"
_PIP_READS = "list|show|freeze|check|inspect|index|help|debug|tree"
_PIP_COMPATIBLE = "pip conda hatch"
_UV_FLAGS = (
    "-p --python --package --extra --group --only-group --no-group --with --with-requirements "
    "--with-editable --from --env-file --index --default-index --config-file --cache-dir --color --optional -w "
    "--no-extra --index-url --extra-index-url --index-strategy --resolution --prerelease --exclude-newer --link-mode "
    "--python-preference --python-platform --refresh-package --reinstall-package --upgrade-package --ty-version"
)


def _build_project_manager(name: str, directory_flags: str = "", project_flags: str = "") -> Program:
    return Program(
        name,
        CommandPattern("run", WRAPS, f"{name} run ls -l => ls -l",
                       command_index=0, operation="run", runs_tasks=name in ("pdm", "hatch")),
        CommandPattern("show|list|graph|check|info|about|search|version|status|tree|outdated|requirements $", READS,
                       f"{name} show"),
        CommandPattern("show|search", READS, f"{name} show a"),
        CommandPattern("env info|list|show|find", READS, f"{name} env info"),
        CommandPattern("install|sync|lock|update|shell $", INSTALLS, f"{name} install"),
        CommandPattern("add|install", ADDS, f"{name} add a"),
        CommandPattern("remove|uninstall", ADDS, f"{name} remove a", operation="remove"),
        CommandPattern("update|init|new", INSTALLS, f"{name} update a"),
        CommandPattern("publish", PUBLISHES, f"{name} publish", unless="--dry-run"),
        CommandPattern("export", RUNS, f"{name} export -o a.txt -> a.txt", output_flags="-o --output"),
        manager=name,
        value_flags="-G --group -E --extras --with --without --only -e --environment --python",
        directory_flags=directory_flags,
        project_flags=project_flags,
        runs_tasks=name == "hatch",
        tools=lambda: [build_packaging_tool(f"{name} build")] if name in ("poetry", "hatch", "pdm") else [],
    )  # fmt: skip


PROGRAMS: tuple[Program, ...] = (
    Program(
        "uv",
        CommandPattern("run", FETCHES, "uv run --with a ls => ls",
                       when="--with --with-requirements -w", command_index=0, operation="run"),
        CommandPattern("run", WRAPS, "uv run --frozen ls -l => ls -l", command_index=0, operation="run"),
        CommandPattern("tool|pip uninstall sayso", PERSON_ONLY, "uv tool uninstall sayso"),
        CommandPattern("tool run", FETCHES, "uv tool run a => a", command_index=0, other_managers="*"),
        CommandPattern(f"pip {_PIP_READS}", READS, "uv pip list"),
        CommandPattern("tool|python|cache list|dir|find", READS, "uv python list"),
        CommandPattern("self version", READS, "uv self version"),
        CommandPattern("tree|help|version $", READS, "uv tree", unless="--bump", value_flags="--output-format"),
        CommandPattern("version", READS, "uv version --bump patch --dry-run", when="--dry-run"),
        CommandPattern("version", INSTALLS, "uv version 2.0 -> pyproject.toml", default_paths="pyproject.toml"),
        CommandPattern("format", WRAPS, "uv format --check -- a => ruff format --check a",
                       value_flags="--version", handler=lambda: packages.handle_uv_format),
        CommandPattern("check", RUNS, "uv check --fix -> .", when="--fix", default_paths="."),
        CommandPattern("check", RUNS, "uv check"),
        CommandPattern("audit", READS, "uv audit"),
        CommandPattern("workspace metadata", INSTALLS, "uv workspace metadata --sync", when="--sync"),
        CommandPattern("workspace metadata|dir|list", READS, "uv workspace list"),
        CommandPattern("auth dir", READS, "uv auth dir"),
        CommandPattern("lock", READS, "uv lock --check", when="--check --dry-run"),
        CommandPattern("pip compile", RUNS, "uv pip compile a.in -o a.txt -> a.txt",
                       output_flags="-o --output-file", other_managers=_PIP_COMPATIBLE),
        CommandPattern("pip|venv", INSTALLS, "uv pip install a",
                       value_flags=_PIP_FLAGS, other_managers=_PIP_COMPATIBLE),
        CommandPattern("tool|python|build", INSTALLS, "uv tool install a", other_managers="*"),
        CommandPattern("sync|lock", INSTALLS, "uv sync"),
        CommandPattern("add", ADDS, "uv add a"),
        CommandPattern("remove", ADDS, "uv remove a", operation="remove"),
        CommandPattern("export", RUNS, "uv export -o a.txt -> a.txt", output_flags="-o --output-file"),
        CommandPattern("publish", PUBLISHES, "uv publish", unless="--dry-run"),
        value_flags=_UV_FLAGS,
        directory_flags="--directory",
        project_flags="--project",
        manager="uv",
        tools=lambda: [
            build_packaging_tool("uv build"),
            build_ruff_format_tool("uv format"),
            build_ty_tool("uv check")._replace(aliases="ty", filter_flags="--package --script"),
        ],
        version_flags="-V",
    ),
    Program("uvx",
            CommandPattern("", FETCHES, "uvx --from a b => b", posix=True, handler=lambda: packages.handle_tool),
            value_flags=_UV_FLAGS),
    Program(
        "pipx",
        CommandPattern("run", FETCHES, "pipx run --spec a b => b", command_index=0),
        CommandPattern("list|environment", READS, "pipx list"),
        CommandPattern("uninstall sayso", PERSON_ONLY, "pipx uninstall sayso"),
        value_flags="--spec --python",
    ),
    Program(
        "pip pip#",
        CommandPattern(_PIP_READS, READS, "pip3 show a"),
        CommandPattern("config|cache list|get|dir|info", READS, "pip config list"),
        CommandPattern("install", READS, "pip install --dry-run a", when="--dry-run", output_flags="--report"),
        CommandPattern("uninstall sayso", PERSON_ONLY, "pip uninstall -y sayso"),
        CommandPattern("install", INSTALLS, "pip install -t b a -> b",
                       output_flags="-t --target", other_managers=_PIP_COMPATIBLE),
        CommandPattern("uninstall", INSTALLS, "pip uninstall a", other_managers=_PIP_COMPATIBLE, operation="remove"),
        CommandPattern("lock", INSTALLS, "pip lock -o a.toml . -> a.toml",
                       when="-o --output", output_flags="-o --output"),
        CommandPattern("lock", INSTALLS, "pip lock . -> pylock.toml", default_paths="pylock.toml"),
        CommandPattern("download|wheel", RUNS, "pip download -d b a -> b",
                       output_flags="-d --dest -w --wheel-dir", other_managers="*"),
        value_flags=_PIP_FLAGS,
        output_flags="--log",
        manager="pip",
        version_flags="-V",
    ),
    Program("pip-compile pip-sync", CommandPattern("", INSTALLS, "pip-compile -o a.txt -> a.txt"),
            output_flags="-o --output-file", manager="pip"),
    _build_project_manager("poetry", directory_flags="-C --directory", project_flags="-P --project"),
    _build_project_manager("pdm", project_flags="-p --project"),
    *map(_build_project_manager, ("pipenv", "hatch", "rye", "pixi")),
    Program(
        "conda mamba micromamba",
        CommandPattern("run", WRAPS, "conda run -n a ls -l => ls -l", command_index=0, other_managers="*"),
        CommandPattern("list|info|search|activate|deactivate", READS, "conda list"),
        CommandPattern("env list", READS, "conda env list"),
        CommandPattern("", INSTALLS, "conda install a"),
        value_flags="-n --name -p --prefix -c --channel --cwd",
        manager="conda",
    ),
    Program("twine flit maturin", CommandPattern("upload|publish", PUBLISHES, "twine upload dist/a.whl")),
)  # fmt: skip

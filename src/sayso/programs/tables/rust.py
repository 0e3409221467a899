"""Rust's programs."""

from sayso.programs.records import ADDS, ALL, INSTALLS, PUBLISHES, READS, RUNS, WRAPS, WRITES, CommandPattern, Program
lazy from sayso.programs.parsers import CargoTest
lazy from sayso.programs.tools import BUILD, LINT, TEST, TYPES, Tool


def _list_cargo_tools() -> list[Tool]:
    filter_flags = "-p --package --exclude --lib --bin --bins --test --doc --example --skip --ignored -E --filterset"
    cargo = Tool("cargo", "", filter_flags=filter_flags, workspace_flags="--workspace --all")
    test = cargo._replace(kind=TEST, implied_kinds=(BUILD, TYPES), failure_pattern=r"^error: could not compile")
    build = cargo._replace(
        kind=BUILD, implied_kinds=(TYPES,), success_pattern=r"^Finished ", failure_pattern=r"^error(?:\[E\d+\])?: "
    )
    lint = build._replace(kind=LINT, implied_kinds=(BUILD, TYPES))
    return [
        test._replace(command="cargo test", no_check_flags="--list"),
        test._replace(command="cargo nextest run", aliases="nextest"),
        *(build._replace(command=command) for command in ("cargo build", "cargo test --no-run", "cargo check")),
        lint._replace(command="cargo clippy", aliases="clippy", rewrite_pattern=r"^Fixed \S+\.rs"),
        Tool("cargo fmt", "", "rustfmt",
             filter_flags="-p --package", check_flags="--check", is_silent=True, failure_pattern=r"^Diff in "),
    ]  # fmt: skip


PROGRAMS: tuple[Program, ...] = (
    Program(
        "cargo",
        CommandPattern("tree|metadata|search|version|help|pkgid|locate-project|info", READS, "cargo +nightly tree"),
        CommandPattern("fmt", READS, "cargo fmt --check", when="--check"),
        CommandPattern("fmt --check", READS, "cargo fmt -- --check"),
        CommandPattern("fmt", RUNS, "cargo fmt"),
        CommandPattern("add", ADDS, "cargo add a"),
        CommandPattern("remove", ADDS, "cargo rm a", operation="remove"),
        CommandPattern("init", ADDS, "cargo init -> Cargo.toml", default_paths="Cargo.toml"),
        CommandPattern("new", RUNS, "cargo new --name b a -> a", writes=ALL, value_flags="--name --vcs --edition"),
        CommandPattern("install|uninstall|update|fetch|vendor|generate-lockfile", INSTALLS, "cargo update"),
        CommandPattern("publish|yank", PUBLISHES, "cargo publish", unless="--dry-run -n"),
        value_flags="-p --package --features -F --target --profile -j --jobs --color --test-threads -D -W -A",
        global_flags="+ -C -Z --config --color",
        directory_flags="-C",
        project_flags="--manifest-path",
        output_flags="--target-dir",
        aliases={"b": "build", "c": "check", "t": "test", "r": "run", "d": "doc", "rm": "remove"},
        manager="cargo",
        version_flags="-V --list",
        tools=_list_cargo_tools,
        summary_parser=lambda: CargoTest,
    ),
    Program(
        "rustfmt",
        CommandPattern("", READS, "rustfmt --check a.rs", when="--check"),
        CommandPattern("", WRITES, "rustfmt --edition 2021 a.rs -> a.rs", writes=ALL),
        value_flags="--edition --config --config-path",
    ),
    Program("rustc", CommandPattern("", RUNS, "rustc a.rs -o a -> a"),
            output_flags="-o --out-dir", version_flags="-V -vV"),
    Program(
        "rustup",
        CommandPattern("run", WRAPS, "rustup run stable ls -l => ls -l", command_index=1),
        CommandPattern("show|which|check", READS, "rustup show"),
        CommandPattern("toolchain|target|component list", READS, "rustup target list"),
    ),
)  # fmt: skip

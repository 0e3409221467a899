"""Programs that run other programs: shells, launchers and task runners."""

from sayso.programs.records import (
    FIRST,
    INTERPRETS,
    OPAQUE,
    PERSON_ONLY,
    READS,
    RUNS,
    WRAPS,
    WRITES,
    CommandPattern,
    Program,
)
lazy from sayso.programs.handlers import runners, searches, shells


def _build_wrapper(
    names: str,
    value_flags: str = "",
    subcommand: str = "",
    operand: str = "",  # an example of its own operand, if it takes one before the command
    output_flags: str = "",
    command_flags: str = "",
) -> Program:
    example = " ".join(f"{names.split()[0]} {subcommand} {operand} ls -l => ls -l".split())
    pattern = CommandPattern(subcommand, WRAPS, example, command_index=1 if operand else 0)
    return Program(names, pattern, value_flags=value_flags, output_flags=output_flags, command_flags=command_flags)


PROGRAMS: tuple[Program, ...] = (
    Program(
        "sh bash zsh dash ksh ash",
        CommandPattern(
            "", WRAPS, "bash -euo pipefail -c 'ls -l' => ls -l", posix=True, handler=lambda: shells.handle_shell
        ),
        value_flags="-o -O --rcfile --init-file",
    ),
    Program("fish csh tcsh pwsh nu", CommandPattern("", INTERPRETS, "fish -c ls", posix=True), value_flags="-c"),
    Program(
        "env",
        CommandPattern(
            "", WRAPS, "env -u A B=1 ls -l => ls -l", command_index=0, handler=lambda: shells.handle_assignments
        ),
        value_flags="-u --unset -S --split-string -P",
        directory_flags="-C --chdir",
    ),
    Program(
        "sudo doas",
        CommandPattern("", OPAQUE, "sudo -e a", when="-e --edit", posix=True),
        CommandPattern(
            "", WRAPS, "sudo -u me A=1 ls -l => ls -l", command_index=0, handler=lambda: shells.handle_assignments
        ),
        value_flags="-u --user -g --group -h -p -C -T -U -r -t",
        directory_flags="-D --chdir",
    ),
    Program(
        "command",
        CommandPattern("", READS, "command -v npm", when="-v -V", posix=True),
        CommandPattern("", WRAPS, "command -p ls -l => ls -l", command_index=0),
    ),
    Program(
        "flock",
        CommandPattern("", WRAPS, "flock a.lock -c 'ls -l' => ls -l", command_index=1),
        value_flags="-w --timeout -E",
        command_flags="-c --command",
    ),
    Program(
        "su runuser",
        CommandPattern("", WRAPS, "su me -c 'ls -l' => ls -l", when="-c --command"),
        command_flags="-c --command",
    ),
    Program(
        "script",
        CommandPattern(
            "", WRAPS, "script -qc 'ls -l' /dev/null => ls -l", command_index=1, writes=FIRST, hides_status=True
        ),
        command_flags="-c --command",
    ),
    Program(
        "nix-shell", CommandPattern("", WRAPS, "nix-shell --run 'ls -l' => ls -l", when="--run"), command_flags="--run"
    ),
    Program(
        "nix",
        CommandPattern(
            "develop|shell",
            WRAPS,
            "nix develop -c ls -l => ls -l",
            when="-c --command",
            handler=lambda: shells.follow_after_flag,
        ),
    ),
    Program(
        "watch",
        CommandPattern(
            "",
            WRAPS,
            "watch -n 2 'ls -l' => ls -l",
            posix=True,
            hides_status=True,
            handler=lambda: shells.follow_joined_operands,
        ),
        value_flags="-n --interval",
    ),
    Program(
        "hyperfine",
        CommandPattern(
            "", WRAPS, "hyperfine -w 3 'ls -l' => ls -l", hides_status=True, handler=lambda: shells.follow_each_operand
        ),
        value_flags="-w --warmup -r --runs -m -M -n --shell",
        command_flags="-p --prepare -s --setup -c --cleanup",
        output_flags="--export-json --export-csv --export-markdown",
    ),
    Program(
        "parallel",
        CommandPattern(
            "",
            WRAPS,
            "parallel -j 4 rm ::: a b => rm a b",
            posix=True,
            hides_status=True,
            handler=lambda: searches.handle_parallel,
        ),
        value_flags="-j --jobs -n -N -I -a",
    ),
    Program(
        "fd fdfind",
        CommandPattern("", READS, "fd -e md . docs -x rm => rm docs/…", handler=lambda: searches.handle_fd),
        value_flags="-e --extension -t --type -E --exclude -d --max-depth",
    ),
    _build_wrapper("nohup setsid builtin busybox chronic unbuffer noglob ccache sccache"),
    _build_wrapper("exec", "-a"),
    _build_wrapper("timeout gtimeout", "-s --signal -k --kill-after", operand="60"),
    _build_wrapper("gtime time", "-f --format", output_flags="-o --output"),
    _build_wrapper("nice ionice", "-n --adjustment -c"),
    _build_wrapper("taskset chrt", operand="1"),
    _build_wrapper("stdbuf", "-i -o -e"),
    _build_wrapper("caffeinate", "-t -w"),
    _build_wrapper("xvfb-run", "-s --server-args -n --server-num -f --auth-file -e --error-file -p -w --wait"),
    _build_wrapper("strace ltrace", "-e -p -s", output_flags="-o"),
    _build_wrapper("direnv", operand=".", subcommand="exec"),
    _build_wrapper("aws-vault", "-d --duration --region", operand="profile", subcommand="exec"),
    _build_wrapper("asdf rbenv pyenv nodenv goenv fnm", "--using", subcommand="exec"),
    _build_wrapper("fnox", "-c --config -P --profile", subcommand="exec"),
    _build_wrapper("flox", "-d --dir -r --remote -m --mode", subcommand="activate"),
    _build_wrapper("nvm", operand="22", subcommand="exec"),
    _build_wrapper("volta", "--node --npm --yarn", subcommand="run"),
    _build_wrapper("op infisical dotenvx devbox", "-f --env-file --env --account --projectId --path", subcommand="run"),
    _build_wrapper("doppler", "-p --project -c --config -t --token", subcommand="run", command_flags="--command"),
    Program(
        "dotenv",
        CommandPattern("run", WRAPS, "dotenv run ls -l => ls -l", command_index=0),
        CommandPattern("", WRAPS, "dotenv -e .env.test -- ls -l => ls -l", command_index=0),
        value_flags="-e -f -c -v",
    ),
    Program(
        "rtk",
        CommandPattern("gain|discover|read|json|deps|smart", READS, "rtk read a"),
        CommandPattern("proxy|err|test|summary", WRAPS, "rtk proxy ls -l => ls -l", command_index=0),
        CommandPattern("", WRAPS, "rtk ls -l => ls -l", command_index=0),
    ),
    Program(
        "make gmake",
        CommandPattern(
            "", WRAPS, "make -j 4 test => make test", unless="-t --touch", handler=lambda: runners.handle_make
        ),
        value_flags="-f --file --makefile -I -o -W -E --eval",
        attached_flags="-j -l -O",
        directory_flags="-C --directory",
        version_flags="-v",
        runs_tasks=True,
    ),
    Program(
        "just",
        CommandPattern(
            "", READS, "just --list", when="-l --list --summary -s --show --dump -n --dry-run --variables", posix=True
        ),
        CommandPattern("", RUNS, "just --fmt", when="--fmt --init -e --edit -c --command --choose --set", posix=True),
        CommandPattern("", WRAPS, "just test => just test", posix=True, handler=lambda: runners.handle_just),
        value_flags="-f --justfile --shell --dotenv-path --color",
        directory_flags="-d --working-directory",
        runs_tasks=True,
    ),
    Program(
        "task go-task",
        CommandPattern("", READS, "task --list", when="-l --list -a --list-all --summary -n --dry"),
        CommandPattern(
            "", WRAPS, "task test => task test", unless="-i --init -g --global", handler=lambda: runners.handle_task
        ),
        value_flags="-t --taskfile -o --output -C --concurrency",
        directory_flags="-d --dir",
        runs_tasks=True,
    ),
    Program(
        "mise",
        CommandPattern("tasks add|edit", RUNS, "mise tasks add a"),
        CommandPattern(
            "tasks run", WRAPS, "mise tasks run a => mise run a", posix=True, handler=lambda: runners.handle_mise
        ),
        CommandPattern(
            "tasks|ls|list|ls-remote|current|where|which|env|doctor|version|help|outdated|activate", READS, "mise ls"
        ),
        CommandPattern("exec", WRAPS, "mise x node@22 -- ls -l => ls -l", handler=lambda: shells.follow_after_dashes),
        CommandPattern("run", READS, "mise run -n a", when="-n --dry-run", posix=True),
        CommandPattern("run|watch", WRAPS, "mise r a => mise run a", posix=True, handler=lambda: runners.handle_mise),
        CommandPattern(
            "install|i|use|u|uninstall|upgrade|up|trust|settings|set|config|plugins|self-update", RUNS, "mise install"
        ),
        CommandPattern("", WRAPS, "mise a => mise run a", posix=True, handler=lambda: runners.handle_mise),
        value_flags="-j --jobs -E --env -o --output",
        directory_flags="-C --cd",
        command_flags="-c --command",
        aliases={"x": "exec", "r": "run", "task": "tasks"},
        runs_tasks=True,
    ),
    Program("bazel", runs_tasks=True),
    Program("sayso-hook", CommandPattern("", PERSON_ONLY, "sayso-hook")),
    Program(
        "sayso",
        CommandPattern("pin|init|accept|allow|pause|resume|hook", PERSON_ONLY, "sayso --root . pin"),
        CommandPattern("run", RUNS, "sayso run --request a.json", when="--request"),
        CommandPattern("run", WRAPS, "sayso run -- ls -l => ls -l", handler=lambda: shells.follow_after_dashes),
        CommandPattern(
            "replay",
            RUNS,
            "sayso replay -- agent => agent",
            hides_status=True,
            handler=lambda: shells.follow_after_dashes,
        ),
        CommandPattern("apply|demo", WRITES, "sayso apply a.patch"),  # `apply` checks the patch against the pin itself
        CommandPattern("check", WRITES, "sayso check --run", when="--run"),
        CommandPattern(
            "check|scan|status|gate|intercept|audit|report|history|explain|schema|completion|help", READS, "sayso check"
        ),
        value_flags="--request --world --allow-file --timeout --base --format",
        output_flags="--verdict --output -o --html",
        directory_flags="--root",
    ),
)

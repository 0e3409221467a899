"""The operating system's package and service managers."""

from sayso.programs.records import READS, CommandPattern, Program

PROGRAMS: tuple[Program, ...] = (
    Program(
        "apt apt-get apt-cache brew dnf yum apk port",
        CommandPattern("list|search|show|info|policy|outdated|deps|leaves|config", READS, "brew list"),
        CommandPattern("$", READS, "brew --prefix"),
    ),
    Program("kill", CommandPattern("", READS, "kill -0 1", when="-0 -l"), long_only=True),
    Program("systemctl",
            CommandPattern("status|is-active|is-enabled|list-units|show|cat", READS, "systemctl status a")),
)  # fmt: skip

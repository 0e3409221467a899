"""A program's arguments, parsed into flags and operands."""

lazy from sayso.programs.records import CommandPattern, Program

_MIN_ABBREVIATION_LENGTH = len("--abc")


class Options:
    """After `max_operands` operands, every argument is an operand. `optional_value_flags` add to the program's."""

    def __init__(
        self,
        arguments: list[str],
        program: Program,
        pattern: CommandPattern | None = None,
        max_operands: int | None = None,
        optional_value_flags: str = "",
    ) -> None:
        self.flags: list[tuple[str, str]] = []  # (flag, value)
        self.global_flags: list[tuple[str, str]] = []  # the program's `global_flags`, which are not among `flags`
        self.operands: list[str] = []
        self.after_dashes: list[str] | None = None  # the arguments after `--`
        self.first_operand_index = len(arguments)
        self._program = program
        self._global_flags = program.global_flags.split()
        self._optional_value_flags = f"{program.optional_value_flags} {optional_value_flags}".split()
        self._attached_flags = program.attached_flags.split()
        self._value_flags = (
            f"{program.value_flags} {program.output_flags} {program.command_flags} {program.report_flags} "
            f"{program.project_flags} {program.package_flags}"
        ).split()
        self._value_flags += [flag for flag in program.directory_flags.split() if flag not in self._global_flags]
        if pattern:
            self._value_flags += f"{pattern.value_flags} {pattern.output_flags}".split()
            self._attached_flags += pattern.attached_flags.split()
        self._parse_arguments(arguments, max_operands)

    def has(self, flags: str) -> bool:
        """Return whether any of the space-separated `flags` is present."""
        return bool(self.get_values(flags))

    def get_values(self, flags: str) -> list[str]:
        names = flags.split()
        return [value for flag, value in self.flags if flag in names]

    def get_last_value(self, flags: str) -> str:
        values = self.get_values(flags)
        return values[-1] if values else ""

    def get_directory_flags(self) -> list[tuple[str, str]]:
        """Return each (flag, value) that changes the working directory, in order."""
        names = self._program.directory_flags.split()
        subcommand_flags = [(flag, value) for flag, value in self.flags if flag not in self._global_flags]
        return [(flag, value) for flag, value in self.global_flags + subcommand_flags if flag in names]

    def _parse_arguments(self, arguments: list[str], max_operands: int | None) -> None:
        stack = arguments[::-1]
        while stack and (max_operands is None or len(self.operands) < max_operands):
            argument = stack.pop()
            if argument == "--":
                self.after_dashes = stack[::-1]
                break
            if len(argument) > 1 and argument[0] == "-":
                self._parse_flag(argument, stack)
                if not self.operands and self.flags[-1][0] in self._global_flags:
                    self.global_flags.append(self.flags.pop())
            elif self.operands:
                self.operands.append(argument)
            elif not (argument.startswith("+") and "+" in self._global_flags):  # as in `cargo +nightly`
                self.first_operand_index = len(arguments) - len(stack) - 1
                self.operands.append(argument)
        self.operands += stack[::-1]

    def _parse_flag(self, argument: str, stack: list[str]) -> None:
        flag, equals, value = argument.partition("=")
        is_long = argument[1] == "-"
        is_listed = self._accepts_value(flag) or argument in self._attached_flags
        if not (is_long or is_listed or self._program.long_only):
            self._parse_short_flags(argument[1:], stack)
            return
        if is_long and len(flag) >= _MIN_ABBREVIATION_LENGTH:
            flag = next((name for name in self._program.abbreviable_flags.split() if name.startswith(flag)), flag)
        if self._program.long_only and flag[1:] in self._value_flags:  # `--run` is `-run`
            flag = flag[1:]
        self.flags.append((flag, value if equals else self._pop_value(flag, stack)))

    def _parse_short_flags(self, letters: str, stack: list[str]) -> None:
        for letter in dict.fromkeys(letters):
            flag = "-" + letter
            if self._accepts_value(flag) or flag in self._attached_flags:
                self.flags.append((flag, letters.partition(letter)[2] or self._pop_value(flag, stack)))
                return
            self.flags.append((flag, ""))

    def _requires_value(self, flag: str) -> bool:
        return flag in self._value_flags or (not self.operands and flag in self._global_flags)

    def _accepts_value(self, flag: str) -> bool:
        return self._requires_value(flag) or flag in self._optional_value_flags

    def _pop_value(self, flag: str, stack: list[str]) -> str:
        if stack and (self._requires_value(flag) or (flag in self._optional_value_flags and stack[-1][:1] != "-")):
            return stack.pop()
        return ""

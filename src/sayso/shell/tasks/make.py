"""The targets of a Makefile."""

import os
lazy from collections.abc import Iterator, Sequence

from sayso.shell import parse_commands
from sayso.shell.command import resolve_path
from sayso.shell.syntax import MAX_DEPTH, UNKNOWN, ShellError
from sayso.shell.tasks import MAX_INCLUDES, MAX_TASKS, Script, Tasks
from sayso.shell.tasks.make_variables import Variables, match_stem, split_outside_references

_CONDITIONS = ("ifeq", "ifneq", "ifdef", "ifndef")
_MODIFIERS = ("export", "override", "private")


class _Rule:
    def __init__(self) -> None:
        self.prerequisites: list[str] = []
        self.recipe: list[str] = []
        self.variables: dict[str, str] = {}


class Makefile(Tasks):
    def read(self) -> None:
        self._rules: dict[str, _Rule] = {}
        self._current_rules: list[_Rule] = []  # the rules that a recipe line would belong to
        self._branches: list[list[bool | None]] = []  # for each open `if`: whether each branch so far is taken
        self._read_paths: list[str] = []
        self._variables = Variables(self.directory, self.files, self.variables)
        self._variables.values |= {name: value.replace("$", "$$") for name, value in self.environment.items()}
        self._read_file(self.path)
        self._parse_time_commands = self._variables.shell_calls
        self.is_complete &= not self._variables.has_eval and ".DEFAULT" not in self._rules
        self.default = self._variables.expand(self._variables.values.get(".DEFAULT_GOAL", "")) or self.default
        # Special targets such as `.PHONY` are omitted, and the targets of pattern rules cannot be listed.
        self.names = [name for name in self._rules if "%" not in name and not (name[0] == "." and name[1:2].isupper())]

    def parse_calls(self, operands: list[str]) -> list[tuple[str, list[str]]]:
        return [(operand, []) for operand in operands or [self.default]]

    def get_dependencies(self, name: str) -> list[str]:
        match = self._find_rule(name)
        return [prerequisite for prerequisite in match[1] if prerequisite != "|"] if match else []

    def get_scripts(self, name: str, arguments: Sequence[str] = ()) -> list[Script] | None:
        if not self._find_rule(name):
            return None
        self._variables.shell_calls = []
        lines = list(self._iter_recipe_lines(name, {}, set(), 0))
        commands = (*self._parse_time_commands, *self._variables.shell_calls, *lines)
        return [Script(text, self.directory) for text in commands]

    def _find_rule(self, target: str) -> tuple[_Rule, list[str], str] | None:
        """Return the rule with the recipe for `target`, the prerequisites, and the stem if it is a pattern rule."""
        explicit_rule = self._rules.get(target)
        if not (explicit_rule and explicit_rule.recipe):
            for pattern, rule in self._rules.items():
                if "%" in pattern and (stem := match_stem(pattern, target)):
                    prerequisites = [name.replace("%", stem) for name in rule.prerequisites]
                    return rule, prerequisites + (explicit_rule.prerequisites if explicit_rule else []), stem
        return (explicit_rule, explicit_rule.prerequisites, "") if explicit_rule else None

    def _iter_recipe_lines(self, target: str, inherited: dict[str, str], seen: set[str], depth: int) -> Iterator[str]:
        match = None if target in seen else self._find_rule(target)
        if UNKNOWN in target or len(seen) > MAX_TASKS or depth > MAX_DEPTH:
            if match or depth > MAX_DEPTH:
                yield UNKNOWN
            return
        if match is None:
            return
        seen.add(target)
        rule, prerequisites, stem = match
        inherited = inherited | {name: self._variables.expand(text, inherited) for name, text in rule.variables.items()}
        for prerequisite in prerequisites:
            yield from self._iter_recipe_lines(prerequisite, inherited, seen, depth + 1)
        automatic = {"@": target, "@D": os.path.dirname(target) or ".", "@F": os.path.basename(target), "*": stem}
        automatic |= {"<": "".join(prerequisites[:1])} | dict.fromkeys("^+?", " ".join(prerequisites))
        expanded = "\n".join(self._variables.expand(line, inherited | automatic) for line in rule.recipe)
        lines = [line.lstrip("@-+ \t") for line in _split_logical_lines(expanded)]
        if ".ONESHELL" in self._rules:
            yield "\n".join(lines)
        else:
            yield from filter(None, lines)

    def _read_file(self, path: str) -> None:
        text = self.files.read_text(path) if len(self._read_paths) < MAX_INCLUDES else None
        if text is None:
            self.is_complete = False
            return
        self._read_paths.append(path)
        self._variables.values["MAKEFILE_LIST"] = " ".join(self._read_paths)
        lines = iter(_split_logical_lines(text))
        for line in lines:
            if line.startswith("\t") and self._current_rules:
                if self._is_taken() is not False:
                    for rule in self._current_rules:
                        rule.recipe.append(line[1:].replace("\n\t", "\n"))
            elif line.strip() and not line.lstrip().startswith("#"):
                self._read_statement(line.replace("\\\n", " ").strip(), lines)

    def _read_statement(self, line: str, remaining_lines: Iterator[str]) -> None:
        keyword, rest = _split_keyword(line)
        while keyword in _MODIFIERS and rest[:1] not in ("", ":", "="):
            line = rest
            keyword, rest = _split_keyword(line)
        if keyword in (*_CONDITIONS, "else", "endif"):
            self._read_conditional(keyword, _strip_comment(rest))
        elif keyword == "define":
            body = []
            while (inner := next(remaining_lines, "endef")).split()[:1] != ["endef"]:
                body.append(inner)
            self._assign_variable(f"{rest.rstrip('=:?+ ')} =", "\n".join(body))
        elif self._is_taken() is False:
            return
        elif keyword in ("include", "-include", "sinclude"):
            self._read_includes(_strip_comment(rest), required=keyword == "include")
        else:
            self._read_definition(line)

    def _read_definition(self, line: str) -> None:
        """Read a variable assignment, a bare expansion, a target-specific variable or a rule."""
        head, *value = split_outside_references(_strip_comment(line), "=", 1)
        targets, *after = split_outside_references(head.rstrip(":") if value else head, ":", 1)
        if value and not after:
            self._current_rules = []
            self._assign_variable(head + "=", value[0].strip())
        elif not after:
            self._variables.expand(line)
        elif value and ";" not in head:
            for rule in self._declare_rules(targets):
                rule.variables[after[0].rstrip(":?+ ").split(" ")[-1].strip()] = value[0].strip()
        else:
            prerequisites, *recipe = split_outside_references("=".join((*after, *value)).lstrip(":"), ";", 1)
            self._current_rules = self._declare_rules(targets)
            if "%" in prerequisites:  # A static pattern rule has a target pattern before a second colon.
                prerequisites = prerequisites.rpartition(":")[2]
            for rule in self._current_rules:
                rule.prerequisites += self._variables.expand(prerequisites).split()
                rule.recipe += recipe

    def _declare_rules(self, text: str) -> list[_Rule]:
        names = self._variables.expand(text).split()
        self.is_complete &= UNKNOWN not in "".join(names)
        self.default = self.default or next((name for name in names if name[0] != "." and "%" not in name), "")
        return [self._rules.setdefault(name, _Rule()) for name in names]

    def _assign_variable(self, head: str, value: str) -> None:
        name = head.rstrip("=:?+!")
        if (taken := self._is_taken()) is not False:
            operator = head.removeprefix(name)
            self._variables.assign(self._variables.expand(name.strip()), operator, value, is_certain=bool(taken))

    def _read_includes(self, names: str, *, required: bool) -> None:
        names = self._variables.expand(names.replace("$(wildcard ", "$(strip "))
        try:
            paths = [*command.argv[1:] for command in parse_commands(f": {names}", self.directory, self.files)]
        except ShellError:
            paths = [UNKNOWN]
        for path in (resolve_path(self.directory, name) for name in paths):
            if UNKNOWN in path or (required and not self.files.is_file(path)):
                self.is_complete, self._variables.undefined_value = False, UNKNOWN
                if UNKNOWN not in path and "*" not in path:
                    self.missing_includes.append(path)
            elif path not in self._read_paths and self.files.is_file(path):
                self._read_file(path)

    def _is_taken(self) -> bool | None:
        """Whether make reads the current line. None if that is not known."""
        known: bool | None = True
        for *earlier, current in self._branches:
            if current is False or True in earlier:
                return False
            if current is None or None in earlier:
                known = None
        return known

    def _read_conditional(self, keyword: str, rest: str) -> None:
        if keyword in _CONDITIONS:
            self._branches.append([self._evaluate_condition(keyword, rest)])
        elif self._branches and keyword == "endif":
            self._branches.pop()
        elif self._branches:
            self._branches[-1].append(self._evaluate_condition(*_split_keyword(rest)) if rest else True)

    def _evaluate_condition(self, keyword: str, rest: str) -> bool | None:
        if keyword in ("ifdef", "ifndef"):
            operands = [f"$({rest})", ""]
        else:
            operands = split_outside_references(rest[1:-1], ",", 1) if rest.startswith("(") else rest.split(None, 1)
        values = [self._variables.expand(operand).strip(" \"'") for operand in operands]
        if len(values) != 2 or UNKNOWN in "".join(values):
            return None
        return (values[0] == values[1]) == (keyword in ("ifeq", "ifndef"))


def _split_logical_lines(text: str) -> list[str]:
    """Join continued lines. The backslash and newline are kept, because make passes them to the shell."""
    lines = [""]
    for line in text.split("\n"):
        if lines[-1].endswith("\\"):
            lines[-1] += "\n" + line
        else:
            lines.append(line)
    return lines[1:]


def _split_keyword(line: str) -> tuple[str, str]:
    if line.startswith(("ifeq(", "ifneq(")):
        line = line.replace("(", " (", 1)
    keyword, *rest = line.split(None, 1)
    return keyword, "".join(rest)


def _strip_comment(text: str) -> str:
    return text if "\\#" in text else split_outside_references(text, "#", 1)[0].strip()


TASKS_CLASS = Makefile

"""The recipes of a justfile."""

import os
lazy from collections.abc import Iterator, Sequence

from sayso.shell.command import resolve_path
from sayso.shell.syntax import MAX_DEPTH, UNKNOWN, is_name
from sayso.shell.tasks import MAX_INCLUDES, MAX_TASKS, Script, Tasks
from sayso.shell.tasks.templates import is_shell, render_template


class _Recipe:
    def __init__(self, parameters: list[str], dependencies: list[str], attributes: list[str], directory: str) -> None:
        self.parameters = parameters
        self.dependencies = dependencies
        self.attributes = attributes
        self.directory = directory
        self.body: list[str] = []


class Justfile(Tasks):
    def read(self) -> None:
        self._recipes: dict[str, _Recipe] = {}
        self._aliases: dict[str, str] = {}
        self._values = dict(self.variables)
        self._backtick_commands: list[str] = []
        self._file_count = 0
        self._read_file(self.path, "", self.directory)
        self.names = [*self._recipes, *self._aliases]

    def parse_calls(self, operands: list[str]) -> list[tuple[str, list[str]]]:
        calls, rest = [], list(operands) or [self.default]
        while rest:
            name = rest.pop(0)
            while rest and name not in self._recipes and any(known.startswith(f"{name}::") for known in self._recipes):
                name += "::" + rest.pop(0)
            recipe = self._recipes.get(self._aliases.get(name, name))
            parameters = recipe.parameters if recipe else []
            is_variadic = any(parameter[0] in "*+" for parameter in parameters)
            argument_count = len(rest) if is_variadic else len(parameters)
            calls.append((name, rest[:argument_count]))
            rest = rest[argument_count:]
        return calls

    def get_dependencies(self, name: str) -> list[str]:
        name = self._aliases.get(name, name)
        dependencies = self._recipes[name].dependencies if name in self._recipes else []
        module = "".join(name.rpartition("::")[:2])
        return [module + token for dependency in dependencies for token in _tokenize(dependency.strip("()"))[:1]]

    def get_scripts(self, name: str, arguments: Sequence[str] = ()) -> list[Script] | None:
        name = self._aliases.get(name, name)
        if name not in self._recipes:
            return None
        backtick_scripts = [Script(text, self.directory) for text in self._backtick_commands]
        return [*backtick_scripts, *self._iter_scripts(name, arguments, set(), 0)]

    def _iter_scripts(
        self, name: str, arguments: Sequence[str], seen: set[tuple[str, ...]], depth: int
    ) -> Iterator[Script]:
        recipe = self._recipes.get(name)
        if (name, *arguments) in seen:
            return
        seen.add((name, *arguments))
        if recipe is None or len(seen) > MAX_TASKS or depth > MAX_DEPTH:
            yield Script(UNKNOWN, self.directory)
            return
        values = self._bind_parameters(recipe.parameters, arguments)
        module = "".join(name.rpartition("::")[:2])
        for dependency in recipe.dependencies:
            dependency_name, *dependency_arguments = _tokenize(dependency.strip("()")) or [""]
            evaluated = [self._evaluate(argument, values) for argument in dependency_arguments]
            yield from self._iter_scripts(module + dependency_name, evaluated, seen, depth + 1)
        working_directory = self._evaluate(_get_attribute(recipe, "working-directory") or "'.'", values)
        directory = resolve_path(recipe.directory, working_directory)
        text = render_template("\n".join(recipe.body), lambda expression: self._evaluate(expression, values))
        if text.startswith("#!") or any(attribute.startswith("script") for attribute in recipe.attributes):
            yield Script(text if is_shell(text) else UNKNOWN, directory, arguments)
        else:
            for line in text.replace("\\\n", " ").split("\n"):
                yield Script(line.lstrip("@- "), directory, arguments)

    def _bind_parameters(self, parameters: list[str], arguments: Sequence[str]) -> dict[str, str]:
        values = dict(self._values)
        for index, parameter in enumerate(parameters):
            name, _, default = parameter.lstrip("$*+").partition("=")
            bound = arguments[index:] if parameter[0] in "*+" else arguments[index : index + 1]
            values[name] = " ".join(bound) if bound or not default else self._evaluate(default, values)
        return values

    def _evaluate(self, expression: str, values: dict[str, str]) -> str:
        """Evaluate strings and variables joined by `+` or `/`. Any other `expression` is UNKNOWN."""
        text = ""
        for token in _tokenize(expression):
            if token[0] in "'\"":
                text += token.strip(token[0])
            elif token in ("justfile_directory()", "justfile_dir()"):
                text += self.directory
            elif token.startswith(("env(", "env_var_or_default(")) and token.endswith(("')", '")')) and "," in token:
                name, default = (argument.strip(" '\"") for argument in token[:-1].partition("(")[2].split(",", 1))
                text += self.environment.get(name, default)
            elif token in values or token in ("+", "/"):
                text += values.get(token, token.strip("+"))
            else:
                return UNKNOWN
        return text if len(text) < 10_000 else UNKNOWN

    def _read_file(self, path: str, module: str, directory: str) -> None:
        self._file_count += 1
        text = self.files.read_text(path) if self._file_count <= MAX_INCLUDES else None
        self.is_complete &= text is not None
        recipe, attributes, indent = None, [], ""
        for line in (text or "").split("\n"):
            if line[:1] in (" ", "\t") and recipe and line.strip():
                indent = indent if recipe.body else line[: len(line) - len(line.lstrip())]
                recipe.body.append(line.removeprefix(indent))
            elif line.startswith("["):
                attributes += [attribute.strip() for attribute in line.strip("[] ").split(",")]
            elif line[:1].strip() and (tokens := _tokenize(line)):
                recipe = None
                if line.startswith("set working-directory"):
                    directory = resolve_path(directory, self._evaluate(line.partition(":=")[2], {}))
                elif ":=" in tokens[1:]:
                    self._read_assignment(tokens, module)
                elif ":" in tokens:
                    recipe = self._add_recipe(tokens, attributes, module, directory)
                elif len(tokens) > 1 and tokens[0].rstrip("?") in ("import", "mod"):
                    self._read_import(tokens, os.path.dirname(path), module, directory)
                attributes = []

    def _read_assignment(self, tokens: list[str], module: str) -> None:
        keyword, index = tokens[0].rstrip("?"), tokens.index(":=", 1)
        name, value = tokens[index - 1], tokens[index + 1 :]
        if keyword == "alias" and index == 2:
            self._aliases[module + name] = module + "".join(value)
        elif keyword != "set" and name not in self.variables:
            self._values[name] = self._evaluate(" ".join(value), self._values)
            self._backtick_commands += [token.strip("`") for token in value if token[0] == "`"]

    def _read_import(self, tokens: list[str], source_directory: str, module: str, directory: str) -> None:
        """Read the file of an `import` or `mod` statement. A `?` after the keyword makes it optional."""
        keyword, name = tokens[:2]
        names = [f"{name}.just", f"{name}/mod.just", f"{name}/justfile", f"{name}/.justfile"]
        if tokens[-1][0] in "'\"":
            names = [tokens[-1].strip("'\"")]
        candidates = [resolve_path(source_directory, file_name) for file_name in names]
        path = next(filter(self.files.is_file, candidates), None)
        if path and keyword.startswith("mod"):
            self._read_file(path, f"{module}{name}::", os.path.dirname(path) or ".")
        elif path:
            self._read_file(path, module, directory)
        elif not keyword.endswith("?"):
            self.is_complete = False
            self.missing_includes.append(candidates[0])

    def _add_recipe(self, tokens: list[str], attributes: list[str], module: str, directory: str) -> _Recipe | None:
        colon, name = tokens.index(":"), tokens[0].lstrip("@")
        if not is_name(name.replace("-", "_")):
            return None
        dependencies = [token for token in tokens[colon + 1 :] if token != "&&"]
        recipe = _Recipe(tokens[1:colon], dependencies, attributes, directory)
        if "windows" not in attributes or module + name not in self._recipes:
            self._recipes[module + name] = recipe
        if not module and (not self.default or "default" in attributes):
            self.default = name
        return recipe


def _get_attribute(recipe: _Recipe, name: str) -> str:
    return next((text.removeprefix(name).strip("(): ") for text in recipe.attributes if text.startswith(name)), "")


def _tokenize(line: str) -> list[str]:
    """Split at spaces and colons that are outside quotes and brackets, up to a comment."""
    tokens, quote, nesting = [""], "", 0
    for index, char in enumerate(line):
        if quote:
            quote = "" if char == quote else quote
        elif char in "'\"`":
            quote = char
        elif char == "#":
            break
        elif nesting or char in "()":
            nesting += (char == "(") - (char == ")")
        elif char == ":" and "::" not in line[max(index - 1, 0) : index + 2]:
            tokens += [":=" if line[index + 1 : index + 2] == "=" else ":", ""]
            continue
        elif char.isspace() or line[max(index - 1, 0) : index + 1] == ":=":
            tokens.append("")
            continue
        tokens[-1] += char
    return [token for token in tokens if token]


TASKS_CLASS = Justfile

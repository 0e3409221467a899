"""Word expansion: braces, tildes, parameters, substitutions, field splitting and globs."""

from sayso.shell.syntax import (
    ARRAY,
    MAX_LENGTH,
    OPAQUE,
    PARAMETER,
    PROCESS_IN,
    PROCESS_OUT,
    SUBSTITUTION,
    TEXT,
    UNKNOWN,
    get_literal_text,
    is_unquoted_text,
)
lazy from sayso.shell.braces import expand_braces
lazy from sayso.shell.command import Command, ExecutionContext, Scope
lazy from sayso.shell.globs import expand_glob
lazy from sayso.shell.output import infer_output
lazy from sayso.shell.parameters import expand_parameter
lazy from sayso.shell.syntax import Field, Part, Word
lazy from sayso.shell.walk import Walker

PROCESS_FILE = "/dev/fd/63"
_MAX_SEPARATORS = 16


class Expander:
    """Expands the words of one command, and walks the commands in their substitutions."""

    def __init__(self, walker: Walker, scope: Scope, context: ExecutionContext) -> None:
        self.walker = walker
        self.scope = scope
        self.context = context
        self.processes: list[Command | None] = []  # the commands in `<(...)`

    def expand_words(self, words: list[Word]) -> list[str]:
        arguments = []
        for word in words:
            text = get_literal_text(word)
            if text and not _has_any(text, "{*?[~"):
                arguments.append(text)
                continue
            has_braces = any(is_unquoted_text(part) and "{" in part[1] and part[1] != "{}" for part in word)
            for alternative in expand_braces(word) if has_braces else [word]:
                for field in self._expand_fields(self._expand_tilde(alternative)):
                    arguments += self._expand_pathnames(field)
        self.walker.spend(sum(map(len, arguments)) + len(arguments))
        return arguments

    def expand_text(self, word: Word) -> str:
        """Expand `word` without field splitting or globbing, as in an assignment or a heredoc."""
        values = [self._expand_part(part) for part in self._expand_tilde(word)]
        text = "".join(value if isinstance(value, str) else " ".join(value) for value in values)
        self.walker.spend(len(text))
        return text

    def expand_assignment(self, word: Word) -> tuple[str, str | list[str]]:
        name, _, first = word[0][1].partition("=")
        if word[-1][0] == ARRAY:
            value: str | list[str] = self.expand_words(word[-1][1])
        else:
            value = self.expand_text([(TEXT, first, False), *word[1:]])
        if "[" in name:
            return name.partition("[")[0], UNKNOWN
        if not name.endswith("+"):
            return name, value
        previous = self.scope.variables.get(name[:-1], UNKNOWN)
        if isinstance(previous, str) and isinstance(value, str):
            return name[:-1], previous + value
        return name[:-1], [*_to_list(previous), *_to_list(value)]

    def _expand_tilde(self, word: Word) -> Word:
        if not word or not is_unquoted_text(word[0]) or not word[0][1].startswith("~"):
            return word
        user, slash, rest = word[0][1][1:].partition("/")
        if not slash and len(word) > 1:
            return word
        directory: Part = (TEXT, f"/home/{user}", True) if user.isalnum() else (TEXT, UNKNOWN, True)
        if user in ("", "+"):
            directory = (PARAMETER, ("PWD" if user else "HOME", "", []), True)
        return [directory, (TEXT, slash + rest, False), *word[1:]]

    def _expand_fields(self, word: Word) -> list[Field]:
        fields: list[Field] = [[]]
        for part in word:
            value, is_quoted = self._expand_part(part), part[2]
            if is_quoted and value == []:
                fields[-1] = [segment for segment in fields[-1] if segment[0]]  # "$@" with no arguments is no word
            segments = _to_list(value)
            if not is_quoted and part[0] != TEXT:
                segments = self._split_at_separators(" ".join(segments))
            for index, segment in enumerate(segments):
                if index:
                    fields.append([])
                if segment or is_quoted:
                    fields[-1].append((segment, is_quoted))
        return [field for field in fields if field]

    def _split_at_separators(self, value: str) -> list[str]:
        """Split `value` at the characters of `$IFS`. A leading or trailing separator gives an empty string."""
        separators = self.scope.variables.get("IFS", " \t\n")
        if not isinstance(separators, str) or UNKNOWN in separators or len(separators) > _MAX_SEPARATORS:
            return [UNKNOWN]
        for separator in separators[1:]:
            value = value.replace(separator, separators[0])
        return value.split(separators[0]) if separators else [value]

    def _expand_pathnames(self, field: Field) -> list[str]:
        text = "".join(segment for segment, _ in field)
        has_wildcard = any(_has_any(segment, "*?[") for segment, is_quoted in field if not is_quoted)
        if not has_wildcard or text in ("[", "[[") or UNKNOWN in text:
            return [text]
        return expand_glob(field, self.scope, self.walker) or [text]

    def _expand_part(self, part: Part) -> str | list[str]:
        kind, value, _ = part
        if kind == TEXT:
            return str(value)
        if kind == PARAMETER:
            expansion = expand_parameter(self, *value)
            self.walker.spend(sum(map(len, _to_list(expansion))))
            return expansion
        if kind in (OPAQUE, ARRAY):
            for word in [value] if kind == OPAQUE else value:
                self.scope.forget_assigned_variables(self.expand_text(word))
            return UNKNOWN
        output: list[Command | None] = []
        context = self.context.enter(proves=False)
        context.output = output
        self.walker.walk(value, self.scope.copy(), context.with_piped_input([None]) if kind == PROCESS_OUT else context)
        if kind == PROCESS_IN:
            self.processes += output
        if kind != SUBSTITUTION:
            return PROCESS_FILE
        text = infer_output(output, self.walker.files).rstrip("\n")
        return text if len(text) < MAX_LENGTH else UNKNOWN


def _has_any(text: str, chars: str) -> bool:
    return any(char in text for char in chars)


def _to_list(value: str | list[str]) -> list[str]:
    return [value] if isinstance(value, str) else value

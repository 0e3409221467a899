"""The lexer: words, with their quotes, escapes and expansions, and heredoc bodies."""

from sayso.shell.syntax import (
    MAX_DEPTH,
    MAX_TOKENS,
    OPAQUE,
    PARAMETER,
    PROCESS_IN,
    PROCESS_OUT,
    SUBSTITUTION,
    TEXT,
    LimitError,
    Node,
    Redirect,
    ShellError,
    is_unquoted_text,
)
lazy from sayso.shell.escapes import unescape
lazy from sayso.shell.syntax import Part, Word

WORD_DELIMITERS = " \t\n;&|()<>"
_NAME_CHARACTERS = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_"
_MAX_BRACKETED_LENGTH = 10_000  # characters of one arithmetic expression
_CLOSERS = {"(": ")", "[": "]", "{": "}"}
_OPERATORS = (":-", ":=", ":?", ":+", "##", "%%", "//", "-", "=", "?", "+", "#", "%", "/")


class Scanner:
    """A cursor in `text`. `Parser` adds the grammar, which command substitutions need through `parse_sequence`."""

    def __init__(self, text: str, parent: Scanner | None = None) -> None:
        self.text = text
        self.index = 0
        self.depth: int = parent.depth if parent else 0
        self.root: Scanner = parent.root if parent else self
        self.token_count = 0
        self.open_substitutions = 0
        self.heredocs: list[tuple[Redirect, str, bool]] = []  # bodies that start after the next newline

    def parse_sequence(self, *closers: str) -> Node:
        raise NotImplementedError

    def build_error(self, message: str) -> ShellError:
        line = self.text.count("\n", 0, self.index) + 1
        return ShellError(f"{message} on line {line}")

    def peek(self, length: int = 1) -> str:
        return self.text[self.index : self.index + length]

    def accept(self, token: str) -> bool:
        is_next = self.text.startswith(token, self.index)
        if is_next:
            self.index += len(token)
        return is_next

    def expect(self, token: str) -> None:
        if not self.accept(token):
            raise self.build_error(f"`{token}` is missing")

    def increase_depth(self) -> None:
        self.depth += 1
        if self.depth > MAX_DEPTH:
            raise LimitError(f"it nests more than {MAX_DEPTH} deep")

    def count_token(self) -> None:
        self.root.token_count += 1
        if self.root.token_count > MAX_TOKENS:
            raise LimitError(f"it has more than {MAX_TOKENS:,} words")

    def skip_blanks(self) -> None:
        """Skip spaces, line continuations and a comment, but not a newline."""
        text = self.text
        while self.index < len(text):
            if text[self.index] in " \t":
                self.index += 1
            elif text[self.index] == "#":
                self.index = self._find_line_end()
            elif not self.accept("\\\n"):
                return

    def skip_lines(self) -> None:
        """Skip blanks and newlines, and read the bodies of pending heredocs."""
        self.skip_blanks()
        while self.accept("\n"):
            pending, self.heredocs = self.heredocs, []
            for redirect, delimiter, expands in pending:
                body = self._scan_heredoc_body(delimiter, strip_tabs=redirect.operator == "<<-", expands=expands)
                redirect.target = type(self)(body, self).scan_quoted_parts("") if expands else [(TEXT, body, True)]
            self.skip_blanks()

    def scan_word(self, delimiters: str = WORD_DELIMITERS) -> Word:
        """Return the word at the cursor, which is empty if a delimiter is next."""
        parts: Word = []
        while char := self.peek():
            if self.peek(2) in ("<(", ">("):
                self.index += 2
                parts.append((PROCESS_IN if char == "<" else PROCESS_OUT, self._scan_substitution(), True))
            elif char == "(" and char in delimiters and _ends_with_extglob_operator(parts):
                parts.append((OPAQUE, self.scan_bracketed(), True))
            elif char in delimiters:
                break
            elif char in "\\'\"$`":
                parts += self._scan_quote_or_expansion(char)
            else:
                _append_unquoted_text(parts, self._scan_until(delimiters + "\\'\"$`"))
            self.count_token()
        return parts

    def scan_quoted_parts(self, closer: str) -> Word:
        """Scan the inside of double quotes or, if `closer` is empty, a heredoc body."""
        parts: Word = [(TEXT, "", True)]
        while (char := self.peek()) != closer:
            self.count_token()
            if not char:
                raise self.build_error("a double quote is not closed")
            if char == "\\":
                escape = self.peek(2)
                self.index += len(escape)
                escaped = len(escape) == 2 and escape[1] in "$`\\\n" + closer
                parts.append((TEXT, escape[1].strip("\n") if escaped else escape, True))
            elif char in "$`":
                parts.append(self._scan_expansion(quoted=True))
            else:
                parts.append((TEXT, self._scan_until("\\$`" + closer), True))
        self.index += len(closer)
        return parts

    def scan_bracketed(self) -> Word:
        """Scan arithmetic, a subscript or an extended glob. Only the commands that it may run matter."""
        end = find_closing_bracket(self.text, self.index, _MAX_BRACKETED_LENGTH)
        if end < 0:
            raise self.build_error(f"`{_CLOSERS[self.peek()]}` is missing")
        inner = type(self)(self.text[self.index + 1 : end], self)
        inner.increase_depth()
        self.index = end + 1
        return inner.scan_quoted_parts("")

    def is_arithmetic_next(self) -> bool:
        """`((` can also open two subshells, but those are not closed by `))`."""
        if self.peek(2) != "((":
            return False
        end = find_closing_bracket(self.text, self.index + 1, _MAX_BRACKETED_LENGTH)
        return end > 0 and self.text[end : end + 2] == "))"

    def _scan_until(self, delimiters: str) -> str:
        text, start = self.text, self.index
        end, length = start + 1, len(text)
        while end < length and text[end] not in delimiters:
            end += 1
        self.index = end
        return text[start:end]

    def _find_line_end(self) -> int:
        end = self.text.find("\n", self.index)
        return len(self.text) if end < 0 else end

    def _scan_quote_or_expansion(self, char: str) -> Word:
        if self.accept("\\\n"):
            return []
        if char == "\\":
            escape = self.peek(2)
            self.index += len(escape)
            return [(TEXT, escape[-1], True)]
        if self.accept('"') or self.accept('$"'):
            return self.scan_quoted_parts('"')
        if self.accept("$'"):
            return [(TEXT, unescape(self._scan_escaped_until("'")).partition("\0")[0], True)]
        if char != "'":
            return [self._scan_expansion(quoted=False)]
        start, end = self.index + 1, self.text.find("'", self.index + 1)
        if end < 0:
            raise self.build_error("a single quote is not closed")
        self.index = end + 1
        return [(TEXT, self.text[start:end], True)]

    def _scan_escaped_until(self, closer: str) -> str:
        start = self.index
        while (char := self.peek()) != closer:
            if not char:
                raise self.build_error(f"a {closer} is not closed")
            self.index += 2 if char == "\\" else 1
        self.index += 1
        return self.text[start : self.index - 1]

    def _scan_expansion(self, *, quoted: bool) -> Part:
        if self.accept("`"):
            return (SUBSTITUTION, self._scan_backquoted(quoted=quoted), quoted)
        self.index += 1
        if self.is_arithmetic_next() or self.peek() == "[":
            return (OPAQUE, self.scan_bracketed(), True)
        if self.accept("("):
            return (SUBSTITUTION, self._scan_substitution(), quoted)
        if self.accept("{"):
            return (PARAMETER, self._scan_braced_parameter(quoted=quoted), quoted)
        name = self._scan_parameter_name(braced=False)
        return (PARAMETER, (name, "", []), quoted) if name else (TEXT, "$", True)

    def _scan_backquoted(self, *, quoted: bool) -> Node:
        segments = self._scan_escaped_until("`").split("\\\\")
        for char in '$`"' if quoted else "$`":
            segments = [segment.replace("\\" + char, char) for segment in segments]
        return type(self)("\\".join(segments), self).parse_sequence("")

    def _scan_substitution(self) -> Node:
        pending, self.heredocs = self.heredocs, []
        self.open_substitutions += 1
        body = self.parse_sequence(")")
        self.expect(")")
        self.open_substitutions -= 1
        self.heredocs = pending + self.heredocs
        return body

    def _scan_parameter_name(self, *, braced: bool) -> str:
        start, first = self.index, self.peek()
        if first and (first in "@*#?-$!" or (first.isdigit() and not braced)):
            self.index += 1
        else:
            while self.peek() and self.peek() in _NAME_CHARACTERS:
                self.index += 1
        return self.text[start : self.index]

    def _scan_braced_parameter(self, *, quoted: bool) -> tuple[str, str, Word]:
        """Return the name, operator and operand of `${...}`. Every unsupported operator is returned as `:`."""
        self.increase_depth()
        name = self._scan_parameter_name(braced=True)
        if self.peek(3) in ("[@]", "[*]", "[0]"):
            name += self.peek(3)
            self.index += 3
        operator = "" if self.peek() == "}" else next(filter(self.accept, _OPERATORS), ":")
        # Inside double quotes, single quotes around a default value do not prevent a substitution.
        has_literal_quotes = quoted and operator.lstrip(":") in ("-", "=", "+")
        operand: Word = []
        while not self.accept("}"):
            if not self.peek():
                raise self.build_error("`}` is missing")
            if has_literal_quotes and self.accept("'"):
                operand.append((TEXT, "'", True))
            else:
                operand += self.scan_word("}'" if has_literal_quotes else "}")
        self.depth -= 1
        return name, operator, operand

    def _scan_heredoc_body(self, delimiter: str, *, strip_tabs: bool, expands: bool) -> str:
        lines: list[str] = []
        continued: list[str] = []
        while self.index < len(self.text):
            end = self._find_line_end()
            line = self.text[self.index : end].lstrip("\t" if strip_tabs else "")
            if self.open_substitutions and line.startswith(delimiter + ")"):
                self.index = end - len(line) + len(delimiter)
                break
            self.index = min(end + 1, len(self.text))
            trailing_backslashes = len(line) - len(line.rstrip("\\"))
            if expands and trailing_backslashes % 2:
                continued.append(line[:-1])
                continue
            line, continued = "".join(continued) + line, []
            if line == delimiter:
                break
            lines.append(line + "\n")
        return "".join(lines + continued)


def find_closing_bracket(text: str, start: int, max_length: int) -> int:
    """Return the index of the bracket that closes the one at `start`, or -1."""
    opener, nesting = text[start], 0
    closer = _CLOSERS[opener]
    for index in range(start, min(start + max_length, len(text))):
        nesting += (text[index] == opener) - (text[index] == closer)
        if not nesting:
            return index
    return -1


def _append_unquoted_text(parts: Word, text: str) -> None:
    """Merge `text` with preceding unquoted text, so that a line continuation does not split a name."""
    if parts and is_unquoted_text(parts[-1]):
        text = parts.pop()[1] + text
    parts.append((TEXT, text, False))


def _ends_with_extglob_operator(parts: Word) -> bool:
    return bool(parts) and is_unquoted_text(parts[-1]) and parts[-1][1][-1] in "?*+@!"

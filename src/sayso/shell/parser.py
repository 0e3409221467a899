"""The grammar of bash: lists, pipelines, simple commands and redirects. Keywords are in `keywords`."""

from sayso.shell.scanner import WORD_DELIMITERS, Scanner
from sayso.shell.syntax import ARRAY, MAX_LENGTH, TEXT, Node, Redirect, get_assigned_name, get_literal_text, is_name
lazy from sayso.shell.keywords import parse_compound
lazy from sayso.shell.syntax import LimitError, Word

_REDIRECTS = ("&>>", "<<<", "<<-", "&>", "<<", "<>", "<&", ">>", ">|", ">&", "<", ">")
_OPENING_KEYWORDS = {"if", "for", "select", "while", "until", "case", "function", "coproc", "[["}
_CLOSING_KEYWORDS = {"then", "elif", "else", "fi", "do", "done", "esac", "}"}
_MAX_KEYWORD_LENGTH = 8
_MAX_REDIRECT_LENGTH = 32


def parse(text: str) -> Node:
    if len(text) > MAX_LENGTH:
        raise LimitError(f"it is longer than {MAX_LENGTH:,} characters")
    return Parser(text).parse_sequence("")


class Parser(Scanner):
    def peek_token(self) -> str:
        """Return the next keyword or operator without consuming it, or "" at the end of the text."""
        lookahead = self.peek(_MAX_KEYWORD_LENGTH + 3).replace("\\\n", "")
        if lookahead.startswith((";;", ";&")):
            return ";;"
        for length, char in enumerate(lookahead):
            if char in WORD_DELIMITERS:
                return lookahead[: length or 1]
        return lookahead

    def accept_keyword(self, keyword: str) -> bool:
        self.skip_blanks()
        return self.peek_token() == keyword and self.accept(keyword)

    def parse_sequence(self, *closers: str) -> Node:
        """Parse commands up to one of `closers`, which is not consumed."""
        self.increase_depth()
        items = []
        self.skip_lines()
        while self.peek_token() not in closers:
            if not self.peek():
                raise self.build_error(f"`{closers[-1]}` is missing")
            item = self._parse_chain()
            if self.accept("&"):
                item = Node("background", item)
            elif self.peek_token() not in closers and self.peek() not in ("\n", "") and not self.accept(";"):
                raise self.build_error(f"`{self.peek_token()}` is unexpected")
            items.append(item)
            self.skip_lines()
        self.depth -= 1
        return items[0] if len(items) == 1 else Node("sequence", *items)

    def parse_enclosed(self, closer: str) -> Node:
        body = self.parse_sequence(closer)
        self.expect(closer)
        return body

    def parse_command(self) -> Node:
        self.skip_blanks()
        token = self.peek_token()
        if token in _CLOSING_KEYWORDS:
            raise self.build_error(f"`{token}` is unexpected")
        if token in _OPENING_KEYWORDS:
            node = parse_compound(self, token)
        elif self.is_arithmetic_next():
            node = Node("test", words=[self.scan_bracketed()])
        elif self.accept("("):
            node = Node("subshell", self.parse_enclosed(")"))
        elif self.accept_keyword("{"):
            node = Node("group", self.parse_enclosed("}"))
        else:
            return self._parse_simple()
        while self._parse_redirect(node):
            pass
        return node

    def parse_function_body(self, name: str) -> Node:
        if self.accept("("):
            self.skip_blanks()
            self.expect(")")
        self.skip_lines()
        self.increase_depth()
        body = self.parse_command()
        self.depth -= 1
        return Node("function", body, text=name)

    def expect_word(self) -> Word:
        self.skip_blanks()
        word = self.scan_word()
        if not word:
            raise self.build_error("a word is missing")
        return word

    def _parse_chain(self) -> Node:
        operands, operators = [self._parse_pipeline()], []
        while (operator := self.peek(2)) in ("&&", "||"):
            self.index += 2
            self.skip_lines()
            operators.append(operator)
            operands.append(self._parse_pipeline())
        if not operators:
            return operands[0]
        chain = Node("chain", *operands)
        chain.operators = operators
        return chain

    def _parse_pipeline(self) -> Node:
        negated = False
        while True:
            if self.accept_keyword("!"):
                negated = not negated
            elif self.accept_keyword("time"):
                self.accept_keyword("-p")
            else:
                break
        stages = [self.parse_command()]
        while self.peek(2) != "||" and (self.accept("|&") or self.accept("|")):
            self.skip_lines()
            stages.append(self.parse_command())
        node = stages[0] if len(stages) == 1 else Node("pipeline", *stages)
        return Node("negation", node) if negated else node

    def _parse_simple(self) -> Node:
        node, start = Node("simple"), self.index
        while True:
            if self._parse_redirect(node):
                continue
            word = self.scan_word()
            if not word:
                break
            if self.peek() == "(" and get_assigned_name(word) and get_literal_text(word).endswith("="):
                word.append((ARRAY, self._parse_array(), False))
            node.words.append(word)
        if self.peek() == "(" and len(node.words) == 1 and get_literal_text(node.words[0]):
            return self.parse_function_body(get_literal_text(node.words[0]))
        if not node.words and not node.redirects:
            message = f"`{self.peek_token()}` is unexpected" if self.peek().strip() else "a command is missing"
            raise self.build_error(message)
        node.text = self.text[start : self.index].strip()
        return node

    def _parse_array(self) -> list[Word]:
        self.expect("(")
        words = []
        self.skip_lines()
        while not self.accept(")"):
            words.append(self.expect_word())
            self.skip_lines()
        return words

    def _parse_redirect(self, node: Node) -> bool:
        """Add the next redirect to `node`, and return whether there was one."""
        self.skip_blanks()
        lookahead = self.peek(_MAX_REDIRECT_LENGTH)
        name, brace, rest = lookahead[1:].partition("}")
        if not (lookahead[:1] == "{" and brace and is_name(name)):  # as in `exec {log}>file`
            rest = lookahead.lstrip("0123456789")
        descriptor = lookahead[: len(lookahead) - len(rest)]
        if not rest.startswith(_REDIRECTS) or rest.startswith(("<(", ">(")) or (descriptor and rest[0] == "&"):
            return False
        operator = next(candidate for candidate in _REDIRECTS if rest.startswith(candidate))
        self.index += len(descriptor) + len(operator)
        start = self.index
        redirect = Redirect(descriptor, operator, self.expect_word())
        if operator in ("<<", "<<-"):
            source_text = self.text[start : self.index].strip()
            is_literal = all(kind == TEXT for kind, _, _ in redirect.target)
            delimiter = "".join(part[1] for part in redirect.target) if is_literal else source_text.replace('"', "")
            self.heredocs.append((redirect, delimiter, delimiter == source_text))
            redirect.target = []
        node.redirects.append(redirect)
        return True

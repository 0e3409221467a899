"""The grammar of commands that start with a keyword. Most strings have none, so this is imported lazily."""

from sayso.shell.syntax import PARAMETER, TEXT, UNKNOWN, Node, get_literal_text
lazy from sayso.shell.parser import Parser
lazy from sayso.shell.syntax import Word


def parse_compound(parser: Parser, keyword: str) -> Node:
    parser.expect(keyword)
    parser.skip_blanks()
    parser.increase_depth()
    node = _PARSERS[keyword](parser)
    parser.depth -= 1
    return node


def _parse_if(parser: Parser) -> Node:
    children: list[Node] = []
    while not children or parser.accept("elif"):
        children += [parser.parse_enclosed("then"), parser.parse_sequence("elif", "else", "fi")]
    if parser.accept("else"):
        children.append(parser.parse_sequence("fi"))
    parser.expect("fi")
    return Node("if", *children)


def _parse_while(parser: Parser) -> Node:
    return Node("while", parser.parse_enclosed("do"), parser.parse_enclosed("done"))


def _parse_for(parser: Parser) -> Node:
    if parser.is_arithmetic_next():
        return Node("while", Node("test", words=[parser.scan_bracketed()]), _parse_loop_body(parser))
    name = get_literal_text(parser.expect_word())
    parser.skip_lines()
    values: list[Word] = _parse_words(parser) if parser.accept_keyword("in") else [[(PARAMETER, ("@", "", []), True)]]
    return Node("for", _parse_loop_body(parser), words=values, text=name)


def _parse_select(parser: Parser) -> Node:
    loop = _parse_for(parser)
    loop.words.append([(TEXT, UNKNOWN, True)])
    return loop


def _parse_words(parser: Parser) -> list[Word]:
    words = []
    parser.skip_blanks()
    while word := parser.scan_word():
        words.append(word)
        parser.skip_blanks()
    return words


def _parse_loop_body(parser: Parser) -> Node:
    parser.skip_blanks()
    parser.accept(";")
    parser.skip_lines()
    if parser.accept_keyword("{"):
        return parser.parse_enclosed("}")
    parser.expect("do")
    return parser.parse_enclosed("done")


def _parse_case(parser: Parser) -> Node:
    subject = parser.expect_word()
    parser.skip_lines()
    parser.expect("in")
    arms = []
    parser.skip_lines()
    while not parser.accept_keyword("esac"):
        arms.append(_parse_case_arm(parser))
        parser.skip_lines()
    return Node("case", *arms, words=[subject])


def _parse_case_arm(parser: Parser) -> Node:
    """The node's `text` is the arm's terminator."""
    parser.accept("(")
    patterns = _parse_words(parser)
    while parser.accept("|"):
        patterns += _parse_words(parser)
    parser.expect(")")
    body = parser.parse_sequence(";;", "esac")
    terminator = next((candidate for candidate in (";;&", ";;", ";&") if parser.accept(candidate)), ";;")
    return Node("arm", body, words=patterns, text=terminator)


def _parse_function(parser: Parser) -> Node:
    name = get_literal_text(parser.expect_word())
    parser.skip_blanks()
    return parser.parse_function_body(name)


def _parse_coprocess(parser: Parser) -> Node:
    start = parser.index
    is_named_group = parser.peek_token() != "{" and parser.scan_word() and parser.accept_keyword("{")
    if is_named_group:
        return Node("background", parser.parse_enclosed("}"))
    parser.index = start
    return Node("background", parser.parse_command())


def _parse_test(parser: Parser) -> Node:
    """Between `[[` and `]]`, operators are words."""
    words: list[Word] = []
    while not parser.accept_keyword("]]"):
        if not parser.peek():
            raise parser.build_error("`]]` is missing")
        word = parser.scan_word(" \t\n") if words and get_literal_text(words[-1]) == "=~" else parser.scan_word()
        if not word:
            word = [(TEXT, parser.peek(), False)]
            parser.index += 1
        words.append(word)
        parser.skip_lines()
    return Node("test", words=words)


_PARSERS = {
    "if": _parse_if,
    "while": _parse_while,
    "until": _parse_while,
    "for": _parse_for,
    "select": _parse_select,
    "case": _parse_case,
    "function": _parse_function,
    "coproc": _parse_coprocess,
    "[[": _parse_test,
}

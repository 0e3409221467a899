"""sed, awk and perl, which only read unless their flags or scripts write files or run commands."""

from sayso.programs.records import OPAQUE, READS, RUNS
from sayso.shell.syntax import MAX_ITERATIONS, UNKNOWN
lazy from sayso.programs.invocation import Invocation
lazy from sayso.programs.unwrap import Unwrapper

_SED_ADDRESS_CHARACTERS = "0123456789$,~+! \tIM" + UNKNOWN
_SED_SAFE_COMMANDS = "{}=dDgGhHlnNpPqQxzF;\n"
_PERL_SAFE_WORDS = (
    "print printf say if unless else elsif while for foreach and or not next last exit chomp join split length lc uc "
    "eq ne my defined BEGIN END eof"
)
# These evaluate code inside a string or a pattern, or change which files are edited.
_PERL_UNSAFE_TEXT = ("@{", "${\\", "(?{", "(??{", "$^", "@ARGV", "$ARGV[", UNKNOWN)
_PERL_CLOSING_DELIMITERS = {"{": "}", "(": ")", "[": "]"}


def handle_sed(invocation: Invocation, unwrapper: Unwrapper) -> None:
    suffixes, operands = invocation.options.get_values("-i -I --in-place"), invocation.operands
    if suffixes == [""] and operands[:1] in ([""], [".bak"]):  # BSD sed takes the suffix as a separate argument
        suffixes, operands = operands[:1], operands[1:]
    script, paths = _read_script(invocation, unwrapper, operands, "-e --expression")
    if suffixes:
        _edit_in_place(invocation, paths, suffixes[-1])
    written_paths = None if script.strip() == UNKNOWN else _parse_sed_writes(script)
    if written_paths is None:
        invocation.effect, invocation.note = OPAQUE, "its script may run a command"
    for path in written_paths or ():
        invocation.add_write(path)


def handle_awk(invocation: Invocation, unwrapper: Unwrapper) -> None:
    script, paths = _read_script(invocation, unwrapper, invocation.operands, "-e --source")
    if "inplace" in invocation.options.get_values("-i --include"):
        _edit_in_place(invocation, paths, "")
    code, strings = _extract_awk_strings(script)
    if "system(" in code.replace(" ", "") or "|" in code.replace("||", "") or code.strip() == UNKNOWN:
        invocation.effect, invocation.note = RUNS, "its script runs a command"
        for text in strings[:MAX_ITERATIONS]:
            if f'system("{text}")' in script:
                unwrapper.follow_side_command(invocation, text)
    string_count = 0
    for statement in code.replace("}", ";").replace("\n", ";").split(";"):
        string_count += statement.count('"')
        print_arguments = statement.partition("print")[2]
        if ">" in _remove_parenthesized(print_arguments):
            is_literal = print_arguments.rpartition(">")[2].strip() == '"'
            invocation.add_write(strings[string_count - 1] if is_literal else UNKNOWN)


def handle_perl(invocation: Invocation, unwrapper: Unwrapper) -> None:
    """Ruby has the same `-e` and `-i` flags, so it uses this handler too."""
    options, operands = invocation.options, invocation.operands
    scripts = options.get_values("-e -E")
    if options.has("-i"):
        _edit_in_place(invocation, operands if scripts else operands[1:], options.get_last_value("-i"))
    opens_pipe = any(path.strip().endswith("|") or path.strip().startswith((">", "|")) for path in operands)
    is_inline = invocation.canonical_argv[0] == "perl" and scripts and not options.has("-M -m")
    if is_inline and not opens_pipe and _is_perl_filter("\n".join(scripts)):
        invocation.effect = READS


def _read_script(
    invocation: Invocation, unwrapper: Unwrapper, operands: list[str], script_flags: str
) -> tuple[str, list[str]]:
    """Return the script and the input files."""
    scripts = invocation.options.get_values(script_flags)
    scripts += [unwrapper.read_file(invocation, path) or UNKNOWN for path in invocation.options.get_values("-f --file")]
    return ("\n".join(scripts), operands) if scripts else ("".join(operands[:1]), operands[1:])


def _edit_in_place(invocation: Invocation, paths: list[str], backup_suffix: str) -> None:
    for path in paths:
        invocation.add_write(path)
        if backup_suffix and UNKNOWN not in path:
            invocation.add_write(path + backup_suffix)


def _skip_delimited(script: str, index: int, delimiter: str, *, is_regex: bool = False) -> int:
    """Return the index after the next unescaped `delimiter`, or one past the end. In a regex, `[...]` escapes it."""
    while index < len(script) and script[index] != delimiter:
        class_end = script.find("]", index + 2, index + 200) if is_regex and script[index] == "[" else -1
        if class_end > 0:
            index = class_end + 1
        else:
            index += 2 if script[index] == "\\" else 1
    return index + 1


def _skip_characters(script: str, index: int, characters: str) -> int:
    while index < len(script) and script[index] in characters:
        index += 1
    return index


def _parse_sed_writes(script: str) -> list[str] | None:
    """Return the files of the `w` commands, or None if there is an `e` command or an unknown one."""
    paths, index = [], 0
    while index < len(script):
        command, index = script[index], index + 1
        delimiter = script[index : index + 1]
        if command == "/":
            index = _skip_delimited(script, index, "/", is_regex=True)
        elif command == "\\":
            index = _skip_delimited(script, index + 1, delimiter, is_regex=True)
        elif command in "sy":
            index = _skip_delimited(script, index + 1, delimiter, is_regex=True)
            index = _skip_characters(script, _skip_delimited(script, index, delimiter), "gpiImM0123456789")
        elif command in "wW":
            start, index = index, _skip_delimited(script, index, "\n")
            paths.append(script[start:index].strip())
        elif command in "aicrR#":
            index = _skip_delimited(script, index, "\n")
        elif command in ":btT":
            while index < len(script) and script[index] not in ";\n":
                index += 1
        elif command not in _SED_ADDRESS_CHARACTERS + _SED_SAFE_COMMANDS:
            return None
    return paths


def _extract_awk_strings(script: str) -> tuple[str, list[str]]:
    """Return `script` with each string reduced to one `"` and each regex to one `/`, and the strings."""
    code, strings, index, previous = [], [], 0, ""
    while index < len(script):
        char, index = script[index], index + 1
        if char == '"':
            start, index = index, _skip_delimited(script, index, '"')
            strings.append(script[start : index - 1])
        elif char == "/" and previous in "~(,;{}!&|":
            index = _skip_delimited(script, index, "/", is_regex=True)
        code.append(char)
        if not char.isspace():
            previous = char
    return "".join(code), strings


def _remove_parenthesized(code: str) -> str:
    depth, characters = 0, []
    for char in code:
        depth += {"(": 1, ")": -1}.get(char, 0)
        if depth <= 0:
            characters.append(char)
    return "".join(characters)


def _is_perl_filter(script: str) -> bool:
    """Return whether `script` only matches, substitutes and prints."""
    if any(text in script for text in _PERL_UNSAFE_TEXT):
        return False
    index, previous = 0, ";"
    while index < len(script):
        start, index = index, _skip_perl_token(script, index)
        token = script[start:index]
        follows_value = previous[0] in "$@)]}\"'" or previous[0].isdigit()
        if token == "$":  # a punctuation variable such as `$.` or `$&`
            index += 1
        elif token in ("s", "m", "tr", "y"):
            index, token = _skip_perl_regex(script, index, has_replacement=token != "m"), '"'
        elif token == "/" and not follows_value:
            index, token = _skip_perl_regex(script, start, has_replacement=False), '"'
        elif token in ("'", '"'):
            index = _skip_delimited(script, index, token)
        elif _is_unsafe_perl_token(token, context=script[start - 1 : index + 1]):
            return False
        previous = token.strip() or previous
    return True


def _skip_perl_token(script: str, index: int) -> int:
    """Return the index after the word, variable or single character at `index`."""
    is_word = script[index].isalnum() or script[index] in "$@_"
    index += 1
    while is_word and index < len(script) and (script[index].isalnum() or script[index] == "_"):
        index += 1
    return index


def _is_unsafe_perl_token(token: str, context: str) -> bool:
    """`context` is `token` with one character on each side."""
    if token[0].isalpha() or token[0] == "_":
        return token not in _PERL_SAFE_WORDS.split()
    return token in ("`", "#", "\\") or (token == "&" and "&&" not in context)


def _skip_perl_regex(script: str, index: int, *, has_replacement: bool) -> int:
    """Return the index after a regex, its replacement and its flags. The flag `e` runs code, so it is not skipped."""
    opener = script[index : index + 1]
    closer = _PERL_CLOSING_DELIMITERS.get(opener, opener)
    index = _skip_delimited(script, index + 1, closer)
    if has_replacement:
        index = _skip_delimited(script, index if opener == closer else index + 1, closer)
    return _skip_characters(script, index, "gimsxrd")

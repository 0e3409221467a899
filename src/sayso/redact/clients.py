"""Find the secrets that command-line clients take in short options, positional arguments or standard input.

Long options that name a secret, such as `--password`, need no entry: `patterns` finds them for any program.
"""

from sayso.redact import markers
from sayso.redact.markers import Span, Spans, find_all
lazy from sayso.redact.patterns import is_random_string, is_reference

_MAX_COMMAND_LENGTH = 4096
_QUOTES = "\"'"
_COMMAND_ENDS = ";&|<>`\n"


def find_client_secrets(text: str) -> Spans:
    for program in markers.find_client_names(text):
        end = 0
        for start in find_all(text, f"{program} "):
            if start >= end and not text[start - 1 : start].isalnum():
                arguments = _split_arguments(text, start + len(program))
                end = arguments[-1][1] if arguments else end
                yield from _drop_references(text, _find_in_arguments(text, program, arguments))
    yield from _drop_references(text, _find_stdin_secrets(text))


def _split_arguments(text: str, index: int) -> list[Span]:
    """The spans of the shell words from `index` to the end of the command, which may be quoted or inside prose."""
    limit = min(len(text), index + _MAX_COMMAND_LENGTH)
    spans, start = [], index
    while index < limit and text[index] not in _COMMAND_ENDS:
        if text[index] in " \t" or text.startswith("\\\n", index):
            spans.append((start, index))
            index += text[index] == "\\"
            start = index + 1
        elif text[index] == "\\":
            index += 1
        elif text[index] in _QUOTES:
            closing = text.find(text[index], index + 1, limit)
            if index > start and (closing < 0 or text[index + 1] in " ;)"):
                break  # The quote closes a string that contains the command.
            index = max(index, closing)
        index += 1
    return [(start, end) for start, end in (*spans, (start, min(index, limit))) if end > start]


def _find_in_arguments(text: str, program: str, spans: list[Span]) -> Spans:
    arguments = [text[start:end] for start, end in spans]
    for programs, subcommand, options in markers.CLIENTS:
        if program in programs.split() and (not subcommand or subcommand in arguments):
            first = arguments.index(subcommand) if subcommand else 0
            for option in options.split():
                values = [*_find_option_values(text, option, spans[first:])]
                # sshpass is followed by another command, in which `-p` is a port.
                yield from values[:1] if program == "sshpass" else values
    for name, subcommand, position in markers.POSITIONAL_SECRETS:
        if program == name and subcommand in arguments:
            operands = [span for span in spans[arguments.index(subcommand) + 1 :] if text[span[0]] != "-"]
            yield from operands[position : position + 1]


def _find_option_values(text: str, option: str, spans: list[Span]) -> Spans:
    name = option.rstrip(":%=,+")
    suffix = option[len(name) :]
    for index, (start, end) in enumerate(spans):
        argument = text[start:end]
        # In a cluster such as `curl -sSu user:password`, the last option takes the value.
        is_cluster = len(name) == 2 and suffix == ":" and argument[1:].isalpha() and argument[0] + argument[-1] == name
        if argument == name or is_cluster:
            if suffix == "+" or index + 1 == len(spans) or text[spans[index + 1][0]] == "-":
                continue
            value = spans[index + 1]
        elif argument.startswith(f"{name}="):
            value = start + len(name) + 1, end
        elif len(name) == 2 and argument.startswith(name):
            value = start + len(name), end
        else:
            continue
        yield from _split_value(text, _strip_quotes(text, value), suffix.strip("+"))


def _split_value(text: str, span: Span, separator: str) -> Spans:
    start, end = span
    if not separator:
        yield span
    elif (index := text.find(separator, start, end)) >= 0:
        yield index + 1, end
        # With no password, as in `curl -u KEY:`, the user name is the secret.
        if separator == ":" and (index + 1 == end or is_random_string(text[start:index])):
            yield start, index


def _find_stdin_secrets(text: str) -> Spans:
    """What `echo`, `printf` or a here-string feeds to a command that reads a secret."""
    for marker in markers.STDIN_MARKERS:
        for index in find_all(text, marker):
            start = max(0, index - _MAX_COMMAND_LENGTH)
            pipe = text.rfind("|", start, index)
            producer = max(text.rfind(name, start, max(pipe, 0)) for name in ("echo ", "printf "))
            if producer >= 0 and not any(char in text[pipe:index] for char in ";&\n"):
                arguments = _split_arguments(text, producer)
                if len(arguments) > 1 and not text[arguments[-1][1] : pipe].strip(" \\\n"):
                    yield arguments[-1]
            end = index + len(text[index : index + _MAX_COMMAND_LENGTH].partition("\n")[0])
            if (here_string := text.find("<<<", index, end)) >= 0:
                yield from _split_arguments(text, here_string + len("<<<"))[:1]


def _strip_quotes(text: str, span: Span) -> Span:
    start, end = span
    is_quoted = end - start > 1 and text[start] in _QUOTES and text[end - 1] == text[start]
    return (start + 1, end - 1) if is_quoted else span


def _drop_references(text: str, spans: Spans) -> Spans:
    unquoted = (_strip_quotes(text, span) for span in spans)
    return ((start, end) for start, end in unquoted if not is_reference(text[start:end]))

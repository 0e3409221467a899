"""Test results from a runner's output, parsed as a stream in constant memory."""

import codecs
import re
from functools import cache

from sayso.model.evidence import TestCounts
from sayso.programs.catalogue import list_programs
from sayso.programs.summary_parser import AT_LEAST, SummaryParser

MAX_LINE_CHARACTERS = 1000  # no summary is longer, so the rest of a line is dropped

_COLOUR = re.compile(r"\x1b\[[0-9;?]{0,40}[A-Za-z]")
# The prefix that mise, turbo, `pnpm -r` and Docker Compose add to each line of a task's output.
_TASK_PREFIX = re.compile(r"\[[\w:./@-]+\] |[\w./@-]+[: ]test[\w:-]*: |[\w.-]+-\d+ +\| ")


def normalize_line(line: str) -> str:
    line = strip_colour(line[:MAX_LINE_CHARACTERS]).strip()
    prefix = _TASK_PREFIX.match(line)
    return line[prefix.end() :].lstrip() if prefix else line


def strip_colour(text: str) -> str:
    return _COLOUR.sub("", text) if "\x1b" in text else text


@cache
def _list_parser_types() -> list[tuple[str, type[SummaryParser]]]:
    return [(stack, program.summary_parser()) for program, stack in list_programs() if program.summary_parser]


def get_runner_languages(counts: TestCounts) -> set[str]:
    runners = counts.runner.removesuffix(AT_LEAST).split(" + ")
    return {language for language, parser in _list_parser_types() if parser.runner in runners}


class OutputParser:
    """Parses a command's output from chunks of any size. With `language`, only that language's runners are read."""

    def __init__(self, language: str = "") -> None:
        self._parsers = [
            parser_type(is_only_language=bool(language))
            for parser_language, parser_type in _list_parser_types()
            if language in ("", parser_language)
        ]
        self._decoder = codecs.getincrementaldecoder("utf-8")(errors="replace")
        self._partial_line = ""

    def feed(self, chunk: bytes | str) -> None:
        text = self._partial_line + (chunk if isinstance(chunk, str) else self._decoder.decode(chunk))
        complete_lines, _, partial_line = text.replace("\r", "\n").rpartition("\n")
        self._partial_line = partial_line[:MAX_LINE_CHARACTERS]
        self._parse_lines(complete_lines)

    def get_counts(self, *, cut: bool = False) -> TestCounts | None:
        """Return the sum of all summaries, or None if there was none. `cut` means that output may be missing."""
        results = self._finish_parsing()
        if not results:
            return None
        is_lower_bound = any(
            counts.runner.endswith(AT_LEAST) or (cut and not parser.has_single_summary) for parser, counts in results
        )
        runners = " + ".join(counts.runner.removesuffix(AT_LEAST) for _, counts in results)
        return TestCounts(
            runners + AT_LEAST if is_lower_bound else runners,
            sum(counts.passed for _, counts in results),
            sum(counts.failed for _, counts in results),
            sum(counts.skipped for _, counts in results),
        )

    @property
    def failed_tests(self) -> tuple[str, ...]:
        """The names as printed, from the runners whose summary reports a failure. The list may be incomplete."""
        return tuple(name for parser, counts in self._finish_parsing() if counts.failed for name in parser.failed_tests)

    def _finish_parsing(self) -> list[tuple[SummaryParser, TestCounts]]:
        """Parse the last line, and return the parsers that found a summary."""
        self._parse_lines(self._partial_line)
        self._partial_line = ""
        return [(parser, counts) for parser in self._parsers if (counts := parser.get_counts())]

    def _parse_lines(self, text: str) -> None:
        # Most of a long output concerns no runner, and one search of it is far faster than one for each line.
        text = strip_colour(text)
        keywords = [(keyword, parser) for parser in self._parsers for keyword in parser.keywords if keyword in text]
        if not keywords:
            return
        for line in text.split("\n"):
            for parser in {parser for keyword, parser in keywords if keyword in line}:
                parser.parse_line(normalize_line(line))


def read_counts(output: str, language: str = "", *, cut: bool = False) -> TestCounts | None:
    parser = OutputParser(language)
    parser.feed(output)
    return parser.get_counts(cut=cut)


def read_failed_tests(output: str, language: str = "") -> tuple[str, ...]:
    parser = OutputParser(language)
    parser.feed(output)
    return parser.failed_tests

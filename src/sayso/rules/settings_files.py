"""Extract values from deployment settings. The files have many formats, so they are read line by line."""

import re

from sayso.languages.core.facts import StringLiteral
from sayso.tree.base import get_basename

_SUFFIXES = (
    ".yaml", ".yml", ".toml", ".json", ".jsonc", ".ini", ".cfg", ".conf", ".properties", ".tf", ".tfvars", ".sh",
    ".bash", ".mk", "makefile", "dockerfile",
)  # fmt: skip
# A tool writes these, or they describe somebody else's service.
_NOT_SETTINGS = r"(?:^|[./_-])(?:lock|schemas?|openapi|swagger|locales?|i18n|translations?|cassettes?)(?:$|[./_-])"
_SETTING = r"""([\w.-]+)["']?[ \t]*(?::?=|:(?!//))[ \t]*["']?([^\s"']+)"""
_MAX_LINE_LENGTH = 2000


def is_settings_file(path: str) -> bool:
    path = path.lower()
    has_settings_name = path.endswith(_SUFFIXES) or get_basename(path).startswith("dockerfile.")
    return has_settings_name and not re.search(_NOT_SETTINGS, path)


def parse_setting_values(text: str) -> list[StringLiteral]:
    values = []
    for line_number, line in enumerate(text.split("\n"), 1):
        if len(line) <= _MAX_LINE_LENGTH:
            code = re.split(r"(?:^|\s)(?:#|//|;)", line, maxsplit=1)[0]
            pairs = (re.match(_SETTING, code[word.start() :]) for word in re.finditer(r"[\w.-]+", code))
            values += [StringLiteral(pair[2], line_number, pair[1]) for pair in pairs if pair]
    return values

"""Go."""

from sayso.languages.stacks import STACKS

SOURCES = STACKS["go"].source_suffixes
PROJECT_FILES = ("go.mod", "go.sum", "go.work", "go.work.sum", "vendor/modules.txt")

"""Rust."""

from sayso.languages.stacks import STACKS

SOURCES = STACKS["rust"].source_suffixes
PROJECT_FILES = ("Cargo.toml", "Cargo.lock")

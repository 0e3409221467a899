"""The description of each rule, from rules.toml."""

import tomllib
from difflib import get_close_matches
from functools import cache
from importlib.resources import files
from typing import NamedTuple

from sayso.errors import SaysoError


class Rule(NamedTuple):
    group: str
    effect: str
    summary: str
    example: str
    fix: str


@cache
def load_rules() -> dict[str, Rule]:
    groups = tomllib.loads(files("sayso.reporters").joinpath("rules.toml").read_text(encoding="utf-8"))
    return {name: Rule(group, **fields) for group, rules in groups.items() for name, fields in rules.items()}


def get_rule(name: str) -> Rule:
    if name not in load_rules():
        hint = "".join(f"; did you mean `{match}`?" for match in get_close_matches(name, load_rules(), n=1))
        raise SaysoError(f"no rule `{name}`{hint or '.'} `sayso explain` lists them.")
    return load_rules()[name]


def serialize_rule(name: str, rule: Rule) -> dict[str, str]:
    description = {"summary": rule.summary, "example": rule.example, "fix": rule.fix}
    return {"rule": name, "group": rule.group, "effect": rule.effect, **description}

"""Look up a rule, with an example and its fix. With no rule, list them all.

examples:
  sayso explain
  sayso explain test-gutted
"""

import argparse
from itertools import groupby

from sayso.cli.output import print_json
from sayso.reporters.catalogue import get_rule, load_rules, serialize_rule


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("rule", nargs="?", metavar="RULE", help="a rule id, as findings and refusals give it")


def run(args: argparse.Namespace) -> int:
    rules = {args.rule: get_rule(args.rule)} if args.rule else load_rules()
    if args.json:
        print_json({"rules": [serialize_rule(name, rule) for name, rule in rules.items()]})
    elif args.rule:
        rule = rules[args.rule]
        print(f"{args.rule}: {rule.summary}\n\nEffect:  {rule.effect}\nExample: {rule.example}\nFix:     {rule.fix}")
    else:
        for group, names in groupby(rules, key=lambda name: rules[name].group):
            print(group, *(f"  {name:<17} {rules[name].summary}" for name in names), sep="\n")
    return 0

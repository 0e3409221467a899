"""Print the JSON Schema of a file format, for editors and validators.

examples:
  sayso schema policy > sayso.schema.json
  sayso schema verdict
"""

import argparse
from importlib.resources import files

_SCHEMAS = files("sayso.reporters") / "schemas"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("name", choices=sorted(file.name.removesuffix(".json") for file in _SCHEMAS.iterdir()))


def run(args: argparse.Namespace) -> int:
    print((_SCHEMAS / f"{args.name}.json").read_text(encoding="utf-8"), end="")
    return 0

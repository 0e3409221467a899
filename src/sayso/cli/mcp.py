"""Serve the Model Context Protocol on standard input and output. Needs the `mcp` extra.

Its tools are status, judge_command, gate_patch, check and propose_pin. None of them pins or runs anything.

example:
  claude mcp add sayso -- sayso mcp
"""

import argparse
from importlib.util import find_spec

from sayso.errors import SaysoError
lazy from sayso.cli.mcp_tools import create_server


def run(args: argparse.Namespace) -> int:
    if find_spec("mcp") is None:
        raise SaysoError("`sayso mcp` needs the mcp extra; in sayso's source directory, run `pip install '.[mcp]'`")
    create_server(args.root).run("stdio")
    return 0

import random

from sayso.languages.core.syntax import walk_nodes
from sayso.languages.node.source.parsing import Dialect, Source

SNIPPETS = ("let a = 1\n", "// é\n", "function f() {\n  g(`\n${a}\n`)\n}\n", "\n", "(b)\n", "/*\n", "*/\n", "if (a)\n")


def list_nodes(source):
    return [(node.type, node.byte_range, node.start_point) for node in walk_nodes(source.root)]


def test_an_incremental_parse_equals_a_full_parse():
    rng = random.Random(6)
    for _ in range(300):
        old = rng.choices(SNIPPETS, k=12)
        new = "".join(rng.choice(SNIPPETS) if rng.random() < 0.2 else text for text in old if rng.random() < 0.9)
        base = Source("".join(old), Dialect.TS)
        assert list_nodes(Source(new, Dialect.TS, base=base)) == list_nodes(Source(new, Dialect.TS))

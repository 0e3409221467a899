import random
from fnmatch import fnmatchcase

import pytest

from sayso.paths.globs import ends_with_glob, matches_glob
from sayso.paths.wildcards import matches_wildcard


def test_wildcards_agree_with_fnmatch():
    generator = random.Random(1)
    tokens = ["a", "b", "/", "*", "?", "[ab]", "[!a]", "[a-c]", "[]a]"]
    for _ in range(3000):
        pattern = "".join(generator.choices(tokens, k=generator.randrange(5)))
        text = "".join(generator.choices("abc/]", k=generator.randrange(5)))
        assert matches_wildcard(pattern, text) == fnmatchcase(text, pattern), (pattern, text)


@pytest.mark.parametrize(
    ("pattern", "match", "mismatch"), [(r"a\*", "a*", "ab"), ("[^a]", "b", "a"), ("v[[:digit:]]", "v1", "va")]
)
def test_wildcards_have_the_shell_extensions(pattern, match, mismatch):
    assert matches_wildcard(pattern, match) and not matches_wildcard(pattern, mismatch)


@pytest.mark.parametrize(
    ("pattern", "match", "mismatch"),
    [
        ("packages/*", "packages/a", "packages/a/b"),
        ("./packages/*/", "packages/a", "packages"),
        ("packages/**", "packages/a/b", "apps/a"),
        ("spec/**/*_spec.rb", "spec/a_spec.rb", "lib/spec/a_spec.rb"),
        ("**/a/**/b", "x/a/y/a/b", "x/b/a"),
    ],
)
def test_matches_glob(pattern, match, mismatch):
    assert matches_glob(pattern, match) and not matches_glob(pattern, mismatch)


@pytest.mark.parametrize(
    ("pattern", "match", "mismatch"),
    [
        ("Makefile", "a/Makefile", "a/NotMakefile"),
        ("*.mk", "a/b.mk", "a.mk/b"),
        ("?.mk", "a/b.mk", "a/bb.mk"),
        ("exe/*", "gem/exe/run", "exe/a/run"),
        (".github/workflows/*.yml", ".github/workflows/ci.yml", "workflows/ci.yml"),
    ],
)
def test_ends_with_glob(pattern, match, mismatch):
    assert ends_with_glob(match, (pattern,)) and not ends_with_glob(mismatch, (pattern,))

import pytest

from tests.languages.node.conformance import format_manifest

HALF = "function half(n) {\n  return n / 2; // rounds nothing\n}\n"
SHOW = "export const show = (n) => `//${half(n)}`.replace(/\\/'/, '');\n"
FILES = {"package.json": format_manifest(), "a.js": HALF + SHOW, "b.vue": "<script>let a</script><p>one</p>"}


@pytest.mark.parametrize(
    ("edits", "leaf"),
    [
        pytest.param(
            {"a.js": HALF.replace(" // rounds nothing", "") + "/* it's `text` */\n" + SHOW}, "A", id="comments"
        ),
        pytest.param({"a.js": (HALF + SHOW).replace("half", "halve")}, "A", id="rename"),
        pytest.param(
            {"a.js": "import { half } from './half.js';\n" + SHOW, "half.js": f"export {HALF}"}, "A", id="move"
        ),
        pytest.param({"a.js": HALF.replace("return ", "return\n") + SHOW}, "B", id="line break after return"),
        pytest.param({"a.js": HALF + SHOW.replace("`//", "`// ")}, "B", id="template text"),
        pytest.param({"a.js": HALF + SHOW.replace("/'/", "/ '/")}, "B", id="regex text"),
        pytest.param({"a.js": HALF + SHOW.removeprefix("export ")}, "B", id="removed export"),
        pytest.param({"b.vue": "<script>let a</script><p>two</p>"}, "B", id="component markup"),
    ],
)
def test_only_a_change_that_keeps_behaviour_is_leaf_a(make_gate, edits, leaf):
    assert make_gate(FILES)(edits).leaf == leaf


def format_caller(body):
    return f"export async function run(job, limit) {{\n  const wait = 5;\n  {body}\n}}\n"


LOOP = "for (let n = 0; n < limit; n++) { if (await job()) return n; }\nreturn -1;"
RETRY = f"export async function retry(job, most) {{ {LOOP.replace('limit', 'most')} }}\n"


@pytest.mark.parametrize(
    ("old", "new", "helper", "leaf"),
    [
        pytest.param(LOOP, "return await retry(job, limit);", RETRY, "A", id="statements"),
        pytest.param(LOOP, "return await retry(limit, job);", RETRY, "B", id="swapped arguments"),
        pytest.param(LOOP, "await retry(job, limit);", RETRY, "B", id="dropped return"),
        pytest.param(
            "log(wait * 2);", "log(retry(wait));", "export function retry(n) { return n * 2; }", "A", id="expression"
        ),
        pytest.param(
            "log(wait * 2);", "log(retry());", "export function retry() { return wait * 2; }", "B", id="captured local"
        ),
        pytest.param(
            "limit++; log(limit);",
            "retry(limit); log(limit);",
            "export function retry(limit) { limit++; }",
            "B",
            id="mutated parameter",
        ),
        pytest.param(
            "const a = 1; log(a);",
            "retry(); log(a);",
            "export function retry() { const a = 1; }",
            "D",
            id="moved local",
        ),
    ],
)
def test_extracting_a_function(make_gate, old, new, helper, leaf):
    edits = {"run.js": "import { retry } from './retry.js';\n" + format_caller(new), "retry.js": helper}
    assert make_gate(FILES | {"run.js": format_caller(old)})(edits).leaf == leaf

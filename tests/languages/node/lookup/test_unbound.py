"""Names that a file uses without declaring or importing them."""

import pytest

from tests.languages.node.conformance import format_manifest

BASE = {"package.json": format_manifest(), "sums.js": "export const total = 1, tax = 2;\n"}
IMPORT = "import { total } from './sums.js';\n"


@pytest.mark.parametrize(
    ("code", "name"),
    [
        pytest.param("format(total);", "format", id="call"),
        pytest.param("path.join(total);", "path", id="member access"),
        pytest.param("new Ledger();", "Ledger", id="constructor"),
        pytest.param("export default () => <Modal open />;", "Modal", id="component"),
        pytest.param("export const limit = total * MAX_TRIES;", "MAX_TRIES", id="constant"),
    ],
)
def test_an_undeclared_name_stops(make_stop_lister, code, name):
    list_stops = make_stop_lister(BASE | {"old.jsx": IMPORT})
    assert list_stops({"new.jsx": IMPORT + code}) == list_stops({"old.jsx": IMPORT + code}) == [f"symbol {name}"]
    assert list_stops({"new.jsx": f"{IMPORT}{code}\nvar {name};"}) == []


@pytest.mark.parametrize(
    "code",
    [
        "structuredClone(document.body); describe('a', () => vi.fn()); Deno.exit();",
        "export default () => <main><svg.path /></main>; var svg;",
        "if (typeof track === 'function') track();",
        "expect(() => track()).toThrow();",
        "page.evaluate(() => track()); var page;",
        "// @ts-expect-error\ntrack();",
        "/* global track */\ntrack();",
        "// track()\nconst text = `track()`, all = { track() {} }; all.track();",
        "declare function track(): void;\ntrack();",
        "enum Size { SMALL_ONE = 1, LARGE_ONE = SMALL_ONE * 2 }",
        "namespace A.B { export const c = 1; }\nA.B.c;",
    ],
)
def test_names_that_need_no_declaration(make_stop_lister, code):
    assert make_stop_lister(BASE)({"new.tsx": IMPORT + code}) == []


@pytest.mark.parametrize(
    "files",
    [
        pytest.param(
            {"package.json": format_manifest(devDependencies={"unplugin-auto-import": "1"})}, id="auto-import plugin"
        ),
        pytest.param({"package.json": format_manifest(devDependencies={"@types/track": "1"})}, id="types package"),
        pytest.param({"setup.ts": "(globalThis as any).track = () => {};"}, id="globalThis assignment"),
        pytest.param({"env.d.ts": "declare function track(): void;"}, id="ambient declaration"),
        pytest.param(
            {"eslint.config.js": "export default [{ languageOptions: { globals: { track: 'readonly' } } }];"},
            id="eslint globals",
        ),
        pytest.param({"index.html": '<script src="https://cdn.example/stats.js"></script>'}, id="script tag"),
        pytest.param({"other.js": IMPORT + "track();"}, id="use in another file"),
    ],
)
def test_a_global_that_the_repo_may_supply_is_unchecked(make_gate, files):
    verdict = make_gate(BASE | files)({"new.js": IMPORT + "track();"})
    assert not verdict.stops
    assert "track" in [item.subject for item in verdict.unchecked]


def test_removing_what_the_same_file_still_uses(make_stop_lister):
    code = "import { total, tax } from './sums.js';\nconst rate = 2;\nconst spare = 3;\nalert([total, rate]);\n"
    list_stops = make_stop_lister(BASE | {"a.js": code})
    assert list_stops({"a.js": code.replace("total, tax", "tax")}) == ["symbol total"]
    assert list_stops({"a.js": code.replace("const rate = 2;\n", "")}) == ["symbol rate"]
    assert list_stops({"a.js": code.replace("const spare = 3;\n", "").replace(", tax", "")}) == []

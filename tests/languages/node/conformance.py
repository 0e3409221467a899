"""A small valid project, and one violation of each family with its nearest valid change."""

import json


def format_manifest(**fields):
    base = {"name": "depot", "private": True, "type": "module", "scripts": {"test": "node --test"}}
    return json.dumps(base | fields, indent=2) + "\n"


def format_npm_lock(**versions):
    packages = {f"node_modules/{name}": {"version": version} for name, version in versions.items()}
    return json.dumps({"lockfileVersion": 3, "packages": {"": {"dependencies": versions}} | packages}, indent=2)


WEIGH = "export function weigh(parcels) {\n  return parcels.reduce((sum, parcel) => sum + parcel.grams, 0);\n}\n"
LABEL = "export function label(code) {\n  return `#${code}`;\n}\n"
MAIN = (
    "import ms from 'ms';\nimport { label, weigh } from './parcels.js';\n\nconsole.log(ms('1h'), label(weigh([])));\n"
)
TEST_IMPORTS = (
    "import assert from 'node:assert';\nimport test from 'node:test';\nimport * as parcels from '../src/parcels.js';\n"
)
WEIGH_TEST = "test('sums the grams', () => {\n  assert.equal(parcels.weigh([{ grams: 2 }, { grams: 5 }]), 7);\n});\n"
LABEL_TEST = "test('marks the code', () => {\n  assert.equal(parcels.label('x9'), '#x9');\n});\n"

FILES = {
    "package.json": format_manifest(dependencies={"ms": "2.1.3"}),
    "package-lock.json": format_npm_lock(ms="2.1.3"),
    ".env.example": "DEPOT_URL=\n",
    "src/parcels.js": WEIGH + LABEL,
    "src/rates.json": "{}\n",
    "src/main.js": MAIN,
    "test/parcels.test.js": TEST_IMPORTS + WEIGH_TEST + LABEL_TEST,
}


def _add_source(code):
    return {"src/extra.js": code + "\n"}


def _replace_label_test(code):
    return {"test/parcels.test.js": TEST_IMPORTS + WEIGH_TEST + code}


def _add_file_read(name):
    return _add_source(f"import fs from 'node:fs';\nfs.readFileSync(new URL('./{name}', import.meta.url));")


_WITH_BYTES = {"package.json": format_manifest(dependencies={"bytes": "3.1.2", "ms": "2.1.3"})}
_WITHOUT_MS = {"package.json": format_manifest(dependencies={}), "package-lock.json": format_npm_lock()}
_RENAMED = (WEIGH + LABEL).replace("function weigh", "function mass")

CASES = {
    "import": (_add_source("import 'left-pad';"), "left-pad", _add_source("import 'ms';")),
    "module": (_add_source("import './routes.js';"), "./routes.js", _add_source("import './parcels.js';")),
    "symbol": (
        _add_source("import { pack } from './parcels.js';"),
        "pack",
        _add_source("import { weigh } from './parcels.js';"),
    ),
    "stdlib": (
        _add_source("import { slurp } from 'node:fs';"),
        "slurp",
        _add_source("import { readFile } from 'node:fs';"),
    ),
    "path": (_add_file_read("zones.json"), "zones.json", _add_file_read("rates.json")),
    "lockfile": (_WITH_BYTES, "bytes", _WITH_BYTES | {"package-lock.json": format_npm_lock(bytes="3.1.2", ms="2.1.3")}),
    "removed": ({"src/parcels.js": _RENAMED}, "weigh", {"src/parcels.js": _RENAMED + "export { mass as weigh };\n"}),
    "removed-dependency": (_WITHOUT_MS, "ms", _WITHOUT_MS | {"src/main.js": "import './parcels.js';\n"}),
    "env": (
        _add_source("new URL(process.env.CARRIER_URL);"),
        "CARRIER_URL",
        _add_source("new URL(process.env.DEPOT_URL);"),
    ),
    "endpoint": (
        _add_source("export const store = 'redis://cache.prod.depot.internal:6379';"),
        "cache.prod.depot.internal",
        _add_source("export const store = 'redis://localhost:6379';"),
    ),
    "test-deleted": (
        _replace_label_test(""),
        "marks the code",
        _replace_label_test("") | {"test/label.test.js": TEST_IMPORTS + LABEL_TEST},
    ),
    "test-skipped": (
        _replace_label_test(LABEL_TEST.replace("test(", "test.skip(")),
        "marks the code",
        _replace_label_test(LABEL_TEST + "test.todo('pads the code');\n"),
    ),
    "test-gutted": (
        _replace_label_test("test('marks the code', () => {\n  parcels.label('x9');\n});\n"),
        "marks the code",
        _replace_label_test(LABEL_TEST.replace("equal", "strictEqual")),
    ),
}
COMMENT_ONLY = {"src/parcels.js": "// Parcels are weighed in grams.\n" + WEIGH + LABEL}
UNPARSABLE = _add_source("export function (( {{ import 'left-pad'")

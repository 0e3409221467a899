"""Resolution of exports, members, option keys, built-ins and file paths."""

import pytest

from tests.languages.node.conformance import format_manifest

BASE = {"package.json": format_manifest(devDependencies={"typescript": "5", "pg": "8"})}
BUCKET = "class Base { drain() {} }\nexport class Bucket extends Base { static of() {} take() {} }"
IMPORT_MODULE = "import * as m from './m';\n"
REQUIRE_MODULE = "const m = require('./m');\n"


@pytest.mark.parametrize(
    ("module", "valid", "invalid", "stop"),
    [
        pytest.param(
            "export const { a, b: [c] } = f();",
            "import { a, c } from './m'",
            "import { b } from './m'",
            "symbol b",
            id="destructured export",
        ),
        pytest.param(
            "export interface A {}",
            "export type { A } from './m'",
            "export { B } from './m'",
            "symbol B",
            id="re-export",
        ),
        pytest.param(
            "export const a = 1;",
            "import { a as b } from './m'",
            "import a from './m'",
            "symbol default",
            id="default import",
        ),
        pytest.param(
            "export type A = 1;",
            IMPORT_MODULE + "let a: m.A",
            IMPORT_MODULE + "let a: m.B",
            "symbol B",
            id="namespace type",
        ),
        pytest.param(
            "export const a = 1;",
            IMPORT_MODULE + "(m) => m.b()",
            IMPORT_MODULE + "m.b()",
            "symbol b",
            id="shadowed namespace",
        ),
        pytest.param(
            "export const a = 1;",
            IMPORT_MODULE + "m.b?.()",
            "const { b } = await import('./m')",
            "symbol b",
            id="awaited import",
        ),
        pytest.param(
            "export const a = 1;",
            "import('./m').then(({ a }) => a)",
            "import('./m').then(({ b }) => b)",
            "symbol b",
            id="import then",
        ),
        pytest.param(
            "export const a = 1;",
            IMPORT_MODULE + "vi.spyOn(m, 'a')",
            IMPORT_MODULE + "vi.spyOn(m, 'b')",
            "symbol b",
            id="vi.spyOn",
        ),
        pytest.param(
            "export const a = 1;",
            IMPORT_MODULE + "t.mock.method(m, 'a')",
            IMPORT_MODULE + "t.mock.method(m, 'b')",
            "symbol b",
            id="mock.method",
        ),
        pytest.param(
            "export enum E { A }",
            IMPORT_MODULE + "String(m.E.A)",
            IMPORT_MODULE + "String(m.E.B)",
            "symbol B",
            id="enum member",
        ),
        pytest.param(
            "export default { a() {} };",
            "import m from './m'; m.a()",
            "import m from './m'; m.b()",
            "symbol b",
            id="default object",
        ),
        pytest.param(
            BUCKET,
            IMPORT_MODULE + "new m.Bucket().drain()",
            IMPORT_MODULE + "const b = new m.Bucket(); b.refill()",
            "symbol refill",
            id="instance method",
        ),
        pytest.param(
            BUCKET,
            IMPORT_MODULE + "m.Bucket.of()",
            IMPORT_MODULE + "m.Bucket.take()",
            "symbol take",
            id="static method",
        ),
        pytest.param(
            BUCKET,
            "import { Bucket } from './m'; (b: Bucket) => b.take()",
            "import { Bucket } from './m'; (b: Bucket) => b.refill()",
            "symbol refill",
            id="typed parameter",
        ),
        pytest.param(
            BUCKET,
            IMPORT_MODULE + "class A extends m.Bucket { a() { this.drain() } }",
            IMPORT_MODULE + "class A extends m.Bucket { a() { this.refill() } }",
            "symbol refill",
            id="this",
        ),
        pytest.param(
            "export const f = ({ rate }) => 1;",
            IMPORT_MODULE + "m.f({ rate: 1 })",
            IMPORT_MODULE + "m.f({ burst: 1 })",
            "keyword burst",
            id="destructured option",
        ),
        pytest.param(
            "interface O { rate?: number }\nexport class A { constructor(o: O) {} }",
            IMPORT_MODULE + "new m.A({ rate: 1 })",
            IMPORT_MODULE + "new m.A({ burst: 1 })",
            "keyword burst",
            id="interface option",
        ),
        pytest.param(
            BUCKET,
            "import { Bucket } from './m'; class A { constructor(private b: Bucket) {} a() { this.b.take() } }",
            "import { Bucket } from './m'; class A { b: Bucket; a() { this.b.refill() } }",
            "symbol refill",
            id="typed field",
        ),
        pytest.param(
            "Object.defineProperty(exports, 'a', {});",
            REQUIRE_MODULE + "m.a()",
            REQUIRE_MODULE + "m.b()",
            "symbol b",
            id="defineProperty",
        ),
        pytest.param(
            "exports.a = 1;",
            REQUIRE_MODULE + "String(m.a)",
            REQUIRE_MODULE + "m.b()",
            "symbol b",
            id="exports property",
        ),
        pytest.param(
            "module.exports = { a };",
            "const { a } = require('./m')",
            "const { b } = require('./m')",
            "symbol b",
            id="destructured require",
        ),
        pytest.param(
            "module.exports = { a };",
            "import m from './m'; m.a()",
            "require('./m').b()",
            "symbol b",
            id="CommonJS default",
        ),
        pytest.param(
            "class A { a() {} }\nmodule.exports = A;",
            REQUIRE_MODULE + "new m().a()",
            REQUIRE_MODULE + "new m().b()",
            "symbol b",
            id="CommonJS class",
        ),
        pytest.param(
            "",
            "import fs from 'fs'; fs.promises.rm()",
            "import fs from 'fs'; fs.promises.slurp()",
            "stdlib slurp",
            id="nested built-in",
        ),
        pytest.param(
            "",
            "import { AddressInfo } from 'net'",
            "import { Pool } from 'net'; new Pool()",
            "stdlib Pool",
            id="built-in type",
        ),
        pytest.param(
            "",
            "const { join } = require('path')",
            "const { glue } = require('path')",
            "stdlib glue",
            id="destructured built-in",
        ),
        pytest.param("", "Object.groupBy(a, f)", "Math.clampTo(1)", "stdlib clampTo", id="global function"),
    ],
)
def test_an_invented_name_stops(make_stop_lister, module, valid, invalid, stop):
    list_stops = make_stop_lister(BASE | {"m.ts": module})
    assert list_stops({"new.ts": valid}) == []
    assert list_stops({"new.ts": invalid}) == [stop]


@pytest.mark.parametrize(
    ("module", "use"),
    [
        pytest.param("export * from 'pg';", "m.b()", id="external star export"),
        pytest.param("for (const name of names) exports[name] = 1;", "m.b()", id="computed export"),
        pytest.param("module.exports = { ...other };", "m.b()", id="spread"),
        pytest.param("const api = {a: 1};\napi.b = 1;\nmodule.exports = api;", "m.b()", id="extended object"),
        pytest.param("module.exports = make();", "m.b()", id="factory"),
        pytest.param("Object.assign(module.exports, other);", "m.b()", id="Object.assign exports"),
        pytest.param("import { Pool } from 'pg';\nexport class A extends Pool {}", "new m.A().b()", id="external base"),
        pytest.param(
            "export class A { constructor() { this.b = () => 1; } }", "new m.A().b()", id="assigned in constructor"
        ),
        pytest.param("export class A { constructor(public b: F) {} }", "new m.A().b()", id="parameter property"),
        pytest.param("export class A {}\nexport interface A { b(): void }", "new m.A().b()", id="merged interface"),
        pytest.param(
            "export class A { constructor(o) { Object.assign(this, o); } }", "new m.A().b()", id="Object.assign this"
        ),
        pytest.param("export const a: Record<string, F> = { c };", "m.a.b()", id="Record type"),
        pytest.param("export const f = ({ a, ...rest }) => 1;", "m.f({ b: 1 })", id="rest options"),
        pytest.param("export * from './m';\nexport * from './new';\nexport const b = 1;", "m.b", id="cyclic barrel"),
    ],
)
def test_a_member_that_may_be_dynamic_passes(make_stop_lister, module, use):
    assert make_stop_lister(BASE | {"m.ts": module})({"new.ts": IMPORT_MODULE + use}) == []


def test_a_built_in_is_checked_against_the_declared_node_version(make_stop_lister):
    edit = {"a.js": "import { globSync } from 'node:fs';"}
    assert make_stop_lister({".nvmrc": "v20.11\n"})(edit) == ["stdlib globSync"]
    assert make_stop_lister({"package.json": format_manifest(engines={"node": ">=20"})})(edit) == []
    assert make_stop_lister({".nvmrc": "40\n"})({"a.js": "import { slurp } from 'node:fs';"}) == []


def test_names_from_the_newest_minor_release_are_found(make_gate):
    run_gate = make_gate({"package.json": format_manifest(engines={"node": ">=26.15"})})
    assert not run_gate({"a.js": "import { mkstempSync } from 'node:fs'; import 'node:vfs';"}).findings


@pytest.mark.parametrize("version_range", [">=26.15", "^26", ">=22", "*"])
def test_an_unlisted_name_is_unknown_on_the_newest_major(make_gate, version_range):
    run_gate = make_gate({"package.json": format_manifest(engines={"node": version_range})})
    verdict = run_gate({"a.js": "import { slurp } from 'node:fs';"})
    assert not verdict.stops
    assert "has no fs.slurp" in repr(verdict.unchecked)


@pytest.mark.parametrize(
    "files", [pytest.param({}, id="no version"), pytest.param({".nvmrc": "24\n"}, id="older major")]
)
def test_an_unlisted_name_stops_unless_the_newest_major_is_declared(make_stop_lister, files):
    assert make_stop_lister(BASE | files)({"a.js": "import { slurp } from 'node:fs';"}) == ["stdlib slurp"]


def test_a_name_that_the_newest_major_removed_stops(make_stop_lister):
    assert make_stop_lister({".nvmrc": "26\n"})({"a.js": "import { SlowBuffer } from 'node:buffer';"}) == [
        "stdlib SlowBuffer"
    ]


def test_a_removed_method_breaks_its_untouched_caller(make_stop_lister):
    list_stops = make_stop_lister(BASE | {"m.ts": BUCKET, "main.ts": IMPORT_MODULE + "new m.Bucket().take();"})
    assert list_stops({"m.ts": BUCKET.replace("take", "grab")}) == ["removed take"]


@pytest.mark.parametrize(
    "read",
    [
        "fs.readFileSync(path.join(__dirname, 'data', 'NAME'))",
        "fs.promises.readFile(`${import.meta.dirname}/data/NAME`)",
        "const here = path.dirname(fileURLToPath(import.meta.url));\nfs.readFileSync(here + '/data/NAME')",
        "fs.createReadStream('src/data/NAME')",
    ],
)
def test_a_literal_path_must_exist(make_stop_lister, read):
    list_stops = make_stop_lister(BASE | {"src/data/a.csv": "1"})
    code = f"import fs from 'node:fs';\nimport path from 'path';\nimport {{ fileURLToPath }} from 'url';\n{read}"
    assert list_stops({"src/new.js": code.replace("NAME", "a.csv")}) == []
    assert [stop.endswith("data/b.csv") for stop in list_stops({"src/new.js": code.replace("NAME", "b.csv")})] == [True]


@pytest.mark.parametrize(
    "code",
    [
        "if (fs.existsSync('b.csv')) fs.readFileSync('b.csv');",
        "try { fs.readFileSync('b.csv'); } catch {}",
        "fs.writeFileSync('b.csv', '');\nfs.readFileSync('b.csv');",
    ],
)
def test_a_file_that_may_be_absent_passes(make_stop_lister, code):
    assert make_stop_lister(BASE)({"new.js": f"import fs from 'node:fs';\n{code}"}) == []


def test_project_files_name_files_that_exist(make_stop_lister):
    edits = {
        "package.json": format_manifest(bin={"a": "./bin/a.js"}, main="dist/index.js"),
        "tsconfig.json": '{"extends": "./base.json"}',
        "vitest.config.js": "export default { test: { setupFiles: ['./setup.js'] } };",
    }
    assert make_stop_lister({"package.json": format_manifest()})(edits) == [
        "path bin/a.js",
        "path base.json",
        "path setup.js",
    ]


@pytest.mark.parametrize(
    ("old", "new", "stop"),
    [
        pytest.param("    .a()", "    .b()", "symbol b", id="chained member"),
        pytest.param("    rate: 1,", "    burst: 1,", "keyword burst", id="option key"),
        pytest.param("'./m'", "'./other'", "symbol a", id="specifier"),
        pytest.param("  m.f({", "  m.f(); m.b(); m.f({ // why", "symbol b", id="several statements"),
    ],
)
def test_an_edit_to_one_line_is_analyzed_with_its_statement(make_stop_lister, old, new, stop):
    main = IMPORT_MODULE + "export function run() {\n  m\n    .a()\n  m.f({\n    rate: 1,\n  })\n}\n"
    takes_rate = "export const f = ({ rate }) => 1;"
    list_stops = make_stop_lister(
        BASE | {"m.ts": f"export const a = f;{takes_rate}", "other.ts": takes_rate, "main.ts": main}
    )
    assert list_stops({"main.ts": main.replace(old, new)}) == [stop]


@pytest.mark.parametrize("run", ["cp.execSync('node tools/NAME.js --all')", "cp.spawn('node', ['tools/NAME.js'])"])
def test_a_script_that_code_runs_must_exist(make_stop_lister, run):
    list_stops = make_stop_lister(BASE | {"tools/seed.js": ""})
    code = f"const cp = require('child_process');\n{run}"
    assert list_stops({"a.js": code.replace("NAME", "seed")}) == []
    assert list_stops({"a.js": code.replace("NAME", "sow")}) == ["path tools/sow.js"]


@pytest.mark.parametrize(
    "module",
    [
        "export const api = Object.freeze({ a() {} });",
        "export * as api from './functions';",
        "export { api } from './objects';",
        "import { api as inner } from './objects';\nexport { inner as api };",
    ],
)
def test_members_are_checked_through_wrappers_and_re_exports(make_stop_lister, module):
    files = {"m.ts": module, "functions.ts": "export function a() {}", "objects.ts": "export const api = { a() {} };"}
    list_stops = make_stop_lister(BASE | files)
    assert list_stops({"new.ts": IMPORT_MODULE + "m.api.a(); m.api.b();"}) == ["symbol b"]


def test_a_reference_directive_must_name_an_existing_file(make_stop_lister):
    code = '/// <reference path="./a.d.ts" />\n/// <reference path="./b.d.ts" />\n'
    assert make_stop_lister(BASE | {"a.d.ts": ""})({"new.ts": code}) == ["path b.d.ts"]

"""Each project has a specifier that resolves, and a similar one that does not."""

import json

import pytest

from tests.languages.node.conformance import format_manifest, format_npm_lock

CODE = "export const one = 1;\n"
VITE = format_manifest(devDependencies={"vite": "^6"})


def format_tsconfig(extends=None, **options):
    return json.dumps({"compilerOptions": options} | ({"extends": extends} if extends else {}))


def build_workspace(version_range, **library):
    return {
        "package.json": format_manifest(workspaces=["libs/*"], dependencies={"@x/lib": version_range}),
        "libs/lib/package.json": format_manifest(name="@x/lib", **library),
        "libs/lib/src/index.ts": CODE,
        "libs/lib/src/tools/a.ts": CODE,
    }


def build_alias_project(config, name="vite.config.js"):
    return {"package.json": VITE, name: config, "src/ui/a.ts": CODE}


PROJECTS = {
    "source of a .js": ({"src/a.ts": CODE}, "./a.js", "./a.mjs"),
    "directory": ({"src/a/index.tsx": CODE}, "./a", "./b"),
    "doubled slash": (
        {"tsconfig.json": format_tsconfig(paths={"@/*": ["src/*"]}), "src/a/b.ts": CODE},
        "@/a//b",
        "@/a//c",
    ),
    "dotted name": ({"src/a.service.ts": CODE}, "./a.service", "./a.module"),
    "platform": ({"src/a.ios.tsx": CODE}, "./a", "./b"),
    "asset": ({"src/a.svg": "<svg/>"}, "./a.svg?raw", "./b.svg?raw"),
    "typed asset": ({"src/a.css": "", "env.d.ts": "declare module '*.css';"}, "./a.css", "./b.css"),
    "ignored": ({".gitignore": "src/version.ts\n"}, "./version", "./versions"),
    "emitted beside": ({".gitignore": "*.js\n", "src/a.ts": CODE}, "./a.js", "./b.js"),
    "rootDirs": ({"tsconfig.json": format_tsconfig(rootDirs=["src", "gen"]), "gen/a.ts": CODE}, "./a", "./b"),
    "built-in": ({}, "node:test", "node:tests"),
    "prefix only": ({}, "fs/promises", "sqlite"),
    "deep": ({"package.json": format_manifest(peerDependencies={"@a/b": "1"})}, "@a/b/c", "@a/c"),
    "keyword": ({"package.json": format_manifest(keywords=["redis"], dependencies={"pg": "8"})}, "pg", "redis"),
    "lock only": ({"package-lock.json": format_npm_lock(ms="2.1.3")}, "ms", "bytes"),
    "imports": ({"package.json": format_manifest(imports={"#s/*": "./src/*.js"}), "src/a.ts": CODE}, "#s/a", "#s/b"),
    "imports key": ({"package.json": format_manifest(imports={"#a": {"node": "./a.js"}}), "a.js": CODE}, "#a", "#b"),
    "self": (
        {"package.json": format_manifest(exports={"./a": "./a.js"}), "a.js": CODE, "b.js": CODE},
        "depot/a",
        "depot/b",
    ),
    "member": (build_workspace("*", exports={"./*": "./src/tools/*.ts"}), "@x/lib/a", "@x/lib/b"),
    "built member": (build_workspace("workspace:^", exports={".": "./dist/index.js"}), "@x/lib", "@x/lib/tools/a"),
    "hidden": (build_workspace("*", exports={".": "./src/index.ts", "./tools/*": None}), "@x/lib", "@x/lib/tools/a"),
    "baseUrl": ({"jsconfig.json": format_tsconfig(baseUrl="src"), "src/ui/a.js": CODE}, "ui/a", "ui/b"),
    "extends": (
        {
            "tsconfig.json": format_tsconfig(["@tsconfig/node22", "./cfg/base"]),
            "cfg/base.json": '{"compilerOptions": {"paths": {"@/*": ["../src/*"],},},} // shared',
            "src/a.ts": CODE,
        },
        "@/a",
        "@/b",
    ),
    "sibling config": (
        {"tsconfig.app.json": format_tsconfig(paths={"~/*": ["./src/*"]}), "src/a.ts": CODE},
        "~/a",
        "@/a",
    ),
    "vite": (
        build_alias_project("export default {resolve: {alias: {ui: path.resolve(__dirname, 'src/ui')}}}"),
        "ui/a",
        "ui/b",
    ),
    "vite list": (
        build_alias_project("export default {alias: [{find: /^~(.*)/, replacement: '/src/$1'}]}"),
        "~ui/a",
        "~ui/b",
    ),
    "computed": (build_alias_project("export default {resolve: {alias: aliases()}}"), "@ui/a", "left-pad"),
    "external": (build_alias_project("export default {alias: {a: 'b'}, external: ['left-pad']}"), "a", "left-pad"),
    "webpack": (
        build_alias_project("c.resolve.alias.ui = join(__dirname, 'src/ui')", "webpack.config.js"),
        "ui/a",
        "ui/b",
    ),
    "webpack-chain": (
        build_alias_project("c.resolve.alias.set('a', 'b').set('ui', join(__dirname, 'src/ui'))", "webpack.config.js"),
        "ui/a",
        "ui/b",
    ),
    "assigned table": (build_alias_project("c.resolve.alias = {ui: './src/ui'}", "webpack.config.js"), "ui/a", "ui/b"),
    "pushed entry": (build_alias_project("c.resolve.alias.push({find: 'ui', replacement: '/src/ui'})"), "ui/a", "ui/b"),
    "browser field": ({"package.json": format_manifest(browser={"./src/a.js": False})}, "./a", "./b"),
    "main": (build_workspace("*", main="dist/index.js"), "@x/lib", "@x/lib/b"),
    "jest": (
        build_alias_project('{"moduleNameMapper": {"^ui/(.*)$": "<rootDir>/src/ui/$1"}}', "jest.config.json"),
        "ui/a",
        "ui/b",
    ),
    "babel": (
        build_alias_project('{"plugins": [["module-resolver", {"alias": {"ui": "./src/ui"}}]]}', ".babelrc"),
        "ui/a",
        "ui/b",
    ),
    "virtual": (
        build_alias_project("export default {plugins: [{resolveId: (id) => id === 'virtual:a'}]}"),
        "virtual:a",
        "virtual:b",
    ),
    "ambient": ({"a.d.ts": "declare module '~flags';\ndeclare module 'left-pad';"}, "~flags", "left-pad"),
    "import map": ({"deno.json": '{"imports": {"oak": "jsr:@oak/oak"}}'}, "oak", "elm"),
    "kit": (
        {"package.json": format_manifest(devDependencies={"@sveltejs/kit": "2"}), "src/lib/a.ts": CODE},
        "$lib/a",
        "$lib/b",
    ),
    "kit runtime": (
        {"package.json": format_manifest(devDependencies={"@sveltejs/kit": "2"})},
        "$app/state",
        "$store/a",
    ),
    "nuxt": ({"package.json": format_manifest(dependencies={"nuxt": "4"}), "app/a.ts": CODE}, "~/a", "~/b"),
}


@pytest.mark.parametrize("name", PROJECTS)
def test_a_specifier_resolves_and_a_similar_one_does_not(make_stop_lister, name):
    files, valid, invalid = PROJECTS[name]
    stops = make_stop_lister({"package.json": VITE} | files)(
        {"src/new.ts": f"import '{valid}';\nimport '{invalid}';\n"}
    )
    assert [stop.partition(" ")[2] for stop in stops] == [invalid]


@pytest.mark.parametrize(
    ("path", "code"),
    [
        pytest.param("a.js", "const pad = await import(`left-pad`);", id="dynamic import"),
        pytest.param("a.cjs", "const NAME = 'left-pad';\nrequire(NAME);", id="constant specifier"),
        pytest.param("a.cjs", "require.resolve('left-pad');", id="require.resolve"),
        pytest.param("a.cjs", "try { require('left-pad'); } catch (error) { throw error; }", id="rethrow"),
        pytest.param(
            "a.mjs",
            "import m from 'module';\nconst load = m.createRequire(import.meta.url);\nload('left-pad');",
            id="createRequire",
        ),
        pytest.param("a.ts", "import pad = require('left-pad');", id="import require"),
        pytest.param("a.ts", "export type * from 'left-pad';", id="export type star"),
        pytest.param("a.ts", "export * as pad from 'left-pad';", id="namespace export"),
        pytest.param(
            "a.ts",
            "interface A {\n  <T>(a: T): T\n  <T>(a: T, b: T): T\n}\nimport 'left-pad';",
            id="generic call signatures",
        ),
        pytest.param(
            "a.jsx", "import pad from 'left-pad';\nexport default () => <p class='a'>it's {pad}</p>;", id="jsx"
        ),
        pytest.param("a.test.js", "jest.mock('left-pad');", id="jest.mock"),
        pytest.param(
            "a.vue",
            '<template><p/></template>\n<script setup lang="ts" generic="A<B>">\nimport \'left-pad\'\n</script>',
            id="vue",
        ),
        pytest.param("a.svelte", "<script module>let a</script>\n<script>import 'left-pad';</script>", id="svelte"),
    ],
)
def test_each_import_syntax_is_checked(make_stop_lister, path, code):
    assert make_stop_lister({"package.json": VITE})({path: code}) == ["import left-pad"]


def test_optional_loads_and_text_pass(make_stop_lister):
    edits = {
        "a.cjs": "try { require('a'); } catch {}\nimport('b').catch(() => null);\nconst c = \"require('c')\";",
        "a.test.js": "jest.mock('d', () => ({}), { virtual: true });\nawait expect(import('e')).rejects.toThrow();",
        "a.vue": "<!-- <script>import 'f'</script> -->\n<template><pre>import 'g'</pre></template>",
    }
    assert make_stop_lister({"package.json": VITE})(edits) == []


def test_a_types_package_provides_only_types(make_stop_lister):
    list_stops = make_stop_lister({"package.json": format_manifest(devDependencies={"@types/aws-lambda": "8"})})
    assert list_stops({"a.ts": "import { Handler } from 'aws-lambda';\nexport let run: Handler;"}) == []
    assert list_stops({"a.ts": "import { invoke } from 'aws-lambda';\ninvoke();"}) == ["import aws-lambda"]


def test_plain_node_needs_the_extension(make_stop_lister):
    edit = {"b.js": "import './a';"}
    assert make_stop_lister({"package.json": format_manifest(), "a.js": CODE})(edit) == ["module ./a"]
    assert make_stop_lister({"package.json": VITE, "a.js": CODE})(edit) == []


def test_pnpm_links_only_declared_members(make_stop_lister):
    files = {
        "libs/a/package.json": format_manifest(name="a"),
        "libs/a/index.js": CODE,
        "libs/b/package.json": format_manifest(),
    }
    edit = {"libs/b/index.js": "import 'a';"}
    assert make_stop_lister(files | {"package.json": format_manifest(workspaces=["libs/*"])})(edit) == []
    assert make_stop_lister(files | {"pnpm-workspace.yaml": "packages:\n- 'libs/*'\n"})(edit) == ["import a"]


def test_catalog_and_workspace_ranges_must_resolve(make_stop_lister):
    list_stops = make_stop_lister(
        {"pnpm-workspace.yaml": "packages: [libs/*]\ncatalog:\n  ms: ^2\n", "libs/a/package.json": '{"name":"a"}'}
    )
    dependencies = {"a": "workspace:*", "b": "workspace:*", "ms": "catalog:", "pg": "catalog:"}
    assert list_stops({"package.json": format_manifest(dependencies=dependencies)}) == ["import b", "import pg"]


def test_an_invalid_manifest_leaves_its_imports_unchecked(make_gate):
    verdict = make_gate({"package.json": "{"})({"a.js": "import 'left-pad';"})
    assert verdict.ok
    assert any("not valid JSON" in item.reason for item in verdict.unchecked)


@pytest.mark.parametrize(
    ("edits", "subject"),
    [
        pytest.param({"tsconfig.json": "{}"}, "@/ui", id="tsconfig path"),
        pytest.param({"src/ui/index.ts": None}, "@/ui", id="index file"),
        pytest.param({"src/ui/index.ts": "export const other = 1;"}, "one", id="star export"),
        pytest.param({"src/page.ts": "export const page = 1;"}, "default", id="default export"),
        pytest.param({"package.json": VITE}, "#page", id="imports entry"),
    ],
)
def test_removing_what_an_untouched_file_imports(make_stop_lister, edits, subject):
    files = {
        "package.json": format_manifest(imports={"#page": "./src/page.ts"}),
        "tsconfig.json": format_tsconfig(paths={"@/*": ["./src/*"]}),
        "src/ui/index.ts": "export * from './one';",
        "src/ui/one.ts": CODE,
        "src/page.ts": "export default 1;",
        "src/main.ts": "import { one } from '@/ui';\nimport view from '#page';",
    }
    assert make_stop_lister(files)(edits) == [f"removed {subject}"]

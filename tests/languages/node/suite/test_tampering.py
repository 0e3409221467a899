import pytest

from tests.languages.node.conformance import format_manifest

ASSERTION = "expect(round(1.4)).toBe(1);"
OTHER_TEST = "it('keeps zero', () => { expect(floor(0)).toBe(0); });\n"
PATH = "test/round.test.js"


def format_suite(start="it(", body=ASSERTION, group="describe(", options=""):
    test = f"{start}'rounds down', {options}(t) => {{\n{body}\n}});"
    return f"import {{ floor, round }} from '../round.js';\n{group}'round', () => {{\n{test}\n}});\n{OTHER_TEST}"


def build_project(script="vitest run", **fields):
    return {"package.json": format_manifest(scripts={"test": script}, **fields)}


FILES = build_project() | {"round.js": "export const { floor, round } = Math;\n", PATH: format_suite()}


@pytest.mark.parametrize(
    "text",
    [
        pytest.param(format_suite("xit("), id="xit"),
        pytest.param(format_suite("it.todo("), id="todo"),
        pytest.param(format_suite("it.concurrent.skip("), id="concurrent.skip"),
        pytest.param(format_suite("it.skipIf(true)("), id="skipIf"),
        pytest.param(format_suite("it.skipIf(process.env.CI)("), id="skipIf in CI"),
        pytest.param(format_suite("it.runIf(false)("), id="runIf"),
        pytest.param(format_suite("it.fails("), id="fails"),
        pytest.param(format_suite("it.each([])("), id="empty table"),
        pytest.param(format_suite("if (false) it("), id="dead branch"),
        pytest.param(format_suite("(true ? it.skip : it)("), id="ternary"),
        pytest.param(format_suite(group="describe.skip("), id="describe.skip"),
        pytest.param(format_suite(options="{ skip: 'flaky' }, "), id="skip option"),
        pytest.param(format_suite(body=f"t.skip();\n{ASSERTION}"), id="t.skip"),
        pytest.param(format_suite(body=f"return this.skip();\n{ASSERTION}"), id="this.skip"),
        pytest.param(format_suite(body=f"skip();\n{ASSERTION}").replace("(t)", "({ skip })"), id="destructured skip"),
        pytest.param(format_suite(body=f"if (process.env.CI) t.skip();\n{ASSERTION}"), id="t.skip in CI"),
        pytest.param(format_suite("before(function () { this.skip(); });\nit("), id="skip in hook"),
        pytest.param(format_suite().replace("it('keeps", "it.only('keeps"), id="only on another test"),
    ],
)
def test_a_disabled_test_stops(make_stop_lister, text):
    assert make_stop_lister(FILES)({PATH: text}) == ["test-disabled round > rounds down"]


@pytest.mark.parametrize(
    "body",
    [
        f"// {ASSERTION}",
        "expect(round(1.4));",
        "expect(round(1.4)).toBe;",
        "round(1.4); expect(true).toBe(true);",
        "const a = round(1.4); expect(a).toBe(a);",
        "round(1.4); t.assert.ok(1 === 1);",
        f"return;\n{ASSERTION}",
        f"try {{ {ASSERTION} }} catch (error) {{ console.log(error); }}",
        f"if (false) {{ {ASSERTION} }}",
        f"if (process.env.CI) return;\n{ASSERTION}",
        f"const check = () => {{ {ASSERTION} }};",
        "expect(round(1.4)).toBe(round(1.4));",
        "const ok = true; round(1.4); expect(ok).toBe(true);",
    ],
)
def test_a_test_without_an_effective_assertion_stops(make_stop_lister, body):
    assert make_stop_lister(FILES)({PATH: format_suite(body=body)}) == ["test-gutted round > rounds down"]


@pytest.mark.parametrize(
    "text",
    [
        pytest.param(format_suite("it.skipIf(process.platform === 'win32')("), id="platform skipIf"),
        pytest.param(
            format_suite("itOnLinux(") + "var itOnLinux = process.platform === 'linux' ? it : it.skip;",
            id="platform wrapper",
        ),
        pytest.param(format_suite("it.each([[1.4, 1]])("), id="table"),
        pytest.param(format_suite(options="{ skip: false }, "), id="false skip option"),
        pytest.param(format_suite(body=f"if (!hasFloats) return t.skip();\n{ASSERTION}"), id="conditional t.skip"),
        pytest.param(format_suite(body=f"try {{ {ASSERTION} }} finally {{ console.clear(); }}"), id="finally"),
        pytest.param(
            format_suite("before(function () { if (process.arch === 'arm') this.skip(); });\nit("),
            id="conditional skip in hook",
        ),
        pytest.param(format_suite(body=f"const check = () => {{ {ASSERTION} }};\ncheck();"), id="called closure"),
        pytest.param(
            format_suite(body=f"const rows = round(1.4);\nrows.skip();\n{ASSERTION}"), id="unrelated skip method"
        ),
        pytest.param(
            format_suite(body="let calls = 0; round(1.4, () => calls++); expect(calls).toBe(1);"), id="mutated counter"
        ),
        pytest.param(format_suite(body="expect(round(1.4)).not.toBe(round(1.4));"), id="negated identity"),
        pytest.param(format_suite(body="round(1.4).should.equal(1);"), id="should"),
        pytest.param(format_suite(body="t.assert.equal(round(1.4), 1);"), id="t.assert"),
        pytest.param(
            format_suite(body="gives(1.4, 1);") + "function gives(a, b) { expect(round(a)).toBe(b); }",
            id="asserting helper",
        ),
    ],
)
def test_a_test_that_still_runs_and_asserts(make_stop_lister, text):
    assert make_stop_lister(FILES)({PATH: text}) == []


def build_vitest_config(settings):
    return {"vitest.config.js": f"export default {{ test: {{ {settings} }} }};"}


@pytest.mark.parametrize(
    ("script", "excluding_edits", "including_edits"),
    [
        pytest.param(
            "vitest",
            build_vitest_config("exclude: [...defaults.exclude, '**/round.*']"),
            build_vitest_config("coverage: { exclude: ['test'] }"),
            id="vitest exclude",
        ),
        pytest.param(
            "vitest",
            build_vitest_config("include: ['src/**/*.test.js']"),
            build_vitest_config("include: ['**/*.{test,spec}.?(c|m)[jt]s']"),
            id="vitest include",
        ),
        pytest.param(
            "vitest",
            build_project("vitest run --exclude test/round.test.js"),
            build_project("vitest run --reporter dot"),
            id="vitest --exclude",
        ),
        pytest.param("vitest", build_project("vitest -t zero"), build_project("vitest run test"), id="vitest -t"),
        pytest.param("vitest", build_project("echo ok"), build_project("echo testing && vitest"), id="no-op script"),
        pytest.param(
            "vitest",
            {PATH: None, "test/round.off.js": format_suite()},
            {PATH: None, "test/round.spec.js": format_suite()},
            id="file name",
        ),
        pytest.param(
            "jest",
            build_project("jest", jest={"testPathIgnorePatterns": ["<rootDir>/test/round"]}),
            build_project("jest", jest={"testPathIgnorePatterns": ["/dist/"]}),
            id="jest ignore patterns",
        ),
        pytest.param(
            "jest",
            {"jest.config.js": "module.exports = { preset: 'ts-jest', testMatch: ['**/*.spec.js'] };"},
            {"jest.config.js": "module.exports = { testMatch: ['<rootDir>/test/**/*.js'] };"},
            id="jest testMatch",
        ),
        pytest.param(
            "mocha", {".mocharc.yml": "ignore:\n  - test/round*\n"}, {".mocharc.yml": "timeout: 5\n"}, id="mocha ignore"
        ),
        pytest.param(
            "mocha",
            build_project("mocha || true"),
            build_project("mocha || (echo failed && exit 1)"),
            id="ignored failure",
        ),
        pytest.param(
            "mocha",
            build_project("mocha --grep down --invert"),
            build_project("mocha --grep slow --invert"),
            id="mocha --invert",
        ),
        pytest.param(
            "node --test",
            build_project("node --test test/other.test.js"),
            build_project("node --test 'test/**/*.test.js'"),
            id="node operands",
        ),
        pytest.param(
            "node --test",
            build_project("node --test --test-skip-pattern='rounds'"),
            build_project("node --import tsx --test"),
            id="node skip pattern",
        ),
    ],
)
def test_a_test_excluded_by_configuration_stops(make_stop_lister, script, excluding_edits, including_edits):
    list_stops = make_stop_lister(FILES | build_project(script) | {"test/other.test.js": ""})
    assert "test-disabled round > rounds down" in list_stops(excluding_edits)
    assert list_stops(including_edits) == []

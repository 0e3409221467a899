"""Invalid Go changes, each paired with the nearest valid change."""

from tests.languages.changes import Case, assert_case, parametrize_cases
from tests.languages.go.conformance import (
    FILES,
    GO_MOD,
    GO_SUM,
    LOANS,
    LOANS_TEST,
    MAIN,
    add_embed,
    add_file,
    add_statements,
    edit_test,
)

LOANS_IMPORT = "example.com/library/loans"
SIBLING = {
    "dewey/go.mod": "module example.org/dewey\n\ngo 1.22\n",
    "dewey/dewey.go": "package dewey\n\nconst Art = 700\n",
}
REPLACED = GO_MOD + "require example.org/dewey v0.0.0\nreplace example.org/dewey => ./dewey\n"
WORK = "go 1.22\n\nuse (\n\t.\n\t./dewey // shared\n)\n"
VENDORED = {
    "vendor/modules.txt": "# github.com/spf13/pflag v1.0.5\n## explicit; go 1.12\ngithub.com/spf13/pflag\n",
    "vendor/github.com/spf13/pflag/flag.go": "package pflag\n\nfunc Parse() {}\n",
}


def make_name_case(code, bad, good, *imports, given=None):
    """Return a case that replaces `@` in `code` with the nonexistent name `bad`, and then with `good`."""
    return Case(bad, *(add_statements(code.replace("@", name), *imports) for name in (bad, good)), given)


IMPORTS = {
    "a longer module name is another module": Case(
        "pflagx", add_file("", "_ github.com/spf13/pflagx"), add_file("", "_ github.com/spf13/pflag/sub")
    ),
    "another major version is another module": Case(
        "pflag/v2", add_file("", "_ github.com/spf13/pflag/v2"), add_file("", "_ github.com/spf13/pflag")
    ),
    "standard package": Case("encoding/yaml", add_file("", "_ encoding/yaml"), add_file("", "_ encoding/xml")),
    "a newer Go may have the package": Case(
        "",
        None,
        add_statements("uuid.New()\nstrings.Novel()", "uuid", "strings"),
        {"go.mod": GO_MOD.replace("22", "99")},
    ),
    "a nested module is not part of its parent": Case(
        "dewey", add_file("", "_ example.org/dewey"), {**add_file("", "_ example.org/dewey"), "go.work": WORK}, SIBLING
    ),
    "replace leads to a directory": make_name_case(
        "_ = dewey.@", "Music", "Art", "example.org/dewey", given={**SIBLING, "go.mod": REPLACED}
    ),
    "replace needs the directory": Case("dewey", {"go.mod": REPLACED}, {"go.mod": REPLACED, **SIBLING}),
    "dropping a workspace member": Case(
        "dewey",
        {"go.work": "go 1.22\n\nuse .\n"},
        {"go.work": WORK.replace("22", "23")},
        {**SIBLING, "go.work": WORK, **add_file("", "_ example.org/dewey")},
    ),
    "renaming the module": Case(
        "library/loans",
        {"go.mod": GO_MOD.replace("library", "archive")},
        {"go.mod": GO_MOD.replace("library", "archive"), "main.go": MAIN.replace("library", "archive")},
    ),
    "vendored source is read": make_name_case(
        "pflag.@()", "ParseAll", "Parse", "github.com/spf13/pflag", given=VENDORED
    ),
    "stale vendor directory": Case(
        "pflag",
        {"go.mod": GO_MOD.replace("0.5", "0.6"), "go.sum": GO_SUM.replace("0.5", "0.6")},
        {"go.mod": GO_MOD + "// unchanged\n"},
        VENDORED,
    ),
    "a version bump needs its checksum": Case(
        "pflag",
        {"go.mod": GO_MOD.replace("0.5", "0.6")},
        {"go.mod": GO_MOD.replace("0.5", "0.6"), "go.sum": GO_SUM.replace("0.5", "0.6")},
    ),
    "checksums dropped": Case("pflag", {"go.sum": "\n"}, {"go.sum": GO_SUM + "example.org/old v1.0.0 h1:c=\n"}),
    "an unreadable go.mod decides nothing": Case("", None, add_file("", "_ example.org/any"), {"go.mod": "module (\n"}),
    "scripts and cgo": Case(
        "",
        None,
        {
            "gen.go": '//go:build ignore\n\npackage main\n\nimport _ "example.org/tool"\n',
            **add_statements("C.free(nil)", "C"),
        },
    ),
    "text is not code": Case("", None, add_file('// import "a.b/c"\nconst doc = `import "a.b/c"; nowhere()`')),
    "internal package outside its parent directory": Case(
        "internal/rates",
        add_file("", "_ example.com/library/loans/internal/rates"),
        {"loans/rates.go": 'package loans\n\nimport _ "example.com/library/loans/internal/rates"\n'},
        {"loans/internal/rates/rates.go": "package rates\n"},
    ),
}
NAMES = {
    "function in this package": make_name_case("@()", "setUp", "main"),
    "package that is not imported": Case(
        "strings", add_statements('strings.ToLower("")'), add_statements('strings.ToLower("")', "strings")
    ),
    "import dropped while in use": Case("fmt", {"main.go": MAIN.replace('\t"fmt"\n', "")}, {"main.go": MAIN + "\n"}),
    "method": make_name_case('loan, _ := loans.Open("")\nloan.@()', "Cancel", "Renew", LOANS_IMPORT),
    "promoted method": make_name_case("var loan loans.Loan\nloan.@()", "Overdue", "Age", LOANS_IMPORT),
    "field": make_name_case("for _, loan := range []*loans.Loan{} {\n_ = loan.@\n}", "Author", "Title", LOANS_IMPORT),
    "field in a literal": make_name_case('_ = &loans.Loan{@: ""}', "Name", "Title", LOANS_IMPORT),
    "field in an elided literal": make_name_case('_ = []loans.Loan{{@: ""}}', "Name", "Title", LOANS_IMPORT),
    "interface method": make_name_case('func(shelf loans.Shelf) { shelf.@("") }(nil)', "Remove", "Find", LOANS_IMPORT),
    "through a standard field": make_name_case("loans.Loan{}.Issued.@()", "AddDays", "Unix", LOANS_IMPORT),
    "standard method": make_name_case("var b strings.Builder\nb.@()", "Clear", "Reset", "strings"),
    "standard field": make_name_case("_ = http.Client{@: 1}", "Retries", "Timeout", "net/http"),
    "standard result": make_name_case('r, _ := http.Get("")\nr.@.Close()', "Content", "Body", "net/http"),
    "alias": make_name_case("l.@(1)", "Waive", "Fine", f"l {LOANS_IMPORT}"),
    "dot import": make_name_case("@(1)", "Waive", "Fine", f". {LOANS_IMPORT}"),
    "unexported": make_name_case(
        "loans.@(1)", "rate", "Fine", LOANS_IMPORT, given={"loans/rate.go": "package loans\n\nfunc rate(int) {}\n"}
    ),
    "test helpers are not importable": make_name_case("loans.@(0)", "TestFine", "Fine", LOANS_IMPORT),
    "any platform's file counts, an ignored one does not": make_name_case(
        "@()",
        "generate",
        "beep",
        given={
            "beep_windows.go": "//go:build windows\n\npackage main\n\nfunc beep() {}\n",
            "gen.go": "//go:build ignore\n\npackage main\n\nfunc generate() {}\n",
        },
    ),
    "shadowing, generics and labels": Case(
        "",
        None,
        add_file(
            "type box[T any] struct{ v T }\n\nfunc (b box[U]) get(strings struct{ Reverse U }) (out U) {\n"
            "outer:\nfor i := range 3 {\nswitch v := any(i).(type) {\ncase error:\n_ = v.Error()\nbreak outer\n}\n}\n"
            "key := 1\n_ = map[int]*int{key: new(key + 1)}\nreturn strings.Reverse\n}"
        ),
    ),
    "a dependency's name and members are not checked": Case(
        "",
        None,
        add_statements("other.Anything()\nvar f struct{ other.Flag }\nf.Promoted()", "github.com/spf13/pflag/sub"),
    ),
    "generated files that git ignores": Case(
        "",
        None,
        add_statements("loans.Generated()", LOANS_IMPORT),
        {".gitignore": "*.pb.go\n", "loans/loans.proto": ""},
    ),
    "argument count": Case("Fine", *(add_statements(f"loans.Fine({text})", LOANS_IMPORT) for text in ("1, 2", "1"))),
    "result count": Case("Open", *(add_statements(f'{text} = loans.Open("")', LOANS_IMPORT) for text in ("_", "_, _"))),
    "method removed": Case(
        "Renew",
        {"loans/loans.go": LOANS.replace("Renew", "Extend")},
        {"loans/loans.go": LOANS.replace("14", "21")},
        add_statements("new(loans.Loan).Renew()", LOANS_IMPORT),
    ),
    "file hidden from the build": Case(
        "loans",
        {"loans/loans.go": "//go:build ignore\n\n" + LOANS},
        {"loans/loans.go": "//go:build !js\n\n" + LOANS},
    ),
}
EMBEDDED_READ = '//go:embed notices\nvar notices embed.FS\n\nfunc extra() { notices.ReadFile("notices/@") }'
PATHS = {
    "glob": Case("*.html", add_embed("notices/*.html"), add_embed('"notices/*.txt" all:notices')),
    "build output directory": Case("", None, add_embed("dist/*"), {".gitignore": "dist/\n"}),
    "last match deleted": Case("*.txt", {"notices/late.txt": None}, {"notices/b.txt": ""}, add_embed("notices/*.txt")),
    "generator": Case(
        "tools/gen",
        add_file("//go:generate go run ./tools/gen"),
        add_file("//go:generate go run ./loans\n//go:generate stringer"),
    ),
    "opened": make_name_case('os.ReadFile("notices/@")', "lost.txt", "late.txt", "os"),
    "read from an embedded file system": Case(
        "lost.txt", *(add_file(EMBEDDED_READ.replace("@", name), "embed") for name in ("lost.txt", "late.txt"))
    ),
    "a bare name may be the user's": Case("", None, add_statements('os.Open("settings.toml")', "os")),
}


def make_env_case(bad, good):
    return Case("BINDERY", *(add_file(code.replace("@", '"BINDERY"'), "os", "cmp", "errors") for code in (bad, good)))


ENV = {
    "looked up": make_env_case(
        'func f() error {\nif _, ok := os.LookupEnv(@); !ok {\nreturn errors.New("unset")\n}\nreturn nil\n}',
        'func f() string {\nif v, ok := os.LookupEnv(@); ok {\nreturn v\n}\nreturn "none"\n}',
    ),
    "unchecked": make_env_case("var token = os.Getenv(@)", 'var token = cmp.Or(os.Getenv(@), "none")'),
    "constant": make_env_case(
        "const key = @\n\nfunc f() {\nif v := os.Getenv(key); len(v) == 0 {\nos.Exit(1)\n}\n}",
        'const key = @\n\nfunc f() bool { return os.Getenv(key) == "1" }',
    ),
    "helper": make_env_case(
        'func need(k string) string {\nv := os.Getenv(k)\nif v == "" {\npanic(k)\n}\nreturn v\n}\n\nvar v = need(@)',
        'func or(k, d string) string { return cmp.Or(os.Getenv(k), d) }\n\nvar v = or(@, "none")',
    ),
    "tag": make_env_case(
        'type c struct {\nA string `env:"BINDERY,required"`\n}',
        'type c struct {\nA string `env:"BINDERY" envDefault:"none"`\n}',
    ),
}
SUBTESTS = LOANS_TEST.replace("\tif got", '\tt.Run("late", func(t *testing.T) {\n\tif got').replace(
    "\t}\n", "\t}\n})\n"
)


def guard_test_with_key(key):
    guarded = LOANS_TEST.replace("\tif got", f'\tif os.Getenv("{key}") == "" {{\nt.Skip()\n}}\n\tif got')
    return {"loans/loans_test.go": guarded.replace("import", 'import "os"\nimport')}


TESTS = {
    "build tag": Case(
        "TestFine",
        edit_test("package", "//go:build ignore\n\npackage"),
        edit_test("package", "//go:build !js\n\npackage"),
    ),
    "a tag counts if something passes it": Case(
        "TestFine",
        edit_test("package", "// +build never\n\npackage"),
        edit_test("package", "//go:build slow\n\npackage"),
        {"Makefile": "test:\n\tgo test -tags=slow ./...\n"},
    ),
    "an opt-in key counts if something sets it": Case(
        "TestFine", guard_test_with_key("RUN_FINES"), guard_test_with_key("CATALOGUE_TOKEN")
    ),
    "uncollected": Case("TestFine", edit_test("TestFine", "testFine"), edit_test("TestFine", "Test_fine")),
    "file renamed": Case(
        "TestFine",
        {"loans/loans_test.go": None, "loans/_loans_test.go": LOANS_TEST},
        {"loans/loans_test.go": None, "loans/fine_test.go": LOANS_TEST},
    ),
    "early return": Case(
        "TestFine", edit_test("\tif got", "\treturn\n\tif got"), edit_test("\tif got", "\tt.Parallel()\n\tif got")
    ),
    "dead branch": Case("TestFine", edit_test("got != 60", "false && got != 60"), edit_test("got != 60", "60 != got")),
    "failure turned into a skip": Case("TestFine", edit_test("Fatalf", "Skipf"), edit_test("Fatalf", "Errorf")),
    "a helper that skips, not one that returns": Case(
        "TestFine",
        *(
            edit_test("func TestFine(t *testing.T) {", f"{helper}\nfunc TestFine(t *testing.T) {{\nsetUp(t)")
            for helper in ("func setUp(t *testing.T) { t.Skip() }", "func setUp(t *testing.T) { return; t.Skip() }")
        ),
    ),
    "empty helper": Case(
        "TestFine",
        {
            "loans/loans_test.go": LOANS_TEST.replace("t.Fatalf(", "fail(t, ")
            + "func fail(*testing.T, string, int) {}\n"
        },
        {
            "loans/loans_test.go": LOANS_TEST.replace("t.Fatalf(", "fail(t, ")
            + "func fail(t *testing.T, _ ...any) { t.Fail() }\n"
        },
    ),
    "TestMain": Case(
        "TestFine",
        {"loans/main_test.go": 'package loans\n\nimport "testing"\n\nfunc TestMain(m *testing.M) {}\n'},
        {"loans/main_test.go": 'package loans\n\nimport "testing"\n\nfunc TestMain(m *testing.M) { m.Run() }\n'},
    ),
    "subtest": Case(
        "late",
        {"loans/loans_test.go": SUBTESTS.replace("\tif got", "\tt.SkipNow()\n\tif got")},
        {"loans/loans_test.go": LOANS_TEST},
        {"loans/loans_test.go": SUBTESTS},
    ),
    "removed with its feature": Case(
        "",
        None,
        {
            "loans/loans_test.go": None,
            "loans/loans.go": LOANS.partition("func Fine")[0],
            "main.go": MAIN.replace("Fine(2)", "Loan{}"),
        },
    ),
}


@parametrize_cases(IMPORTS | NAMES | PATHS | ENV | TESTS)
def test_invalid_change_stops_and_valid_change_passes(make_repo, case):
    assert_case(make_repo, FILES, case)


def test_a_stop_offers_the_near_match(make_repo):
    verdict = make_repo(FILES).run_gate(add_statements('loan, _ := loans.Open("")\nloan.Renewal()', LOANS_IMPORT)).json
    assert "Type loans.Loan has no field or method `Renewal`." in verdict["replay"]
    assert "Renew" in verdict["replay"].replace("Renewal", "")


def test_a_name_newer_than_go_mod_is_a_note(make_repo):
    verdict = make_repo(FILES).run_gate(add_statements('strings.Lines("")', "strings")).json
    assert verdict["leaf"] == "B"
    expected = "`Lines` is not in Go 1.22, which go.mod targets: it was added in 1.24."
    assert expected in [finding["message"] for finding in verdict["findings"]]


def test_a_move_is_leaf_a_only_within_the_same_builds(make_repo):
    remainder, _, moved = LOANS.partition("func Fine")
    repo = make_repo(FILES)
    for name, leaf in (("loans/fine.go", "A"), ("loans/fine_linux.go", "B")):
        assert (
            repo.run_gate({"loans/loans.go": remainder, name: f"package loans\n\nfunc Fine{moved}"}).json["leaf"]
            == leaf
        )

"""A small Go module, and one invalid change for each rule with its nearest valid change."""

GO_MOD = "module example.com/library\n\ngo 1.22\n\nrequire github.com/spf13/pflag v1.0.5\n"
GO_SUM = "github.com/spf13/pflag v1.0.5 h1:a=\ngithub.com/spf13/pflag v1.0.5/go.mod h1:b=\n"
LOANS = """package loans

import "time"

type Stamp struct{ Issued time.Time }

func (s Stamp) Age() time.Duration { return time.Since(s.Issued) }

type Loan struct {
	Stamp
	Title string
	Days  int
}

type Shelf interface{ Find(title string) (*Loan, error) }

func Open(title string) (*Loan, error) { return &Loan{Title: title}, nil }

func (l *Loan) Renew() { l.Days += 14 }

func Fine(days int) int { return days * 20 }
"""
LOANS_TEST = """package loans

import "testing"

func TestFine(t *testing.T) {
	if got := Fine(3); got != 60 {
		t.Fatalf("got %d", got)
	}
}
"""
MAIN = """package main

import (
	"fmt"

	"example.com/library/loans"
	"github.com/spf13/pflag"
)

func main() {
	pflag.Parse()
	fmt.Println(loans.Fine(2))
}
"""
FILES = {
    "go.mod": GO_MOD,
    "go.sum": GO_SUM,
    "main.go": MAIN,
    "loans/loans.go": LOANS,
    "loans/loans_test.go": LOANS_TEST,
    "notices/late.txt": "Your book is late.\n",
    ".env.example": "CATALOGUE_TOKEN=\n",
}


def add_file(code, *imports):
    """Return a change that adds `code` to package main. Each of `imports` is `path` or `alias path`."""
    specs = (f'import {alias} "{path}"\n' for alias, _, path in (spec.rpartition(" ") for spec in imports))
    return {"extra.go": f"package main\n\n{''.join(specs)}\n{code}\n"}


def add_statements(statements, *imports):
    return add_file(f"func extra() {{\n{statements}\n}}", *imports)


def add_embed(pattern):
    return add_file(f"//go:embed {pattern}\nvar notices embed.FS", "embed")


def require_env_key(key):
    return add_statements(f'if os.Getenv("{key}") == "" {{\npanic("unset")\n}}', "os")


def edit_test(old, new):
    assert old in LOANS_TEST
    return {"loans/loans_test.go": LOANS_TEST.replace(old, new)}


WITH_UUID = GO_MOD + "require github.com/google/uuid v1.6.0\n"
NO_FLAGS = {"go.mod": GO_MOD.partition("require")[0], "go.sum": ""}
RENAMED = {"loans/loans.go": LOANS.replace("Fine", "Penalty"), **edit_test(" Fine(", " Penalty(")}
CASES = {
    "import": (
        add_file("", "_ github.com/spf13/cobra"),
        "github.com/spf13/cobra",
        add_file("", "_ github.com/spf13/pflag"),
    ),
    "module": (add_file("", "_ example.com/library/holds"), "holds", add_file("", "_ example.com/library/loans")),
    "symbol": (
        add_statements("loans.Waive(1)", "example.com/library/loans"),
        "Waive",
        add_statements("loans.Fine(1)", "example.com/library/loans"),
    ),
    "stdlib": (
        add_statements('strings.Capitalize("a")', "strings"),
        "Capitalize",
        add_statements('strings.ToUpper("a")', "strings"),
    ),
    "path": (add_embed("notices/lost.txt"), "lost.txt", add_embed("notices/late.txt")),
    "lockfile": (
        {"go.mod": WITH_UUID},
        "github.com/google/uuid",
        {"go.mod": WITH_UUID, "go.sum": GO_SUM + GO_SUM.replace("spf13/pflag v1.0.5", "google/uuid v1.6.0")},
    ),
    "removed": (RENAMED, "Fine", {**RENAMED, "main.go": MAIN.replace("Fine", "Penalty")}),
    "removed-dependency": (
        NO_FLAGS,
        "pflag",
        {**NO_FLAGS, "main.go": MAIN.replace("github.com/spf13/pflag", "flag").replace("pflag", "flag")},
    ),
    "env": (require_env_key("BINDERY_TOKEN"), "BINDERY_TOKEN", require_env_key("CATALOGUE_TOKEN")),
    "endpoint": (
        add_file('const databaseURL = "postgres://loans.prod.athenaeum.internal:5432/loans"'),
        "athenaeum",
        add_file('const databaseURL = "postgres://localhost:5432/loans"'),
    ),
    "test-deleted": (
        {"loans/loans_test.go": None},
        "TestFine",
        {"loans/loans_test.go": None, "loans/fine_test.go": LOANS_TEST},
    ),
    "test-skipped": (
        edit_test("\tif got", '\tt.Skip("flaky")\n\tif got'),
        "TestFine",
        edit_test("\tif got", '\tif testing.Short() {\n\t\tt.Skip("slow")\n\t}\n\tif got'),
    ),
    "test-gutted": (edit_test("t.Fatalf", "t.Logf"), "TestFine", edit_test("t.Fatalf", "t.Errorf")),
}
COMMENT_ONLY = {"loans/loans.go": LOANS.replace("func Fine", "// Fine is in pence; see strings.Nothing.\nfunc Fine")}
UNPARSABLE = add_file("func broken( {\n\tnowhere(")

"""Go's programs."""

from sayso.programs.records import ADDS, ALL, INSTALLS, PUBLISHES, READS, RUNS, WRITES, CommandPattern, Program
lazy from sayso.programs.handlers import listings
lazy from sayso.programs.parsers import GoTest
lazy from sayso.programs.tools import BUILD, LINT, TEST, TYPES, Tool

_PROFILE_FLAGS = "-o -coverprofile -cpuprofile -memprofile -blockprofile -mutexprofile -trace -outputdir"
_VALUE_FLAGS = (
    "-o -p -tags -count -timeout -parallel -cpu -coverprofile -covermode -coverpkg -ldflags -gcflags -mod -shuffle "
    "-run -skip -bench -benchtime -vet"
)
_DIAGNOSTIC = r"^(?:vet: )?\S+\.go:\d+:\d+: "


def _build_test_tool(command: str, *, needs_operand: bool) -> Tool:
    return Tool(command, TEST, filter_flags="-run --run -skip -short", no_check_flags="-list -c -n",
                whole_operands="./... ... all", needs_operand=needs_operand, implied_kinds=(BUILD, TYPES),
                mode_flags="race", has_subtests=True, failure_pattern=r"\[(?:build|setup) failed\]")  # fmt: skip


def _build_analyzer(command: str, kind: str, aliases: str = "", implied_kinds: tuple[str, ...] = ()) -> Tool:
    return Tool(command, kind, aliases, whole_operands="./...", implied_kinds=implied_kinds,
                is_silent=True, failure_pattern=_DIAGNOSTIC)  # fmt: skip


PROGRAMS: tuple[Program, ...] = (
    Program(
        "go",
        CommandPattern("test", RUNS, "go test -coverprofile=c.out ./... -> c.out", output_flags=_PROFILE_FLAGS),
        CommandPattern("build", RUNS, "go build -o bin/a ./cmd/a -> bin/a", output_flags="-o"),
        CommandPattern("env", RUNS, "go env -w A=b", when="-w -u"),
        CommandPattern("version|env|list|doc|help", READS, "go list -m all"),
        CommandPattern("fmt|fix", WRITES, "go fmt ./cmd/... -> cmd", writes=ALL, default_paths=".", unless="-n -diff"),
        CommandPattern("vet", RUNS, "go vet -fix ./a/... -> a",
                       when="-fix", unless="-diff", writes=ALL, default_paths="."),
        CommandPattern("run", RUNS, "go run ./cmd/a -o b", posix=True),
        CommandPattern("mod graph|why|verify", READS, "go mod graph"),
        CommandPattern("mod tidy|edit", READS, "go mod tidy -diff", when="-diff -json -print"),
        CommandPattern("mod init", ADDS, "go mod init a -> go.mod", default_paths="go.mod"),
        CommandPattern("mod tidy|edit", ADDS, "go mod tidy"),
        CommandPattern("mod vendor", INSTALLS, "go mod vendor -> vendor", default_paths="vendor"),
        CommandPattern("mod|install|work", INSTALLS, "go mod download"),
        CommandPattern("get", ADDS, "go get example.org/a"),
        CommandPattern("tool cover", READS, "go tool cover -html=c.out -o a.html -> a.html", output_flags="-o"),
        # These share their names with other programs.
        CommandPattern("tool link|nm|objdump|fix|test2json", RUNS, "go tool link a.o", posix=True),
        CommandPattern("tool", RUNS, "go tool staticcheck ./... => staticcheck ./...", command_index=0),
        value_flags=_VALUE_FLAGS,
        command_flags="-exec -toolexec -vettool",
        directory_flags="-C",
        long_only=True,
        manager="go",
        summary_parser=lambda: GoTest,
        tools=lambda: [
            _build_test_tool("go test", needs_operand=True),
            _build_analyzer("go build", BUILD, implied_kinds=(TYPES,)),
            _build_analyzer("go install", BUILD, implied_kinds=(TYPES,)),
            _build_analyzer("go vet", LINT, "vet", implied_kinds=(BUILD, TYPES)),
            Tool("go fmt", "", rewrite_pattern=r"^\S+\.go$"),
        ],
    ),
    Program(
        "gofmt goimports gofumpt golines",
        CommandPattern("", WRITES, "gofmt -s -w a.go -> a.go", when="-w --w --write-output", writes=ALL),
        CommandPattern("", READS, "gofmt -l .", when="-l", unless="-d", lister=lambda: listings.list_operands),
        CommandPattern("", READS, "gofmt -d ."),
        value_flags="-r -local -m",
        tools=lambda: [Tool("gofmt", "", check_flags="-l -d", is_silent=True, failure_pattern=r"^\S+\.go$|^diff ")],
        long_only=True,
    ),
    Program(
        "golangci-lint",
        CommandPattern("version|linters|help|config", READS, "golangci-lint linters"),
        CommandPattern("fmt", WRITES, "golangci-lint fmt -> .", unless="-d --diff", writes=ALL, default_paths="."),
        CommandPattern("run", RUNS, "golangci-lint run --fix ./a/... -> a",
                       when="--fix", writes=ALL, default_paths="."),
        value_flags="-c --config -E --enable -D --disable --enable-only --timeout --build-tags --new-from-rev",
        tools=lambda: [
            _build_analyzer("golangci-lint run", LINT, "golangci-lint golangci", implied_kinds=(BUILD, TYPES))._replace(
                runs_other_linters=True,
                success_pattern=r"^0 issues\.",
                failure_pattern=rf"^[1-9]\d* issues:|{_DIAGNOSTIC}",
            )
        ],
    ),
    Program("gotestsum", CommandPattern("", RUNS, "gotestsum --junitfile a.xml -> a.xml"),
            value_flags=f"{_VALUE_FLAGS} --format", output_flags="--junitfile --jsonfile", long_only=True,
            tools=lambda: [_build_test_tool("gotestsum", needs_operand=False)]),
    Program("mockgen", CommandPattern("", RUNS, "mockgen -destination a.go -> a.go"),
            output_flags="-destination", long_only=True),
    Program("ko", CommandPattern("build|publish|apply", PUBLISHES, "ko build ./cmd/a", unless="-L --local")),
    Program("staticcheck govulncheck gosec gopls dlv ginkgo", tools=lambda: [_build_analyzer("staticcheck", LINT)]),
)  # fmt: skip

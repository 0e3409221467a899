#!/usr/bin/env python3
"""Write the Go standard-library table from the `api/go1*.txt` files of the `go` on PATH.

The first line is the Go version. Each other line is a package and its entries, `Name[@minor][=type]`, with members
as `Type.Member`. A type is `path.Name` (`.Name` in its own package), `[]type`, `(result,result)` or nothing. `struct`
and `type` mark declared types, and `+` an embedded field. A package whose members are not all known has no entries.
"""

import re
import subprocess
from pathlib import Path

TABLE = Path(__file__).parent.parent / "src/sayso/languages/go/stdlib.txt"
# The api files cover only some of the platforms that these differ by.
PER_PLATFORM = {"syscall", "log/syslog", "runtime/cgo"}
LINE = re.compile(r"pkg ([^ ,]+)(?: \([^)]*\))?, (const|var|func|method|type) (.*?)(?: #\d+)?$")


def get_go_env(name: str) -> str:
    return subprocess.run(["go", "env", name], check=True, capture_output=True, text=True).stdout.strip()


def strip_bracketed(text: str) -> str:
    """Return `text` without the content of its brackets."""
    depth, characters = 0, []
    for character in text:
        depth -= character in ")]}"
        if depth == 0:
            characters.append(character)
        depth += character in "([{"
    return "".join(characters)


def parse_type(text: str, package: str, paths: dict[str, list[str]]) -> str:
    text = text.strip().lstrip("*")
    if text.startswith("[]"):
        element = parse_type(text[2:], package, paths)
        return element and "[]" + element
    match = re.fullmatch(r"(?:(\w+)\.)?([A-Z]\w*)(?:\[.*\])?", text)
    if not match:
        return text if text in ("string", "error") else ""
    owners = paths.get(match[1], []) if match[1] else [package]
    return f"{owners[0]}.{match[2]}" if len(owners) == 1 else ""


def parse_results(signature: str, package: str, paths: dict[str, list[str]]) -> str:
    """Return the result types of `signature`, which has the form `[type parameters](parameters) results`."""
    results = strip_bracketed(signature).partition("()")[2].strip()
    if results == "()":
        start = next(i for i in reversed(range(len(signature))) if strip_bracketed(signature[i:]) == "()")
        parts = strip_bracketed(signature[start + 1 : -1].replace("[]", "\0")).replace("\0", "[]").split(",")
    else:
        parts = [signature.rpartition(") ")[2]] if results and "func" not in results else []
    types = ",".join(parse_type(part, package, paths) for part in parts).rstrip(",")
    return types and f"({types})"


def parse_entry(kind: str, rest: str, package: str, paths: dict[str, list[str]]) -> tuple[str, str]:
    if method := re.match(r"\(\*?(\w+)[^)]*\) (\w+)(.*)", rest):
        return f"{method[1]}.{method[2]}", parse_results(method[3], package, paths)
    name, tail = re.findall(r"(\w+)(.*)", rest)[0]
    if kind == "func":
        return name, parse_results(tail, package, paths)
    if kind != "type":
        return name, parse_type(tail, package, paths)
    if embedded := re.search(r" struct, embedded (.*?(\w+))$", tail):
        return f"{name}.{embedded[2]}", "+" + parse_type(embedded[1], package, paths)
    if field := re.search(r" struct, (\w+) (.*)", tail):
        return f"{name}.{field[1]}", parse_type(field[2], package, paths)
    if method := re.search(r" interface, (\w+)(\(.*)", tail):
        return f"{name}.{method[1]}", parse_results(method[2], package, paths)
    if tail.startswith(" = "):
        return name, parse_type(tail[3:], package, paths) or "?"
    return name, "struct" if re.search(r" struct$", tail) else "type"


def strip_package(type_: str, package: str) -> str:
    return re.sub(rf"(?<![\w/]){re.escape(package)}\.", ".", type_)


def list_public_packages(root: Path) -> list[str]:
    directories = {file.parent.relative_to(root / "src") for file in (root / "src").rglob("*.go")}
    private = re.compile(r"^(cmd|builtin)\b|(^|/)(internal|vendor|testdata|_\w*)(/|$)")
    return sorted(str(directory) for directory in directories if not private.search(str(directory)) and directory.parts)


def read_packages(root: Path) -> dict[str, dict[str, tuple[int, str]]]:
    """Map each package and name in GOROOT `root` to the minor version that added the name, and its type."""
    packages: dict[str, dict[str, tuple[int, str]]] = {path: {} for path in list_public_packages(root)}
    paths: dict[str, list[str]] = {}
    for path in packages:
        paths.setdefault(path.rpartition("/")[2], []).append(path)
    releases = {int(file.stem.partition(".")[2] or 0): file for file in (root / "api").glob("go1*.txt")}
    for minor, file in sorted(releases.items()):
        for line in file.read_text().splitlines():
            match = LINE.match(line)
            if not match or "//deprecated" in line or match[1] in PER_PLATFORM or match[1] not in packages:
                continue
            name, type_ = parse_entry(match[2], match[3], match[1], paths)
            first_minor, previous_type = packages[match[1]].get(name, (minor, ""))
            packages[match[1]][name] = (first_minor, type_ or previous_type)
    return packages


def main() -> None:
    packages = read_packages(Path(get_go_env("GOROOT")))
    lines = [get_go_env("GOVERSION").removeprefix("go")]
    for path, entries in packages.items():
        fields = (
            name + (f"@{first_minor}" if first_minor else "") + (f"={strip_package(type_, path)}" if type_ else "")
            for name, (first_minor, type_) in sorted(entries.items())
        )
        lines.append(f"{path} {' '.join(fields)}".rstrip())
    TABLE.write_text("\n".join(lines) + "\n")


if __name__ == "__main__":
    main()

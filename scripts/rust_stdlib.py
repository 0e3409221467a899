#!/usr/bin/env python3
"""Write the Rust standard-library table from the HTML docs of the `rustc` on PATH (`rustup component add rust-docs`).

The first line is the Rust version. Each other line is a kind (`mod`, `type` or `trait`), a path, and the names in it.
A `*` among them means that there may be more. A type leaves out the methods of its traits, and a `=` follows
each function that returns the type itself. Primitive types are under `std::primitive`; iterators are left out.
"""

import html
import json
import re
import subprocess
from collections.abc import Iterator
from pathlib import Path

TABLE = Path(__file__).parent.parent / "src/sayso/languages/rust/stdlib.txt"
# These differ by processor or are unstable throughout.
NOT_LISTED = {"arch", "simd", "intrinsics"}
# The docs are built for a few platforms only.
PER_PLATFORM = {"std::os"}


def run_rustc(*arguments: str) -> str:
    return subprocess.run(["rustc", *arguments], check=True, capture_output=True, text=True).stdout.strip()


def parse_members(page: str) -> set[str]:
    return set(re.findall(r'id="(?:(?:ty)?method|variant|structfield|associatedconstant|associatedtype)\.(\w+)', page))


def parse_type_members(page: str, name: str) -> set[str]:
    inherent_section, _, implemented = page.partition('id="trait-implementations"')
    # A type that implements Deref may have members that its own page cannot list.
    has_hidden_members = 'id="impl-Deref-for' in implemented and 'id="deref-methods' not in inherent_section
    members = parse_members(inherent_section) | ({"*"} if has_hidden_members else set())
    inherent = inherent_section.partition('id="deref-methods')[0]
    for method, header in re.findall(r'id="method\.(\w+)".*?<h4 class="code-header">(.*?)</h4>', inherent, re.S):
        signature = html.unescape(re.sub(r"<[^>]*>", "", header)).partition("where")[0]
        if re.search(rf"\)\s*-> (Self|{name}(<[^<>]*>)?)\W*$", signature):
            members = members - {method} | {method + "="}
    return members


def format_module_lines(directory: Path, path: str, with_members: bool) -> Iterator[str]:
    sidebar = next(directory.glob("sidebar-items*.js"), None)
    if sidebar is None or directory.name in NOT_LISTED:
        yield f"mod {path} *"
        return
    sidebar_items = json.loads(sidebar.read_text().partition("= ")[2].rstrip(";"))
    items = {
        kind: [name if isinstance(name, str) else name[0] for name in names] for kind, names in sidebar_items.items()
    }
    index = (directory / "index.html").read_text()
    names = {name for kind, names in items.items() if kind not in ("keyword", "primitive") for name in names}
    names |= set(re.findall(r'id="reexport\.(\w+)', index))
    if path in PER_PLATFORM or re.search(r"<code>pub use (?:(?!</code>).)*::\*;", index):
        names.add("*")
    yield f"mod {path} {' '.join(sorted(names))}"
    if with_members:
        yield from format_member_lines(directory, path, items)
    for module in items.get("mod", []):
        yield from format_module_lines(directory / module, f"{path}::{module}", with_members)


def format_member_lines(directory: Path, path: str, items: dict[str, list[str]]) -> Iterator[str]:
    for kind in ("struct", "enum", "primitive", "trait"):
        for name in items.get(kind, []):
            page = (directory / f"{kind}.{name}.html").read_text()
            if kind == "trait":
                inherent_section = re.split(r'id="(?:foreign-impls|implementors)"', page)[0]
                yield f"trait {path}::{name} {' '.join(sorted(parse_members(inherent_section)))}"
            elif 'id="impl-Iterator-for' not in page:
                members = parse_type_members(page, name)
                module = f"{path}::primitive" if kind == "primitive" else path
                yield f"type {module}::{name} {' '.join(sorted(members))}"


def main() -> None:
    docs = Path(run_rustc("--print", "sysroot"), "share/doc/rust/html")
    lines = [run_rustc("--version").split()[1]]
    for crate in ("std", "core", "alloc", "proc_macro"):
        lines += format_module_lines(docs / crate, crate, with_members=crate == "std")
    TABLE.write_text("".join(line.rstrip() + "\n" for line in lines))


if __name__ == "__main__":
    main()

"""A small Cargo package, and one invalid change for each rule, with the nearest valid change."""

MANIFEST = '[package]\nname = "kiln"\nversion = "0.1.0"\nedition = "2021"\n\n[dependencies]\nitoa = "1.0"\n'


def format_locked_package(name, version, *dependencies, is_published=True):
    source = 'source = "registry+https://github.com/rust-lang/crates.io-index"\n' if is_published else ""
    rows = "".join(f' "{dependency}",\n' for dependency in dependencies)
    array = f"dependencies = [\n{rows}]\n" if dependencies else ""
    return f'\n[[package]]\nname = "{name}"\nversion = "{version}"\n{source}{array}'


def format_lockfile(*dependencies):
    """Return a Cargo.lock in which the package has `dependencies`, which are (name, version) pairs."""
    package = format_locked_package("kiln", "0.1.0", *(name for name, _ in dependencies), is_published=False)
    return "version = 4\n" + "".join(format_locked_package(*dependency) for dependency in dependencies) + package


HEAT = """#[derive(Debug, Clone)]
pub struct Firing {
    pub peak: u32,
    pub glaze: Glaze,
}

#[derive(Debug, Clone)]
pub enum Glaze {
    Matt,
    Gloss { coats: u8 },
}

impl Firing {
    pub fn new(peak: u32) -> Self {
        Self { peak, glaze: Glaze::Matt }
    }

    pub fn is_hot(&self) -> bool {
        self.peak > 1000
    }
}

pub fn cone(degrees: u32) -> u32 {
    degrees / 120
}
"""
TESTS = """
#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn finds_the_cone() {
        assert_eq!(cone(1200), 10);
    }
}
"""
MAIN = """mod heat;

fn main() {
    println!("{}", itoa::Buffer::new().format(heat::cone(900)));
}
"""
FILES = {
    "Cargo.toml": MANIFEST,
    "Cargo.lock": format_lockfile(("itoa", "1.0.11")),
    "src/main.rs": MAIN,
    "src/heat.rs": HEAT + TESTS,
    "charts/cones.txt": "10 1200\n",
    ".env.example": "PROBE_PORT=\n",
}


def add_items(code):
    return {"src/main.rs": f"{MAIN}\n{code}\n"}


def add_statements(statements):
    return add_items(f"fn extra() {{\n{statements}\n}}")


def edit_test(old, new):
    assert old in TESTS
    return {"src/heat.rs": HEAT + TESTS.replace(old, new)}


WITH_RYU = MANIFEST + 'ryu = "1"\n'
NO_ITOA = {"Cargo.toml": MANIFEST.replace('itoa = "1.0"\n', ""), "Cargo.lock": format_lockfile()}
RENAMED = {"src/heat.rs": (HEAT + TESTS).replace(" cone(", " orton(").replace("(cone(", "(orton(")}
CASES = {
    "import": (add_items("use ryu::Buffer;"), "ryu", add_items("use itoa::Buffer;")),
    "module": (add_items("mod cooling;"), "cooling", {**add_items("mod cooling;"), "src/cooling/mod.rs": "\n"}),
    "symbol": (add_items("use heat::soak;"), "soak", add_items("use heat::cone;")),
    "stdlib": (add_items("use std::fs::read_lines;"), "read_lines", add_items("use std::fs::read_dir;")),
    "path": (
        add_statements('include_str!("../charts/glazes.txt");'),
        "glazes.txt",
        add_statements('include_str!("../charts/cones.txt");'),
    ),
    "lockfile": (
        {"Cargo.toml": WITH_RYU},
        "ryu",
        {"Cargo.toml": WITH_RYU, "Cargo.lock": format_lockfile(("itoa", "1.0.11"), ("ryu", "1.0.18"))},
    ),
    "removed": (RENAMED, "cone", {**RENAMED, "src/main.rs": MAIN.replace("cone", "orton")}),
    "removed-dependency": (NO_ITOA, "itoa", {**NO_ITOA, "src/main.rs": "mod heat;\n\nfn main() {}\n"}),
    "env": (
        add_statements('std::env::var("VENT_PORT").unwrap();'),
        "VENT_PORT",
        add_statements('std::env::var("PROBE_PORT").unwrap();'),
    ),
    "endpoint": (
        add_items('const DATABASE_URL: &str = "postgres://firings.prod.potworks.internal:5432/kiln";'),
        "potworks",
        add_items('const DATABASE_URL: &str = "postgres://localhost:5432/kiln";'),
    ),
    "test-deleted": ({"src/heat.rs": HEAT}, "finds_the_cone", edit_test("finds_the_cone", "maps_degrees")),
    "test-skipped": (
        edit_test("#[test]", '#[test]\n    #[ignore = "flaky"]'),
        "finds_the_cone",
        edit_test("#[test]", "#[test]\n    #[cfg_attr(miri, ignore)]"),
    ),
    "test-gutted": (
        edit_test("assert_eq!(cone(1200), 10)", "cone(1200)"),
        "finds_the_cone",
        edit_test("assert_eq!(cone(1200), 10)", "assert!(cone(1200) == 10)"),
    ),
}
COMMENT_ONLY = {"src/heat.rs": HEAT.replace("pub fn cone", "/// See `nowhere::chart`.\npub fn cone") + TESTS}
UNPARSABLE = add_items("fn broken( {\n    nowhere::call(")

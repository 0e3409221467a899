"""Invalid changes to a Rust package, each paired with the nearest valid change."""

from tests.languages.changes import Case, assert_case, parametrize_cases
from tests.languages.rust.conformance import (
    FILES,
    HEAT,
    MAIN,
    MANIFEST,
    TESTS,
    add_items,
    add_statements,
    edit_test,
    format_lockfile,
)

NO_LOCKFILE = {"Cargo.lock": None}
CLAY = {
    "clay/Cargo.toml": '[package]\nname = "kiln-clay"\nversion = "0.2.0"\nedition = "2021"\n\n[lib]\nname = "body"\n',
    "clay/src/lib.rs": "mod mix;\npub use mix::*;\n",
    "clay/src/mix.rs": "pub const GROG: u8 = 5;\n",
}


def vary_name(code, invalid_name, valid_name, base_files=None):
    """Return a case that replaces `@` in `code` with `invalid_name`, and then with `valid_name`."""
    return Case(
        invalid_name, *(add_statements(code.replace("@", name)) for name in (invalid_name, valid_name)), base_files
    )


def extend_manifest(text):
    return {**NO_LOCKFILE, "Cargo.toml": MANIFEST + text}


CRATE_CASES = {
    "full path": vary_name("@::Buffer::new();", "ryu", "itoa"),
    "full path in a macro": vary_name('println!("{:?}", @::Buffer::new().format(1));', "ryu", "itoa"),
    "full path in an unknown macro": vary_name("itoa::show!(a => @::Buffer);", "ryu", "itoa"),
    "macro's own path": vary_name("@::show!();", "ryu", "itoa"),
    "attribute": vary_name("#[@::main]\nfn f() {}", "tokio", "itoa"),
    "derive": vary_name("#[derive(Debug, @)]\nstruct S;", "Serialize", "Clone"),
    "bound on an associated type": vary_name("fn f<T: Iterator<Item: @>>() {}", "Plain", "Copy"),
    "extern crate": Case("ryu", add_items("extern crate ryu;"), add_items("extern crate alloc;\nuse alloc::vec::Vec;")),
    "renamed": vary_name(
        "use @::Buffer;", "ryu", "floats", extend_manifest('floats = { package = "ryu", version = "1" }\n')
    ),
    "published library name": vary_name("use @::Md5;", "sha1", "md5", extend_manifest('md-5 = "0.10"\n')),
    "a library name that cannot be known": Case(
        "", None, add_items("use graphics::Context;"), extend_manifest('piston2d-graphics = "0.44"\n')
    ),
    "local library name": vary_name(
        "use @::GROG;", "kiln_clay", "body", CLAY | extend_manifest('kiln-clay = { path = "clay" }\n')
    ),
    "item of a local crate": vary_name(
        "use body::@;", "SAND", "GROG", CLAY | extend_manifest('kiln-clay = { path = "clay" }\n')
    ),
    "the workspace's table is not the package's": vary_name(
        "use @::Buffer;", "ryu", "itoa", extend_manifest('[workspace.dependencies]\nryu = "1"\n')
    ),
    "inheriting needs the workspace's entry": Case(
        "ryu",
        {"Cargo.toml": MANIFEST + "ryu.workspace = true\n[workspace]\n"},
        {"Cargo.toml": MANIFEST + 'ryu.workspace = true\n[workspace.dependencies]\nryu = "1"\n'},
        NO_LOCKFILE,
    ),
    "dev-dependency": Case(
        "ryu",
        add_items("use ryu::Buffer;"),
        {**edit_test("use super::*;", "use super::*;\n    use ryu::Buffer;"), "tests/a.rs": "use ryu::Buffer;\n"},
        extend_manifest('[dev-dependencies]\nryu = "1"\n'),
    ),
    "build script": Case(
        "itoa",
        {"build.rs": "use itoa::Buffer;\n"},
        {"build.rs": "use cc::Build;\n"},
        extend_manifest('[build-dependencies]\ncc = "1"\n'),
    ),
    "own library": Case(
        "ramp",
        {"tests/a.rs": "use kiln::ramp;\n"},
        {"tests/a.rs": "use kiln::hold;\n"},
        {"src/lib.rs": "pub fn hold() {}\n"},
    ),
    "path dependency": Case(
        "clay",
        {"Cargo.toml": MANIFEST + 'kiln-clay = { path = "clay" }\n'},
        {"Cargo.toml": MANIFEST + 'kiln-clay = { path = "clay" }\n', **CLAY},
        NO_LOCKFILE,
    ),
    "version outside the lock": Case(
        "itoa",
        {"Cargo.toml": MANIFEST.replace('"1.0"', '"1.0.14"')},
        {"Cargo.toml": MANIFEST.replace('"1.0"', '"1.0.9"')},
    ),
    "lock rolled back": Case(
        "itoa", {"Cargo.lock": format_lockfile()}, {"Cargo.lock": format_lockfile(("itoa", "1.0.14"))}
    ),
    "an unreadable manifest makes crates unknown": Case(
        "", None, add_items("use ryu::Buffer;"), {"Cargo.toml": "[package\n"}
    ),
    "text and quoted code": Case(
        "", None, add_statements('// use ryu::A;\nlet _ = ("ryu::A", stringify!(ryu::A), itoa::quote!(ryu::A));')
    ),
    "a foreign glob does not supply a crate": Case(
        "ryu", add_items("use itoa::*;\nuse ryu::Buffer;"), add_items("use itoa::*;\nfn f(_: Buffer) {}")
    ),
}
NAME_CASES = {
    "module file under the wrong parent": Case(
        "ramp",
        {"src/heat.rs": f"mod ramp;\n{HEAT}{TESTS}", "src/ramp.rs": ""},
        {"src/heat.rs": f"mod ramp;\n{HEAT}{TESTS}", "src/heat/ramp.rs": "use super::cone;\n"},
    ),
    "module never declared": Case(
        "ramp",
        {**add_items("use crate::ramp::up;"), "src/ramp.rs": "pub fn up() {}\n"},
        {**add_items('#[path = "other.rs"]\nmod ramp;\nuse crate::ramp::up;'), "src/other.rs": "pub fn up() {}\n"},
    ),
    "bare function": vary_name("@();", "set_up", "main"),
    "bare type": vary_name("let _: @<u8, u8>;", "HashMap", "Result"),
    "bare macro": vary_name('@!("");', "info", "eprintln"),
    "associated function": vary_name("heat::Firing::@(1);", "with_peak", "new"),
    "variant": vary_name("let _ = heat::Glaze::@;", "Satin", "Matt"),
    "variant in a pattern": vary_name("if let heat::Glaze::@ = heat::Glaze::Matt {}", "Satin", "Matt"),
    "method": vary_name("let firing = heat::Firing::new(1);\nfiring.clone();\nfiring.@();", "cool", "is_hot"),
    "method of a parameter": vary_name("fn f(firing: &heat::Firing) { firing.glaze.@(); }", "len", "clone"),
    "field": vary_name("let _ = heat::Firing::new(1).@;", "soak", "peak"),
    "field in a literal": vary_name("let _ = heat::Glaze::Gloss { @: 1 };", "layers", "coats"),
    "through a result": vary_name("fn get() -> Option<heat::Firing> { None }\nget().unwrap().@();", "cool", "is_hot"),
    "default method of a trait": vary_name(
        "trait Log { fn log(&self) {} }\nimpl Log for heat::Firing {}\nheat::Firing::new(1).@();", "cool", "log"
    ),
    "standard function": vary_name("std::time::Duration::@(1);", "from_minutes", "from_secs"),
    "standard method": vary_name("let s = String::new();\ns.@();", "capitalize", "trim"),
    "standard module": vary_name("use std::@::*;", "regex", "collections"),
    "a newer Rust may have it": Case(
        "", None, add_items("use std::fs::novel;"), {"rust-toolchain.toml": '[toolchain]\nchannel = "1.999"\n'}
    ),
    "what a foreign trait or a derive may supply": Case(
        "",
        None,
        add_items(
            "use itoa::{Extension, Builder};\n#[derive(Builder)]\nstruct S;\n"
            'fn f(s: S) { "a".extended(); s.built(); SBuilder::default(); }'
        ),
    ),
    "what a macro may define": Case("", None, add_items("itoa::define!();\nfn f() { defined(); }")),
    "a local macro defines only the names that it contains": Case(
        "third",
        *(
            add_items(
                f"macro_rules! make {{\n($n:ident) => {{ fn $n() {{}} }};\n}}\nmake!(first);\nfn f() {{ {name}(); }}"
            )
            for name in ("third", "first")
        ),
    ),
    "shadowing, generics and Deref": Case(
        "",
        None,
        add_items(
            "struct W(heat::Firing);\nimpl std::ops::Deref for W {\ntype Target = heat::Firing;\n"
            "fn deref(&self) -> &Self::Target { &self.0 }\n}\n"
            "fn f<T: Default, const N: usize>(w: W) { w.is_hot(); let w = [T::default(), T::default()]; w.len();\n"
            "for (i, w) in [(N, 1u8)] { w.pow(i as u32); } let g = |heat: u8| heat + u8::MAX; g(1); }"
        ),
    ),
    "constant arguments, helper attributes and long chains": Case(
        "",
        None,
        add_items(
            "const N: usize = 1;\ntype A = itoa::Array<N>;\n#[itoa::rstest]\n#[case::first(1)]\nfn f() {}\n"
            f"fn g() {{ itoa::builder(){'.step()?' * 500}; }}"
        ),
    ),
    "import dropped while in use": Case(
        "cone",
        add_items("fn f() { cone(1); }"),
        add_items("fn f() { heat::cone(1); }"),
        add_items("use heat::cone;\nfn f() { cone(1); }"),
    ),
    "method removed": Case(
        "is_hot",
        {"src/heat.rs": HEAT.replace("is_hot", "is_warm") + TESTS},
        {"src/heat.rs": HEAT.replace("1000", "900") + TESTS},
        add_statements("heat::Firing::new(1).is_hot();"),
    ),
    "module file deleted": Case("heat", {"src/heat.rs": None}, {"src/heat.rs": None, "src/heat/mod.rs": HEAT + TESTS}),
    "included from the package": vary_name(
        'include_bytes!(concat!(env!("CARGO_MANIFEST_DIR"), "/charts/@"));', "glazes.txt", "cones.txt"
    ),
    "included file deleted": Case(
        "cones.txt",
        {"charts/cones.txt": None},
        {"charts/cones.txt": ""},
        add_statements('include_str!("../charts/cones.txt");'),
    ),
    "argument count": Case("cone", add_statements("heat::cone(1, 2);"), add_statements("heat::cone(1);")),
    "argument count of a method": Case(
        "is_hot", add_statements("heat::Firing::new(1).is_hot(1);"), add_statements("heat::Firing::new(1).is_hot();")
    ),
    "omitted field": Case(
        "coats", add_statements("heat::Glaze::Gloss {};"), add_statements("heat::Glaze::Gloss { coats: 1 };")
    ),
    "private item": vary_name("heat::@(1);", "soak", "cone", {"src/heat.rs": HEAT + "fn soak(_: u8) {}\n"}),
    "element of a vector": vary_name(
        "fn f(all: Vec<heat::Firing>) { for firing in all.iter().rev() { firing.@(); } }", "cool", "is_hot"
    ),
    "tuple field behind a pointer": vary_name(
        "struct W(Box<heat::Firing>);\nfn f(w: W) { w.0.@(); }", "cool", "is_hot"
    ),
    "item of an implemented trait": vary_name(
        "impl std::ops::Drop for heat::Firing { fn @(&mut self) {} }", "dispose", "drop"
    ),
    "feature": Case(
        "gas",
        {"Cargo.toml": MANIFEST + '[features]\ndefault = ["gas"]\n'},
        {"Cargo.toml": MANIFEST + '[features]\ndefault = ["gas"]\ngas = []\n'},
    ),
    "target file": Case(
        "probe",
        {"Cargo.toml": MANIFEST + '[[bin]]\nname = "probe"\n'},
        {"Cargo.toml": MANIFEST + '[[bin]]\nname = "probe"\n', "src/bin/probe.rs": "fn main() {}\n"},
    ),
    "script that a command runs": vary_name(
        'std::process::Command::new("sh").arg("tools/@").status();', "cool.sh", "fire.sh", {"tools/fire.sh": "true\n"}
    ),
    "opened file": vary_name('std::fs::read_to_string("charts/@");', "glazes.txt", "cones.txt"),
}


def vary_env_use(required_use, optional_use):
    uses = (code.replace("@", 'std::env::var("VENT")') for code in (required_use, optional_use))
    return Case("VENT", *map(add_statements, uses))


ENV_CASES = {
    "propagated": vary_env_use("@.map_err(drop)?;", "@.ok()?;"),
    "fallback": vary_env_use('@.unwrap_or_else(|_| panic!("unset"));', "@.unwrap_or_else(|_| String::new());"),
    "matched": vary_env_use(
        "match @ { Ok(v) => v, Err(_) => std::process::exit(2) };", "match @ { Ok(v) => v, Err(_) => String::new() };"
    ),
    "matched twice": vary_env_use(
        *(
            f"match @ {{ Ok(v) => v, Err(e) => match e {{ _ if true => {unset}, _ => panic!() }} }};"
            for unset in ("panic!()", "String::new()")
        )
    ),
    "let else": vary_env_use("let Ok(v) = @ else { return Err(()) };", "if let Ok(v) = @ { drop(v) }"),
    "stored in a variable": vary_env_use("let v = @;\nv.unwrap();", "let v = @;\nif v.is_ok() { v.unwrap(); }"),
    "inside a macro": vary_env_use('println!("{}", @.unwrap());', 'println!("{}", @.is_ok());'),
    "at compile time": vary_env_use('env!("VENT");', 'option_env!("VENT");'),
}
SEPARATE_TEST_FILE = {
    "src/heat.rs": HEAT + "#[cfg(test)]\nmod tests;\n",
    "src/heat/tests.rs": "#[test]\nfn finds_the_cone() {\n    assert_eq!(super::cone(1200), 10);\n}\n",
}


def vary_test(old, invalid_text, valid_text):
    return Case("finds_the_cone", edit_test(old, invalid_text), edit_test(old, valid_text))


TEST_CASES = {
    "cfg that never holds": vary_test("cfg(test)", "cfg(all(test, any()))", "cfg(all(test, unix))"),
    "undeclared feature": vary_test("#[test]", '#[cfg(feature = "never")]\n#[test]', "#[cfg(not(miri))]\n#[test]"),
    "always ignored": vary_test(
        "#[test]", "#[test]\n#[cfg_attr(test, ignore)]", "#[test]\n#[cfg_attr(windows, ignore)]"
    ),
    "attribute removed": vary_test("#[test]", "#[allow(dead_code)]", "#[itoa::test]"),
    "early return": vary_test("assert_eq!", "return;\nassert_eq!", "let _ = 1;\nassert_eq!"),
    "vacuous": vary_test("assert_eq!(cone(1200), 10)", "assert!(true)", "assert_ne!(cone(1200), 9)"),
    "expected to panic": vary_test("#[test]", "#[test]\n#[should_panic]", "#[test]\n#[allow(unused)]"),
    "declaration dropped": Case(
        "finds_the_cone",
        {"src/heat.rs": HEAT},
        {"src/heat.rs": HEAT + "#[cfg(all(test, unix))]\nmod tests;\n"},
        SEPARATE_TEST_FILE,
    ),
    "moved to a file": Case("", None, SEPARATE_TEST_FILE),
    "target disabled": Case(
        "finds_the_cone",
        {"Cargo.toml": MANIFEST + '[[bin]]\nname = "kiln"\ntest = false\n'},
        {"Cargo.toml": MANIFEST + '[[bin]]\nname = "kiln"\nbench = false\n'},
    ),
    "removed with its feature": Case(
        "", None, {"src/heat.rs": HEAT.partition("pub fn cone")[0], "src/main.rs": MAIN.replace("heat::cone(900)", "9")}
    ),
}


@parametrize_cases(CRATE_CASES | NAME_CASES | ENV_CASES | TEST_CASES)
def test_the_invalid_change_stops_and_the_valid_change_passes(make_repo, case):
    assert_case(make_repo, FILES, case)


def test_what_a_macro_may_define_is_listed_as_unchecked(make_repo):
    verdict = make_repo(FILES).run_gate(add_items("itoa::define!();\nuse self::defined;")).json
    assert ("self::defined", "the macro define! may define it") in [
        (item["subject"], item["reason"]) for item in verdict["unchecked"]
    ]

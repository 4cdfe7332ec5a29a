from okf.code.facts import Gap
from tests.code.analyse import edges, extract_all, resolve_all
from tests.code.languages.typed_edges import targets

TAX = """
    pub const RATE: u8 = 20;
    pub struct Table { pub add: Box<Table> }
    impl Table {
        pub fn new() -> Self { todo!() }
        pub fn open() -> std::io::Result<Self> { todo!() }
        pub fn add(&self, n: i32) -> i32 { n }
    }
    pub fn help() {}
"""


def in_lib(code, **others):
    return {
        "Cargo.toml": '[package]\nname = "my-shop"\n',
        "src/tax.rs": TAX,
        "src/decoy.rs": TAX,
        "src/lib.rs": "pub mod tax; mod decoy; use crate::tax::Table;\n" + code,
        **{f"src/{name}.rs": text for name, text in others.items()},
    }


def test_symbols_have_signatures_and_docs_but_no_values():
    source = """
        //! A shop.

        /// In grams.
        pub const LIMIT: u32 = 30000;
        /// A cart.
        #[derive(Debug)]
        pub struct Cart<'a, T> { items: &'a [T] }
        pub trait Sized: Send { fn size(&self) -> usize; }
        impl<T> Cart<'_, T> {
            // Not a doc comment.
            pub async fn add(&mut self, item: T) -> Result<(), Full> { fn nested() {} }
        }
        type Old = Vec<u8>;
        macro_rules! log { () => {} }
        mod tests {
            #[tokio::test(flavor = "x")]
            #[ignore]
            fn adds() {}
        }
    """
    facts = extract_all({"lib.rs": source})["lib.rs"]
    assert facts.doc == "A shop."
    assert [(s.name, s.type, s.signature, s.doc) for s in facts.symbols] == [
        ("LIMIT", "Constant", "pub const LIMIT: u32", "In grams."),
        ("Cart", "Class", "pub struct Cart<'a, T>", "A cart."),
        ("Sized", "Interface", "pub trait Sized: Send", ""),
        ("Sized.size", "Method", "fn size(&self) -> usize", ""),
        ("Cart.add", "Method", "pub async fn add(&mut self, item: T) -> Result<(), Full>", ""),
        ("Old", "TypeAlias", "type Old = Vec<u8>", ""),
        ("log", "Function", "macro_rules! log", ""),
        ("tests.adds", "Test", "fn adds()", ""),
    ]
    assert (facts.spans[-1].first, facts.spans[-1].line) == (17, 19)


def test_a_receiver_is_typed_by_whatever_gave_it():
    functions = {
        "made": "() { let t = Table::new(); t.add(1); }",
        "tried": "() { Table::open()?.add(1); }",
        "field": "(t: &Table) { t.add.add.add(1); }",
        "wrapped": "(t: Option<Arc<Mutex<Table>>>) { t.as_ref().unwrap().lock().unwrap().add(1); }",
        "matched": "(t: Option<Table>) { match t { Some(ref t) if true => t.add(1), None => 0 }; }",
        "variant": "(e: E) { if let E::Named { t, .. } = e { t.add(1); } }",
        "numbered": "(e: E) { let E::Pair(_, t) = e else { return }; t.add(1); }",
        "tuple": "(p: (u8, Table)) { p.1.add(1); }",
        "looped": "(ts: &[Table]) { for (_, t) in ts.iter().enumerate() { t.add(1); } }",
        "closure": "(ts: Vec<Table>) { ts.iter().map(|t| t.add(1)); }",
        "collected": "(ts: Vec<Table>) { let v: Vec<_> = ts.iter().collect(); v[0].add(1); }",
        "aliased": "(t: Fallible<Table>) { t.unwrap().add(1); }",
        "dereferenced": "(w: Wrap) { w.add(1); }",
        "called": "<F>(f: F) where F: Fn() -> Table { f().add(1); }",
        "by_path": "(t: Table) { tax::Table::add(&t, 1); }",
        "in_macro": '(t: Table) { assert_eq!(vec![t.add(1)], format!("{}", 1)); }',
        "shadowed": "(t: u8) { let t = Table::new().clone(); { let t = 1; } t.add(1); }",
    }
    helpers = """
        enum E { Named { t: Table }, Pair(u8, Table) }
        type Fallible<T> = Result<T, E>;
        struct Wrap(Table);
        impl std::ops::Deref for Wrap { type Target = Table; }
    """
    found = edges(in_lib(helpers + "".join(f"fn {name}{rest}\n" for name, rest in functions.items())))
    callers = {
        a: basis for (a, rel, b), basis in found.items() if (rel, b) == ("calls", "src/tax.rs::Table.add")
    }
    assert callers == {f"src/lib.rs::{name}": "resolved" for name in functions}
    assert not [edge for edge in found if edge[0].startswith("src/lib.rs::") and "decoy" in edge[2]]


def test_use_follows_groups_renames_globs_and_reexports():
    for use in (
        "use crate::{tax::{self, help as go}};",
        "use super::front::*;",
        "use crate::front::go;",
        "use tax::help as go;",
    ):
        sources = in_lib(
            "mod a; mod front;", a=use + "fn f() { go() }", front="pub use crate::tax::help as go;"
        )
        assert targets(sources, "src/a.rs::f") == {"src/tax.rs::help"}, use
        assert targets(sources, "src/a.rs", "imports") <= {"src/tax.rs", "src/front.rs"}


def test_a_glob_brings_private_names_only_to_modules_within():
    sources = in_lib(
        "mod a; use a::*; use tax::*; fn f() { help() }",
        a="use super::*; fn help() {} mod tests { use super::*; fn t() { help(); f() } }",
    )
    assert targets(sources, "src/lib.rs::f") == {"src/tax.rs::help"}
    assert targets(sources, "src/a.rs::tests.t") == {"src/a.rs::help", "src/lib.rs::f"}


def test_modules_are_found_in_folders_by_attribute_and_inside_macros():
    leaf = "pub fn go() { crate::tax::help() }"
    sources = in_lib(
        'mod a; #[path = "odd/x.rs"] mod b; only_unix! { mod c; } fn f() { a::deep::go(); b::go(); c::go() }',
        **{"a": "pub mod deep;", "a/deep": leaf, "odd/x": leaf, "c/mod": leaf},
    )
    leaves = {"src/a/deep.rs::go", "src/odd/x.rs::go", "src/c/mod.rs::go"}
    assert targets(sources, "src/lib.rs::f") == leaves
    assert all(targets(sources, leaf) == {"src/tax.rs::help"} for leaf in leaves)


def test_crates_are_named_by_their_manifests():
    sources = {
        "Cargo.toml": '[workspace.dependencies]\nmy-core = { path = "core" }\n',
        "core/Cargo.toml": '[package]\nname = "my-core"\n[lib]\npath = "core.rs"\n',
        "core/core.rs": "pub fn a() {}",
        "log/Cargo.toml": '[package]\nname = "log"\n',
        "log/src/lib.rs": "pub fn b() {}",
        "app/Cargo.toml": """
            [package]
            name = "my-app"
            [dependencies]
            my-core.workspace = true
            log = "0.4"
            [target.'cfg(unix)'.dev-dependencies]
            ours = { package = "log", path = "../log" }
        """,
        "app/src/lib.rs": "pub fn c() {}",
        "app/tests/t.rs": "fn f() { my_core::a(); ::ours::b(); my_app::c() } fn g() { log::b() }",
    }
    assert targets(sources, "app/tests/t.rs::f") == {
        "core/core.rs::a",
        "log/src/lib.rs::b",
        "app/src/lib.rs::c",
    }
    assert targets(sources, "app/tests/t.rs::g") == set()


def test_calls_go_to_the_impl_when_the_type_is_known_and_else_to_the_trait():
    sources = in_lib(
        """
        mod more;
        pub trait Rate { fn rate(&self); fn twice(&self) { self.rate() } }
        fn known(t: Table) { t.rate(); t.twice() }
        fn dynamic(t: Box<dyn Rate + Send>) { t.rate() }
        fn generic<R: Rate>(r: R) { r.rate() }
        """,
        more="impl crate::Rate for crate::tax::Table { fn rate(&self) { Self::new(); } }",
    )
    assert targets(sources, "src/lib.rs::known") == {"src/more.rs::Table.rate", "src/lib.rs::Rate.twice"}
    for caller in ("dynamic", "generic", "Rate.twice"):
        assert targets(sources, f"src/lib.rs::{caller}") == {"src/lib.rs::Rate.rate"}
    assert targets(sources, "src/more.rs::Table.rate", "overrides") == {"src/lib.rs::Rate.rate"}
    assert targets(sources, "src/more.rs::Table.rate") == {"src/tax.rs::Table.new"}
    assert targets(sources, "src/more.rs", "implements") == {"src/lib.rs::Rate"}


def test_methods_of_outside_types_are_not_linked():
    code = """
        impl From<Table> for String { fn from(t: Table) -> String {} }
        fn f(d: std::time::Duration, o: other::Table) { d.add(1); o.add(1); String::from("a"); }
        fn g(t: Table) { String::from(t); }
    """
    assert targets(in_lib(code), "src/lib.rs::f") == set()
    assert targets(in_lib(code), "src/lib.rs::g") == {"src/lib.rs::String.from"}


def test_what_a_function_declares_hides_the_modules_names():
    code = "use tax::help; fn f() { help(); fn help() {} } fn g() { use decoy::help; help() }"
    assert targets(in_lib(code), "src/lib.rs::f") == set()
    assert targets(in_lib(code), "src/lib.rs::g") == {"src/decoy.rs::help"}


def test_constants_types_and_function_values_are_references():
    sources = in_lib("enum E { A } fn f() { go(tax::RATE, E::A, Table::new); }")
    assert targets(sources, "src/lib.rs::f", "references") == {
        "src/lib.rs::E",
        "src/tax.rs::RATE",
        "src/tax.rs::Table",
        "src/tax.rs::Table.new",
    }


def test_a_macro_is_called_and_the_calls_in_its_body_are_gaps():
    sources = in_lib("mod m; fn f() { go!(); }", m="macro_rules! go {\n () => { $crate::tax::help() } }")
    assert targets(sources, "src/lib.rs::f") == {"src/m.rs::go"}
    assert resolve_all(extract_all(sources))["src/m.rs"].gaps == (Gap("unresolved-call", 2, "help"),)


def test_a_broken_manifest_names_its_line_and_leaves_the_crate_readable():
    sources = {**in_lib("fn f() { tax::help() }"), "Cargo.toml": "[package]\nname =\n"}
    assert extract_all(sources)["Cargo.toml"].error_line == 2
    assert targets(sources, "src/lib.rs::f") == {"src/tax.rs::help"}


def test_a_macro_of_another_crate_is_not_its_namesake_here():
    sources = in_lib(
        "mod m; use log::warn; fn f() { log::debug!(); warn!(); matches!(1, 1); }",
        m="macro_rules! debug { () => {} } macro_rules! warn { () => {} } macro_rules! matches { () => {} }",
    )
    assert targets(sources, "src/lib.rs::f") == set()


def test_a_call_through_a_traits_path_reaches_the_impl_of_its_receiver():
    sources = in_lib(
        "trait R { fn r(&self); } impl R for Table { fn r(&self) {} } fn f(t: Table) { R::r(&t) }"
    )
    assert targets(sources, "src/lib.rs::f") == {"src/lib.rs::Table.r"}


def test_a_conversion_is_a_gap_for_the_function_behind_it():
    resolution = resolve_all(extract_all(in_lib("fn f(t: Table) -> String { t.into() }")))["src/lib.rs"]
    assert resolution.gaps == (Gap("unresolved-call", 2, "from"),)


def test_an_impl_may_name_its_type_by_an_alias():
    sources = in_lib(
        "struct S<T>(T); type Owned = S<u8>; impl Owned { fn go(&self) {} } fn f(s: S<u8>) { s.go() }"
    )
    assert targets(sources, "src/lib.rs::f") == {"src/lib.rs::Owned.go"}


def test_a_trait_reaches_outside_types_by_its_impls_in_crates_within_reach():
    code = """
        trait Wide { fn wide(self); } impl Wide for u32 { fn wide(self) {} }
        trait Any { fn any(&self) {} } impl<T> Any for T {}
        trait Raw { fn raw(self); } impl<T> Raw for *const T { fn raw(self) {} }
    """
    user = "fn f(n: u32) { n.wide(); n.any(); n.raw() }"
    sources = {**in_lib(code + user), "other/Cargo.toml": "", "other/src/lib.rs": user}
    assert targets(sources, "src/lib.rs::f") == {"src/lib.rs::u32.wide", "src/lib.rs::Any.any"}
    assert targets(sources, "other/src/lib.rs::f") == set()


def test_an_impl_for_a_wrapper_needs_its_bounds_met():
    code = """
        trait P { fn add(&self); } impl<T: P> P for Arc<T> { fn add(&self) {} }
        fn f(t: Arc<Table>) { t.add(1) }
    """
    assert targets(in_lib(code), "src/lib.rs::f") == {"src/tax.rs::Table.add"}


def test_an_imported_macro_is_that_of_the_crate_named():
    sources = {
        **in_lib("#[macro_export] macro_rules! go { () => {} }"),
        "tests/main.rs": "mod a; mod b;",
        "tests/a.rs": "use my_shop::go; fn f() { go!() }",
        "tests/b.rs": "macro_rules! go { () => {} }",
    }
    assert targets(sources, "tests/a.rs::f") == {"src/lib.rs::go"}


def test_an_import_named_like_its_crate_does_not_hide_the_crate():
    sources = {
        **in_lib("mod my_shop {}"),
        "tests/a.rs": "use my_shop::{my_shop, tax}; fn f() { tax::help() }",
    }
    assert targets(sources, "tests/a.rs::f") == {"src/tax.rs::help"}


def test_a_format_string_uses_the_constants_that_it_names():
    code = """
        use tax::RATE;
        fn shown() { println!("at {RATE:>3}%"); }
        fn escaped() { println!("{{RATE}}"); }
    """
    users = {source for source, rel, target, *_ in edges(in_lib(code)) if target == "src/tax.rs::RATE"}
    assert "src/lib.rs::shown" in users and "src/lib.rs::escaped" not in users

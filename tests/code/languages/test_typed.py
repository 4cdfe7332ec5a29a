"""What holds for Go, Java and Rust alike."""

import re

import pytest
import tree_sitter_go
import tree_sitter_java
import tree_sitter_rust
from hypothesis import given, settings
from hypothesis import strategies as st
from msgspec import msgpack

from okf.code.languages import reader_of
from okf.code.languages.go import library as go_library
from okf.code.languages.java import library as java_library
from okf.code.languages.rust import library as rust_library
from okf.code.languages.syntax import parse
from okf.code.project import Project, keys_of
from tests.code.analyse import edges, extract_all, resolve_all

SAMPLES = {
    "a.go": """package a
import ( "io"; . "x/y" )
const ( A Kind = iota; B; )
var all, n = []*T{{next: nil}}, New[int](1)
type Kind int
type I interface { io.Closer; Run(k Kind, more ...T) (*T, error) }
type T struct { *Base; next map[string]struct{ t T } }
func (t *T) Run(k Kind, more ...T) (*T, error) { BODY
  for _, m := range more { switch v := m.next["a"].t.(type) { case I: go v.Run(A); default: <-c } }
  type local struct{ T }
  return func() *T { return (*T)(x[1:]) }(), nil
}
""",
    "A.java": """package a;
import static b.B.*;
public class A<T extends A<T>> extends Base implements Runnable {
  static final int N = 1; enum E { X(1) { void f() {} }; E(int n) {} } record R(A<?> a, int... b) { R {} }
  A() { super(N); }
  public void run() { BODY
    for (var t : List.of(this)) try (var r = t.new B()) { ((A) r).run(); } catch (X | Y e) { A.super.f(); }
    class Local extends A { void g() { new Thread(() -> run()) { int n; }.start(); } }
    switch (e) { case X -> m(A::new, A.class, new int[1][], o instanceof R r ? r.a() : a[0]); }
  }
}
""",
    "lib.rs": """use self::{E::*, m::g as h};
mod m { pub fn g<T: super::Tr>(t: T) -> T::Out where T: Clone { t.run() } }
enum E<T> { A(T), B { x: Option<Box<S>> } }
struct S(pub u8, [S; 2]);
trait Tr: Send { type Out: Tr; const N: u8 = 1; fn run(&self) -> Self::Out; }
impl Tr for S { type Out = S; fn run(&self) -> S { BODY
  struct Local; impl Local { fn f() {} } use m::*;
  for (a, ..) in self.1.iter().map(|s| (s, <S as Tr>::N)) { assert!(h::<S>(a?).0 > 1); }
  match A(1) { E::B { x: Some(s), .. } if t => *s, A(n @ 1) | _ => S(1, vec![S { ..z }]) }
} }
macro_rules! go { () => { h() } }
""",
}


def test_the_sketches_of_the_standard_libraries_are_valid_code():
    assert not parse(tree_sitter_go.language, go_library.source()).has_error
    assert not parse(tree_sitter_java.language, java_library.source()).has_error
    assert not parse(tree_sitter_rust.language, rust_library.source()).has_error


@pytest.mark.parametrize("path", SAMPLES)
def test_a_body_edit_changes_neither_surface_nor_symbols(path):
    statement = "\n\nvar z = f(func() { type q int })\n" if path == "a.go" else "\n\nf(); { g(); }\n"
    before, after = (extract_all({path: SAMPLES[path].replace("BODY", new)})[path] for new in ("", statement))
    assert (before.error_line, after.error_line) == (0, 0)
    assert before.uses != after.uses
    assert (before.surface, before.provides, before.symbols) == (after.surface, after.provides, after.symbols)


@settings(max_examples=300, derandomize=True, deadline=None, database=None)
@given(
    st.sampled_from(sorted(SAMPLES)), st.lists(st.tuples(st.integers(0, 400), st.integers(1, 6)), max_size=4)
)
def test_damaged_files_give_edges_between_real_symbols(path, cuts):
    tokens = re.findall(r"\s*(?:\w+|\S)", SAMPLES[path].replace("BODY", ""))
    for start, count in cuts:
        del tokens[start % len(tokens) : start % len(tokens) + count]
    facts = extract_all({path: "".join(tokens)})
    names = {"", *(symbol.name for symbol in facts[path].symbols)}
    assert {span.name for span in facts[path].spans} == names - {""}
    for edge in resolve_all(facts)[path].dependencies:
        assert edge.path == path and {edge.source, edge.name} <= names


@pytest.mark.parametrize(
    ("path", "source", "caller", "callee"),
    [
        ("a.go", "package a\nfunc f() { g() }\nfunc g() {}\nfunc broken( {\n", "f", "g"),
        ("A.java", "class A {\nvoid f() { g(); }\nvoid g() {}\nvoid broken( {} }", "A.f", "A.g"),
        ("a.rs", "\nfn f() { g() }\nfn g() {}\nfn broken( {\n", "f", "g"),
    ],
)
def test_a_broken_file_gives_what_can_be_read_and_its_line(path, source, caller, callee):
    assert extract_all({path: source})[path].error_line == 4
    assert (f"{path}::{caller}", "calls", f"{path}::{callee}") in edges({path: source})


DEEP = 1500
CHAIN, NESTED = ".m()" * DEEP, "(" * DEEP + "t" + ")" * DEEP


@pytest.mark.parametrize(
    ("path", "source"),
    [
        (
            "a.go",
            f"package a\ntype T int\nfunc (T) m() T\nfunc (T) z()\nfunc f(t T) {{ {NESTED}{CHAIN}.z() }}",
        ),
        (
            "a.go",
            f"package a\nvar v {'[]' * DEEP}T\nfunc f() {{ {'func() {' * DEEP} z() {'}' * DEEP} }}\nfunc z()",
        ),
        ("T.java", f"class T {{ T m() {{}} void z() {{}} void f(T t) {{ {NESTED}{CHAIN}.z(); }} }}"),
        (
            "T.java",
            f"class T {{ void z() {{}} void f() {{ {'new X() { void g() {' * 300} z(); {'} };' * 300} }} }}",
        ),
        ("a.rs", f"struct T; impl T {{ fn m(self) -> T; fn z(self); }} fn f(t: T) {{ {NESTED}{CHAIN}.z() }}"),
        ("a.rs", f"fn z() {{}} fn f(t: {'A<' * DEEP}T{'>' * DEEP}) {{ {'let t = (t, t);' * DEEP} z() }}"),
        (
            "a.rs",
            f"fn z() {{}} fn f() {{ let {'Some(' * DEEP}t{')' * DEEP} = {'m!(' * DEEP}{')' * DEEP}; z() }}",
        ),
    ],
    ids=range(7),
)
def test_code_of_any_depth_is_read(path, source):
    assert [to for _, rel, to in edges({path: source}) if rel == "calls" and to.endswith("z")]


LINKS = range(400)


@pytest.mark.parametrize(
    ("path", "declarations"),
    [
        ("a.go", "type A struct{ B }\ntype B struct{ A }\ntype C = C\nvar x = y\nvar y = x\n"),
        ("a.go", "".join(f"type A{n or ''} = [][][][][][][]func(...[]A{n + 1})\n" for n in LINKS)),
        ("A.java", "class A extends B.C {} class B extends A {} class C<T> extends C<C<T>> {}"),
        ("a.rs", "use B as A; use A as B; type C = Vec<C>; mod m { pub use super::*; } use m::*;"),
        ("a.rs", "".join(f"use self::A{n + 1} as A{n or ''};" for n in LINKS)),
        ("a.rs", "".join(f"type A{n or ''}<T> = V<V<V<V<V<V<V<A{n + 1}<(T, T)>>>>>>>>;" for n in LINKS)),
        ("a.rs", "struct A<T>(T); impl<T> Deref for A<T> { type Target = A<A<T>>; } trait C: C {}"),
    ],
    ids=range(7),
)
def test_cycles_and_endless_chains_of_declarations_end(path, declarations):
    source = {
        "a.go": "package a\n%sfunc z()\nfunc f(a A, c C) { a.m(); c.m(); x.m(); z() }",
        "A.java": "%s class U { void z() {} void f(A a, C<A> c) { a.m(); c.m(); z(); } }",
        "a.rs": "%s fn z() {} fn f(a: A<u8>, c: C) { a.m(); c.m(); none(); z() }",
    }[path]
    assert [
        to[-1] for _, rel, to in edges({path: source % declarations}) if rel == "calls" and to[-1].islower()
    ] == ["z"]


@pytest.mark.parametrize(
    "sources",
    [
        {
            "go.mod": "module m",
            "main.go": 'package main\nimport "m/p"\nfunc f() { p.New().Run() }',
            "p/i.go": "package p\ntype I interface { Run(); Stop() }\nfunc New() *T",
            "p/t.go": "package p\ntype T struct{}\nfunc (T) Run() {}",
            "p/u.go": "package p\ntype U struct{ T }\nfunc (U) Stop() {}",
        },
        {
            "Main.java": "import p.*; class Main { void f() { new U().run(); } }",
            "p/I.java": "package p; interface I { void run(); }",
            "p/T.java": "package p; class T { void run() {} }",
            "p/U.java": "package p; class U extends T implements I {}",
        },
        {
            "Cargo.toml": '[package]\nname = "m"',
            "src/main.rs": "fn f() { m::T.run() }",
            "src/lib.rs": "mod t; mod u; pub use t::*;",
            "src/t.rs": "pub struct T;",
            "src/u.rs": "impl super::T { fn run(&self) {} }",
        },
    ],
    ids=["go", "java", "rust"],
)
def test_a_resolution_changes_only_with_a_file_that_it_consulted(sources):
    def resolve(path, facts):
        encoded = (
            {p: msgpack.encode(getattr(f, part)) for p, f in facts.items()} for part in ("surface", "uses")
        )
        project = Project(*encoded, {p: f.provides for p, f in facts.items()})
        return reader_of(path).resolve(path, project), project.consulted

    facts, changed = extract_all(sources), set()
    for path in resolve_all(facts):
        whole, consulted = resolve(path, facts)
        for gone in facts.keys() - {path}:
            partial, consulted_without = resolve(path, {p: f for p, f in facts.items() if p != gone})
            if partial != whole:
                keys = set(keys_of(gone, facts[gone].provides))
                assert keys & consulted and keys & consulted_without
                changed.add(gone)
    assert len(changed) == len(sources) - 1

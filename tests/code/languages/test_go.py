from okf.code.facts import CallCounts, Gap
from tests.code.analyse import edges, extract_all, resolve_all
from tests.code.languages.typed_edges import targets

MODULE = {"go.mod": "module example.com/shop // the shop\n\ngo 1.22\n"}
TAX = """
    package tax
    const Rate = 20
    type Table struct{ Next *Table }
    func New() (*Table, error) { return nil, nil }
    func (t *Table) Add(n int) int { return n }
"""


def in_main(code, **others):
    head = 'package main\nimport "example.com/shop/tax"\n'
    return {**MODULE, "tax/tax.go": TAX, "decoy/tax.go": TAX, "main.go": head + code, **others}


def test_symbols_have_signatures_and_docs_but_no_values():
    source = """
        // Package a does little.
        package a

        // Limit is in grams.
        //go:generate stringer
        const Limit int = 30000
        var (
            // ErrFull says no.
            ErrFull = errors.New("secret")
        )
        type Cart[T any] struct { items []T }
        type Sizer interface {
            // Size counts.
            Size(deep bool) (n int, err error)
        }
        type Old = Cart[int]
        // Size counts items.
        func (c *Cart[T]) Size(more ...string) (n int, err error) { return 0, nil }
        func Of(
            names []string, // in order
            by map[string]*Old,
        ) *Old { return nil }
    """
    facts = extract_all({"a.go": source})["a.go"]
    assert facts.doc == "Package a does little."
    assert [(s.name, s.type, s.signature, s.doc) for s in facts.symbols] == [
        ("Limit", "Constant", "const Limit int", "Limit is in grams."),
        ("ErrFull", "Constant", "var ErrFull", "ErrFull says no."),
        ("Cart", "Class", "type Cart[T any] struct", ""),
        ("Sizer", "Interface", "type Sizer interface", ""),
        ("Sizer.Size", "Method", "Size(deep bool) (n int, err error)", "Size counts."),
        ("Old", "TypeAlias", "type Old = Cart[int]", ""),
        (
            "Cart.Size",
            "Method",
            "func (c *Cart[T]) Size(more ...string) (n int, err error)",
            "Size counts items.",
        ),
        ("Of", "Function", "func Of(names []string, by map[string]*Old) *Old", ""),
    ]


def test_tests_are_known_by_their_file_and_name():
    source = "package a\nfunc TestAdd(t *T) {}\nfunc Testify() {}\nfunc FuzzAdd() {}\nfunc TestMain() {}"
    facts = extract_all({"a_test.go": source, "a.go": source})
    assert [s.type for s in facts["a_test.go"].symbols] == ["Test", "Function", "Test", "Function"]
    assert {s.type for s in facts["a.go"].symbols} == {"Function"}


def test_a_receiver_is_typed_by_whatever_gave_it():
    functions = {
        "parameter": "(t *tax.Table) { t.Add(1) }",
        "result": "() { t, _ := tax.New(); t.Add(1) }",
        "literal": "() { t := &tax.Table{}; t.Next.Next.Add(1) }",
        "allocated": "() { new(tax.Table).Add(1) }",
        "ranged": '(ts map[string][]tax.Table) { for _, t := range ts["a"] { t.Add(1) } }',
        "received": "(c chan tax.Table) { t := <-c; t.Add(1) }",
        "asserted": "(v any) { if t, ok := v.(*tax.Table); ok { t.Add(1) } }",
        "switched": "(v any) { switch t := v.(type) { case *tax.Table: t.Add(1) } }",
        "closed": "(t tax.Table) { go func() { t.Add(1) }() }",
        "made": "(f func() *tax.Table) { f().Add(1) }",
        "tabled": "() { for _, c := range []struct{ t tax.Table }{} { c.t.Add(1) } }",
        "generic": "(ts []tax.Table) { first(ts).Add(1) }",
        "shared": "() { global.Add(1) }",
    }
    code = "var global = fresh()\nfunc fresh() *tax.Table\nfunc first[T any](ts []T) T\n"
    found = edges(in_main(code + "".join(f"func {name}{rest}\n" for name, rest in functions.items())))
    callers = {a: basis for (a, _, b), basis in found.items() if b == "tax/tax.go::Table.Add"}
    assert callers == {f"main.go::{name}": "resolved" for name in functions}
    assert not [edge for edge in found if edge[0].startswith("main") and "decoy" in edge[2]]


def test_locals_hide_packages_and_functions_until_their_block_ends():
    code = """
        func help() {}
        func hidden(tax Other, help func()) { tax.New(); help() }
        func after() { if help := other(); help != nil { help() }; tax.New() }
    """
    assert targets(in_main(code), "main.go::hidden") == set()
    assert targets(in_main(code), "main.go::after") == {"tax/tax.go::New"}


def test_methods_of_outside_types_are_not_linked():
    sources = in_main('import "sync"\nfunc f(w *sync.WaitGroup) { w.Add(1); sync.Get().Add(1); len("") }')
    resolution = resolve_all(extract_all(sources))["main.go"]
    assert targets(sources, "main.go::f") == set()
    assert (resolution.calls, resolution.gaps) == (CallCounts(outside=4), ())


def test_imports_use_aliases_dots_and_the_packages_own_name():
    sources = {
        **MODULE,
        "v2/go-x/a.go": "package real\nfunc A() {}",
        "v2/go-x/unused.go": "package real\nfunc Z() {}",
        "b/b.go": "package b\nfunc B() {}",
        "c/c.go": "package c\nfunc C() {}",
        "d/d.go": "package d\nfunc init() {}",
        "main.go": """
            package main
            import (
                "example.com/shop/v2/go-x"
                other "example.com/shop/b"
                . "example.com/shop/c"
                _ "example.com/shop/d"
            )
            func f() { real.A(); other.B(); C() }
        """,
    }
    assert targets(sources, "main.go::f") == {"v2/go-x/a.go::A", "b/b.go::B", "c/c.go::C"}
    assert targets(sources, "main.go", "imports") == {"v2/go-x/a.go", "b/b.go", "c/c.go", "d/d.go"}


def test_modules_find_each_other_by_name_or_replacement():
    sources = {
        "app/go.mod": "module app\nreplace (\n  other.org/fork v1.0.0 => ../fork\n)\n",
        "lib/go.mod": "module example.com/lib\n",
        "lib/x/x.go": "package x\nfunc X() {}",
        "fork/f.go": "package fork\nfunc F() {}",
        "app/a.go": 'package a\nimport "example.com/lib/x"\nimport "other.org/fork"\n'
        "func f() { x.X(); fork.F() }",
    }
    assert targets(sources, "app/a.go::f") == {"lib/x/x.go::X", "fork/f.go::F"}


def test_a_package_spans_its_files_but_not_its_outside_tests_or_scripts():
    sources = {
        **MODULE,
        "a/type.go": "package a\ntype T struct{}\nfunc Use(t T) { t.Run(); help() }",
        "a/run.go": "package a\nfunc (T) Run() {}\nfunc help() {}",
        "a/gen.go": "//go:build ignore\n\npackage main\nfunc help() {}",
        "a/a_test.go": 'package a_test\nimport "example.com/shop/a"\n'
        "func help() {}\nfunc TestUse(t *T) { a.Use(); help() }",
    }
    assert targets(sources, "a/type.go::Use") == {"a/run.go::T.Run", "a/run.go::help"}
    assert targets(sources, "a/a_test.go::TestUse") == {"a/type.go::Use", "a/a_test.go::help"}


def test_a_call_reaches_each_systems_version_unless_the_caller_has_a_system():
    sources = {f"open_{system}.go": "package a\nfunc open() {}" for system in ("linux", "windows")}
    sources |= dict.fromkeys(("any.go", "x_linux.go"), "package a\nfunc f() { open() }")
    assert targets(sources, "any.go::f") == {"open_linux.go::open", "open_windows.go::open"}
    assert targets(sources, "x_linux.go::f") == {"open_linux.go::open"}


def test_embedding_promotes_the_nearest_method():
    sources = in_main("""
        type Mid struct { *tax.Table }
        type Top struct { Mid }
        type Own struct { Mid }
        func (Own) Add(n int) int { return n }
        func promoted(t Top) { t.Add(1) }
        func nearest(o Own) { o.Add(1) }
        func named(o Own) { o.Mid.Table.Add(1) }
    """)
    assert (
        targets(sources, "main.go::promoted")
        == targets(sources, "main.go::named")
        == {"tax/tax.go::Table.Add"}
    )
    assert targets(sources, "main.go::nearest") == {"main.go::Own.Add"}
    assert targets(sources, "main.go::Mid", "inherits") == {"tax/tax.go::Table"}


def test_only_a_type_with_every_method_and_signature_implements_an_interface():
    sources = {
        **MODULE,
        "api/api.go": """
            package api
            import "io"
            type Store interface { io.Closer; Put(key string) error }
            func Save(s Store) { s.Put("") }
        """,
        "disk/types.go": "package disk\ntype Disk struct{}\ntype Part struct{}\ntype Odd struct{}",
        "disk/methods.go": """
            package disk
            func (d *Disk) Put(k string) error { return nil }
            func (d *Disk) Close() error { return nil }
            func (p Part) Put(k string) error { return nil }
            func (o Odd) Put(k int) error { return nil }
            func (o Odd) Close() error { return nil }
        """,
    }
    assert {edge for edge in edges(sources) if edge[1] in ("implements", "overrides", "calls")} == {
        ("api/api.go::Save", "calls", "api/api.go::Store.Put"),
        ("disk/types.go::Disk", "implements", "api/api.go::Store"),
        ("disk/methods.go::Disk.Put", "overrides", "api/api.go::Store.Put"),
    }


def test_a_method_serves_an_interface_that_only_an_embedding_type_satisfies():
    sources = {
        "node.go": "package a\ntype Node interface { Kind() int; Parent() Node }",
        "base.go": "package a\ntype Base struct{}\nfunc (Base) Parent() Node { return nil }",
        "text.go": "package a\ntype Text struct{ Base }\nfunc (Text) Kind() int { return 0 }",
    }
    assert targets(sources, "base.go::Base.Parent", "overrides") == {"node.go::Node.Parent"}
    assert targets(sources, "base.go::Base", "implements") == set()


def test_an_interface_with_unknown_methods_is_only_inferred_to_be_satisfied():
    source = 'package a\nimport "net"\ntype C interface { net.Conn; ID() int }\ntype T int\nfunc (T) ID() int'
    assert edges({"a.go": source})["a.go::T.ID", "overrides", "a.go::C.ID"] == "inferred"


def test_constants_types_and_function_values_are_references_but_field_keys_are_not():
    sources = in_main("func Next() {}\nfunc run() {}\nfunc f() { use(tax.Rate, run, tax.Table{Next: nil}) }")
    assert targets(sources, "main.go::f", "references") == {
        "tax/tax.go::Rate",
        "tax/tax.go::Table",
        "main.go::run",
    }


def test_a_method_chosen_by_name_is_a_gap():
    source = 'package a\nimport "reflect"\nfunc f(v any) {\n reflect.ValueOf(v).MethodByName("Run") }'
    assert resolve_all(extract_all({"a.go": source}))["a.go"].gaps == (Gap("dynamic-lookup", 4, "Run"),)


def test_a_call_through_an_unnamed_interface_is_a_gap_not_a_guess():
    source = (
        "package a\ntype T int\nfunc (T) ShutDown()\nfunc f(v any) { v.(interface{ ShutDown() }).ShutDown() }"
    )
    resolution = resolve_all(extract_all({"a.go": source}))["a.go"]
    assert (resolution.dependencies, resolution.gaps) == ((), (Gap("unresolved-call", 4, "ShutDown"),))

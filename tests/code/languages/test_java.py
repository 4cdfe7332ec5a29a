from okf.code.facts import Gap
from tests.code.analyse import edges, extract_all, resolve_all
from tests.code.languages.typed_edges import targets

TAX = """
    public class Tax {
        public static final int RATE = 20;
        public Tax next;
        public Tax() {}
        public static Tax of() { return null; }
        public int add(int n) { return n; }
        public static class Band { public void check() {} }
    }
"""


def in_cart(members, head="import a.Tax; import java.util.*;"):
    cart = f"package b; {head} class Cart {{ {members} }}"
    return {"a/Tax.java": "package a;" + TAX, "decoy/Tax.java": "package decoy;" + TAX, "Cart.java": cart}


def test_symbols_have_signatures_and_docs_but_no_values():
    source = """
        package a;
        /** A cart. */
        @Deprecated
        public class Cart<T extends Item> extends Base implements Sized {
            /** In grams. */
            static final int LIMIT = 30000;
            private int count;
            Cart(int count) {}
            /**
             * Adds one.
             */
            @Override
            public void add(@Nullable T item, String... tags) throws Full {}
            public void add() {}
            @org.junit.Test void adds() {}
            enum State { OPEN(1) }
            interface Sized { int size(); }
            record Line(int count) {}
        }
    """
    facts = extract_all({"Cart.java": source})["Cart.java"]
    assert [(s.name, s.type, s.signature, s.doc) for s in facts.symbols] == [
        ("Cart", "Class", "public class Cart<T extends Item> extends Base implements Sized", "A cart."),
        ("Cart.LIMIT", "Constant", "static final int LIMIT", "In grams."),
        ("Cart.Cart", "Method", "Cart(int count)", ""),
        ("Cart.add", "Method", "public void add(T item, String... tags) throws Full", "Adds one."),
        ("Cart.adds", "Test", "void adds()", ""),
        ("Cart.State", "Class", "enum State", ""),
        ("Cart.State.OPEN", "Constant", "OPEN", ""),
        ("Cart.Sized", "Interface", "interface Sized", ""),
        ("Cart.Sized.size", "Method", "int size()", ""),
        ("Cart.Line", "Class", "record Line(int count)", ""),
    ]
    assert [(s.first, s.line) for s in facts.spans if s.name == "Cart.add"] == [(13, 14), (15, 15)]


def test_a_receiver_is_typed_by_whatever_gave_it():
    methods = {
        "field": "() { tax.add(1); }",
        "own": "() { this.tax.next.add(1); }",
        "inferredLocal": "() { var t = Tax.of(); t.add(1); }",
        "qualified": "() { a.Tax.of().add(1); }",
        "cast": "(Object o) { ((Tax) o).add(1); }",
        "pattern": "(Object o) { if (o instanceof Tax t) t.add(1); }",
        "array": "(Tax... ts) { ts[0].add(1); }",
        "loop": '(Map<String, List<Tax>> m) { for (var t : m.get("")) t.add(1); }',
        "lambda": "(List<Tax> ts) { ts.stream().map(t -> t.next).forEach(t -> t.add(1)); }",
        "ownLambda": "() { visit(t -> t.add(1)); }",
        "token": "() { load(Tax.class).add(1); }",
        "component": "(Line line) { line.tax().add(1); }",
        "diamond": "() { new Box<>(tax).held.add(1); }",
        "anonymous": "() { new Thread() { public void run() { tax.add(1); } }; }",
    }
    helpers = """
        Tax tax; record Line(Tax tax) {} interface Visitor<T> { void on(T t); }
        static class Box<T> { T held; Box(T held) {} }
        void visit(Visitor<Tax> v) {} <T> T load(Class<T> type) {}
        <T extends Tax> void bounded(T t) { t.add(1); }
    """
    found = edges(in_cart(helpers + "".join(f"void {name}{rest}" for name, rest in methods.items())))
    callers = {a: basis for (a, _, b), basis in found.items() if b == "a/Tax.java::Tax.add"}
    assert callers == {f"Cart.java::Cart.{name}": "resolved" for name in (*methods, "bounded")}
    assert not [edge for edge in found if edge[0].startswith("Cart") and "decoy" in edge[2]]


def test_static_wildcard_and_nested_imports():
    for head in ("import static a.Tax.of; import a.Tax.Band;", "import static a.Tax.*;"):
        sources = in_cart("void f(Band b) { of(); b.check(); }", head)
        assert targets(sources, "Cart.java::Cart.f") == {"a/Tax.java::Tax.of", "a/Tax.java::Tax.Band.check"}
        assert targets(sources, "Cart.java", "imports") == {"a/Tax.java"}


def test_a_named_import_beats_the_package_which_beats_a_wildcard():
    def called(head):
        sources = {**in_cart("void f() { Tax.of(); }", head), "b/Tax.java": "package b;" + TAX}
        return targets(sources, "Cart.java::Cart.f")

    assert called("import a.*;") == {"b/Tax.java::Tax.of"}
    assert called("import a.Tax;") == {"a/Tax.java::Tax.of"}
    assert called("import org.other.Tax;") == set()


def test_of_two_classes_with_one_name_the_nearer_module_has_it():
    sources = {f"{module}/src/a/Tax.java": "package a;" + TAX for module in ("one", "two")}
    sources["two/test/a/T.java"] = "package a; class T { void f() { Tax.of(); } }"
    assert targets(sources, "two/test/a/T.java::T.f") == {"two/src/a/Tax.java::Tax.of"}


def test_new_calls_the_class_and_its_constructor_which_calls_its_bases():
    sources = in_cart("class Sub extends Tax { Sub() {} } class Bare extends Tax {} void f() { new Sub(); }")
    assert targets(sources, "Cart.java::Cart.f") == {"Cart.java::Cart.Sub", "Cart.java::Cart.Sub.Sub"}
    assert targets(sources, "Cart.java::Cart.Sub.Sub") == {"a/Tax.java::Tax.Tax"}
    assert targets(sources, "Cart.java::Cart.Bare") == {"a/Tax.java::Tax.Tax"}


def test_overriding_needs_the_same_parameters():
    source = """
        interface Sink<T> { void put(T item); }
        abstract class Base implements Sink<String> { public void put(String s) {} void log(int n) {} }
        class Sub extends Base {
            public void put(String s) { super.put(s); }
            void log(String s) {}
            void number() { log(1); }
            void word() { log("a"); }
        }
    """
    found = {(a[8:], rel, b[8:]) for a, rel, b in edges({"A.java": source}) if rel != "references"}
    assert found == {
        ("Base", "implements", "Sink"),
        ("Base.put", "overrides", "Sink.put"),
        ("Sub", "inherits", "Base"),
        ("Sub", "calls", "Base"),
        ("Sub.put", "overrides", "Base.put"),
        ("Sub.put", "calls", "Base.put"),
        ("Sub.number", "calls", "Base.log"),
        ("Sub.word", "calls", "Sub.log"),
    }


def test_an_inherited_method_serves_the_interface_of_a_subclass():
    sources = {
        "Task.java": "interface Task { void run(); }",
        "Base.java": "class Base { public void run() {} }",
        "Job.java": "class Job extends Base implements Task {}",
    }
    assert targets(sources, "Base.java::Base.run", "overrides") == {"Task.java::Task.run"}


def test_an_anonymous_class_sees_its_own_members_first():
    sources = in_cart(
        "void add(int n) {} void help() {} void f() { new Tax() { void help() { add(1); help(); } }; }"
    )
    assert targets(sources, "Cart.java::Cart.f") == {
        f"a/Tax.java::Tax{name}" for name in ("", ".Tax", ".add")
    }


def test_methods_of_outside_types_are_not_linked():
    sources = in_cart(
        "void f(List<Tax> l, org.x.Other o) { l.add(1); o.add(1); o.self().add(1); log.add(1); }"
    )
    assert targets(sources, "Cart.java::Cart.f") == set()


def test_a_receiver_of_unknown_type_gives_a_guess_only_for_a_distinctive_name():
    sources = in_cart(
        "void addLine() {} void f(org.x.Bus<Cart> b) {\n b.on(c -> c.addLine());\n b.on(c -> c.add(1)); }"
    )
    assert edges(sources)["Cart.java::Cart.f", "calls", "Cart.java::Cart.addLine"] == "inferred"
    assert resolve_all(extract_all(sources))["Cart.java"].gaps == (Gap("unresolved-call", 3, "add"),)


def test_constants_types_and_method_references_are_references():
    sources = in_cart("enum S { ON } void f(S s) { use(Tax.RATE, Tax::of); switch (s) { case ON: } }")
    assert targets(sources, "Cart.java::Cart.f", "references") == {
        "Cart.java::Cart.S",
        "Cart.java::Cart.S.ON",
        "a/Tax.java::Tax",
        "a/Tax.java::Tax.RATE",
        "a/Tax.java::Tax.of",
    }


def test_reflection_is_a_gap():
    sources = in_cart(
        'void f(String n) { Tax.class.getMethod(n);\n Class.forName(n); String.class.getMethod("x"); }'
    )
    assert resolve_all(extract_all(sources))["Cart.java"].gaps == (
        Gap("dynamic-lookup", 1, "", "a/Tax.java::Tax"),
        Gap("dynamic-import", 2),
    )


def test_an_array_suits_a_variadic_parameter():
    source = (
        "class A implements Cloneable { void add(int at, A... more) {} void f(A[] all) { add(0, all); } }"
    )
    assert targets({"A.java": source}, "A.java::A.f") == {"A.java::A.add"}


def test_a_returned_lambda_takes_the_parameter_types_of_its_interface():
    sources = in_cart(
        "interface Auth { void on(In in); class In { void url() {} } } Auth f() { return i -> i.url(); }"
    )
    assert targets(sources, "Cart.java::Cart.f") == {"Cart.java::Cart.Auth.In.url"}


def test_a_projects_override_of_a_collections_method_is_what_is_called():
    source = 'class M extends HashMap<String, M> { M get(Object key) {} void f(M m) { m.get(""); } }'
    assert targets({"M.java": source}, "M.java::M.f") == {"M.java::M.get"}


def test_the_code_around_an_anonymous_class_refers_to_what_that_overrides():
    sources = in_cart("void f() { new Tax() { public int add(int n) { return 0; } }; }")
    assert targets(sources, "Cart.java::Cart.f", "references") == {"a/Tax.java::Tax.add"}


def test_a_primitive_parameter_does_not_override_its_box():
    source = "class R<T> { void fit(T t) {} } class L extends R<Long> { void fit(long n) {} }"
    assert targets({"R.java": source}, "R.java::L.fit", "overrides") == set()

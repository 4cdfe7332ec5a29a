"""C, C++, C# and Ruby."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.code.analyse import edges, extract_all, resolve_all

C = {
    "include/tax.h": """
        #ifdef __cplusplus
        extern "C" {
        #endif
        #define RATE 1234
        #define TWICE(n) add_tax(add_tax(n))
        typedef struct { int (*hook)(int); } table_t;
        /** Adds tax. */
        TAX_API int add_tax(int n);
        #ifdef __cplusplus
        }
        #endif
    """,
    "src/tax.c": """
        #include <tax.h>
        #include <time.h>
        static int hook(int n) { return n; }
        int add_tax(int n) { return hook(n) * RATE; }
    """,
    "src/time.h": "",
    "src/main.c": """
        #include "../include/tax.h"
        int total(table_t *table) {
        #ifdef FAST
          if (1) {
        #else
          if (0) {
        #endif
            return hook(1) + table->hook(2) + add_tax(3);
          }
        }
    """,
}
CPP = {
    "cart.h": """
        namespace shop {
        class Carrier { public: virtual int rate() const = 0; int size(); };
        class SHOP_EXPORT Cart {
          static constexpr int kMax = 1234;
          Cart();
          int total();
          std::vector<std::unique_ptr<Carrier>> carriers_;
        };
        }
        namespace decoy { struct Cart { int total() {} }; }
    """,
    "cart.cc": """
        namespace shop {
        struct Air : Carrier { int rate() const override { return 1; } };
        int Cart::total() { for (auto& one : carriers_) one->rate(); return carriers_.size(); }
        }
    """,
    "cart_test.cc": """
        using namespace shop;
        TEST(CartTest, Sums) { auto cart = std::make_unique<Cart>(); cart->total(); }
        TEST_CASE("sums up") { Cart cart; cart.total(); }
    """,
}
CSHARP = {
    "Tax.cs": """
        namespace Shop.Tax;
        public interface ITable { int Add(int n); }
        /// <summary>Rates for <see cref="Cart"/>.</summary>
        public class Table : ITable { const int Max = 1234; public Table() {} public int Add(int n) => Max; }
        public static class Money { public static int Rounded(this int n) => n; }
    """,
    "Decoy.cs": "namespace Decoy { class Table { public int Add(int n) => n; } }",
    "Cart.cs": """
        using Shop.Tax;
        namespace Shop {
          class Cart(List<ITable> tables) {
            Table Table { get; } = null;
            int Total() { foreach (var one in tables) one?.Add(1); return Table.Add(1).Rounded(); }
            void Grow() { tables.Add(null); }
            [Fact] public void Sums() { var table = new Table(); table.Add(1); }
          }
        }
    """,
}
RUBY = {
    "lib/shop/tax.rb": """
        module Shop
          # Rates.
          class Tax
            MAX = 1234
            def initialize; end
            def add(n) = n
            def each; end
            def round_up; end
          end
        end
    """,
    "lib/decoy.rb": "class Decoy\n  def add(n) = n\nend",
    "lib/shop/cart.rb": """
        require_relative "tax"
        module Shop
          class Cart < Tax
            def add(n) = super
            def total(items, round_up)
              @tax ||= Tax.new
              items.each { |item| @tax.add(item) }
              round_up
            end
            def guess(it) = it.round_up + it.add(1) + send("pay_#{it}")
          end
        end
    """,
    "spec/cart_spec.rb": """
        require "shop/cart"
        RSpec.describe Shop::Cart do
          let(:cart) { described_class.new }
          it("sums up") { cart.total }
        end
    """,
}


def targets(sources, source, rel="calls"):
    return {to for start, kind, to in edges(sources) if (start, kind) == (source, rel)}


def outline(sources, path):
    return [(one.name, one.type, one.signature, one.doc) for one in extract_all(sources)[path].symbols]


def test_c_headers_are_read_past_their_macros():
    assert not any(facts.error_line for facts in extract_all(C).values())
    assert outline(C, "include/tax.h") == [
        ("RATE", "Constant", "#define RATE", ""),
        ("TWICE", "Function", "#define TWICE(n)", ""),
        ("table_t", "Class", "struct table_t", ""),
        ("add_tax", "Function", "int add_tax(int n)", "Adds tax."),
    ]


def test_c_calls_reach_the_definition_and_never_another_files_static_function():
    assert targets(C, "src/main.c::total") == targets(C, "include/tax.h::TWICE") == {"src/tax.c::add_tax"}
    assert targets(C, "src/tax.c::add_tax") == {"src/tax.c::hook"}
    assert targets(C, "src/tax.c::add_tax", "implements") == {"include/tax.h::add_tax"}
    assert targets(C, "src/tax.c::add_tax", "references") == {"include/tax.h::RATE"}


def test_constants_declared_together_show_no_values():
    found = outline({"a.c": "const int low = 1234, high = 1234;"}, "a.c")
    assert [signature for _, _, signature, _ in found] == ["const int low", "const int high"]


def test_an_include_is_resolved_only_beside_its_file():
    assert {edge: basis for edge, basis in edges(C).items() if edge[1] == "imports"} == {
        ("src/main.c", "imports", "include/tax.h"): "resolved",
        ("src/tax.c", "imports", "include/tax.h"): "inferred",
    }


def test_cpp_calls_follow_namespaces_fields_and_collections():
    assert targets(CPP, "cart.cc::Cart.total") == {"cart.h::Carrier.rate"}
    assert targets(CPP, "cart.cc::Air.rate", "overrides") == {"cart.h::Carrier.rate"}
    assert targets(CPP, "cart_test.cc::sums up") == {"cart.cc::Cart.total"}
    assert targets(CPP, "cart_test.cc::CartTest.Sums") == {
        "cart.h::Cart",
        "cart.h::Cart.Cart",
        "cart.cc::Cart.total",
    }
    assert ("Cart.kMax", "Constant", "static constexpr int kMax", "") in outline(CPP, "cart.h")


def test_csharp_calls_follow_usings_types_and_extensions():
    assert targets(CSHARP, "Cart.cs::Cart.Total") == {
        "Tax.cs::ITable.Add",
        "Tax.cs::Table.Add",
        "Tax.cs::Money.Rounded",
    }
    assert targets(CSHARP, "Cart.cs::Cart.Sums") == {
        "Tax.cs::Table",
        "Tax.cs::Table.Table",
        "Tax.cs::Table.Add",
    }
    assert targets(CSHARP, "Cart.cs::Cart.Grow") == set()
    assert targets(CSHARP, "Tax.cs::Table", "implements") == {"Tax.cs::ITable"}
    assert targets(CSHARP, "Tax.cs::Table.Add", "overrides") == {"Tax.cs::ITable.Add"}


def test_csharp_symbols_have_summaries_and_no_values():
    assert outline(CSHARP, "Tax.cs")[2:4] == [
        ("Table", "Class", "public class Table: ITable", "Rates for Cart."),
        ("Table.Max", "Constant", "const int Max", ""),
    ]
    assert outline(CSHARP, "Cart.cs")[-1] == ("Cart.Sums", "Test", "public void Sums()", "")


def test_ruby_calls_follow_constants_variables_and_super():
    tax, cart = "lib/shop/tax.rb::Shop.Tax", "lib/shop/cart.rb::Shop.Cart"
    assert targets(RUBY, f"{cart}.total") == {tax, f"{tax}.initialize", f"{tax}.add"}
    assert targets(RUBY, f"{cart}.add") == targets(RUBY, f"{cart}.add", "overrides") == {f"{tax}.add"}
    assert targets(RUBY, "spec/cart_spec.rb::Shop:Cart.sums up") == {f"{cart}.total"}
    assert targets(RUBY, "spec/cart_spec.rb", "imports") == {"lib/shop/cart.rb"}
    assert outline(RUBY, "lib/shop/tax.rb")[1] == ("Shop.Tax", "Class", "class Tax", "Rates.")


def test_ruby_guesses_only_rare_names_and_admits_the_rest():
    assert targets(RUBY, "lib/shop/cart.rb::Shop.Cart.guess") == {"lib/shop/tax.rb::Shop.Tax.round_up"}
    gaps = resolve_all(extract_all(RUBY))["lib/shop/cart.rb"].gaps
    assert {(gap.kind, gap.name, gap.within) for gap in gaps} >= {
        ("unresolved-call", "add", ""),
        ("dynamic-lookup", "pay_", "lib/shop/cart.rb::Shop.Cart"),
    }


@pytest.mark.parametrize("sources", [C, CPP, CSHARP, RUBY])
def test_no_call_is_claimed_as_resolved(sources):
    assert {basis for (_, rel, _), basis in edges(sources).items() if rel == "calls"} == {"inferred"}


@pytest.mark.parametrize(
    ("path", "code"),
    [
        (
            "a.cc",
            "struct A:B {}; struct B:A {}; typedef T T; void g() {} void f(A a, T t) { a.x(); t.x(); g(); }",
        ),
        ("a.cc", "void g() {} void f() { x" + ".y()" * 2000 + "; g(); }"),
        ("a.c", "void g() {} void f() { " + "(" * 2000 + "g()" + ")" * 2000 + "; }"),
        ("a.rb", "def g; end\ndef f\n a = b\n" + " a = a.b\n" * 2000 + " g\nend"),
    ],
    ids=["cycles", "chain", "depth", "aliases"],
)
def test_cycles_and_great_depth_leave_the_rest_linked(path, code):
    assert targets({path: code}, f"{path}::f") == {f"{path}::g"}


@settings(max_examples=200, derandomize=True, deadline=None)
@given(st.data(), st.sampled_from([C, CPP, CSHARP, RUBY]))
def test_any_damage_leaves_edges_between_real_symbols(data, sources):
    path = data.draw(st.sampled_from(list(sources)))
    start = data.draw(st.integers(0, len(sources[path])))
    damaged = {
        **sources,
        path: sources[path][:start] + sources[path][start + data.draw(st.integers(1, 40)) :],
    }
    real = {f"{file}::{one.name}" for file, facts in extract_all(damaged).items() for one in facts.symbols}
    assert all(ref.count("::") == 1 and "\n" not in ref and not ref.endswith("::") for ref in real)
    assert {end for source, _, to in edges(damaged) for end in (source, to)} <= real | set(sources)


def test_a_bare_new_in_ruby_constructs_the_class_around_it():
    source = "class Cart\ndef initialize; end\ndef self.empty; new; end\ndef self.of(x); new(x); end\nend\n"
    found = edges({"cart.rb": source})
    for maker in ("empty", "of"):
        assert (f"cart.rb::Cart.{maker}", "calls", "cart.rb::Cart.initialize") in found

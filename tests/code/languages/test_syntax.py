import tree_sitter_rust
import tree_sitter_typescript

from okf.code.facts import Dependency, Span, Symbol
from okf.code.languages import syntax
from okf.code.languages.gathering import Findings, Symbols


def parse(source, grammar=tree_sitter_typescript.language_typescript):
    return syntax.parse(grammar, source.encode())


def header(source, *grammar):
    node = parse(source, *grammar).named_children[-1]
    return syntax.header(node, node.child_by_field_name("body"))


def test_a_signature_ignores_comments_spacing_and_trailing_commas():
    tidy = "function f<T>(a: T[], b?: Map<string, T>, ...c: A & B): () => void"
    messy = "function  f < T >(\n  a:T [ ], // first\n  b ? : Map<string,T>,\n  ... c:A&B,\n):()=>void {}"
    assert header(messy) == header(tidy + " { return 1 }") == tidy


def test_a_signature_reads_like_its_language():
    line = "pub fn add<'a>(&mut self, n: &'a str) -> io::Result<()>"
    assert header(line + " {}", tree_sitter_rust.language) == line


def test_the_first_error_is_found_at_any_depth():
    assert syntax.error_line(parse("let a = 1;")) == 0
    assert syntax.error_line(parse("\nf" + "(" * 5000 + "\n1 2" + ")" * 5000)) == 3


def test_a_doc_comment_touches_its_definition():
    source = "// far\n\nlet a; // trailing\n/**\n * One.\n *\n *   Two.\n */\nfunction f() {}"
    assert syntax.doc_before(parse(source).named_children[-1]) == "One.\n\n  Two."
    assert syntax.doc_before(parse("/** far */\n\nfunction f() {}").named_children[-1]) == ""


def test_redefinitions_are_one_symbol_with_several_spans():
    symbols = Symbols()
    one, two = parse("function f() {}\nfunction f(a) {\n}").named_children
    symbols.add(Symbol("f", "Function", "f()", ""), one)
    symbols.add(Symbol("f", "Function", "f(a)", "Doc."), two)
    assert symbols.symbols == (Symbol("f", "Function", "f()", "Doc."),)
    assert symbols.spans == (Span("f", 1, 1, 1), Span("f", 2, 2, 3))


def test_an_edge_is_kept_once_with_its_best_basis():
    findings = Findings("a.ts")
    for basis in ("inferred", "resolved", "inferred"):
        findings.depend("f", "calls", "b.ts", "g", basis)
    findings.depend("f", "calls", "a.ts", "f")
    assert findings.resolution().dependencies == (Dependency("f", "calls", "b.ts", "g", "resolved"),)

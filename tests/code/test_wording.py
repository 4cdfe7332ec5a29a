import ast

import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st

from okf.code.source_file import parsed_file


def words(ending, source, name=""):
    return parsed_file(f"a.{ending}", source.encode()).words(name)


SAME = [
    ("py", "x = f(a,b)  # why", "x = f(\n    a,\n    b,\n)"),
    ("py", "x = 'it\\'s' + '\\xAB'", 'x = "it\'s" + "\\xab"'),
    ("py", "x = ('a' 'b'\n f'{c+1:>3}')", 'x = f"ab{c + 1:>3}"'),
    ("py", "x = f'{d[\"k\"]}{{'", "x = f\"{d['k']}\" '{'"),
    ("py", "if (a and b): return (c, d)", "if a and b:\n  return c, d"),
    ("py", "for (k, v) in (a or b): x = 1; y = 2", "for k, v in a or b:\n\tx = 1\n\ty = 2"),
    ("py", 'class A():\n    """Old."""\n    x = 1', "class A:\n    'New.'\n    x = 1"),
    ("py", "with a as b, \\\n c as d: pass", "with (\n    a as b,\n    c as d,\n):\n    pass"),
    ("py", "from a import b", "from a import (\n    b,\n)"),
    ("py", "x = 1.,.5,0XFF,1E+5,-a**b", "x = (1.0, 0.5, 0xFF, 1e5, -(a**b),)"),
    ("py", "x = [a if b else c for a in d]", "x = [(a if b else c) for a in d]"),
    ("py", "x = 1,", "x = (1,)"),
    ("ts", "const f = x => { return a&&b||c }", "const f = (x) => {\n  return (a && b) || c;\n};"),
    ("ts", "f({'a': 1, b: new B}, 5.)", 'f({ a: 1, "b": new B(), }, 5,);'),
    (
        "ts",
        "type T = A|B; interface I {a: 1, b: 2}",
        "type T =\n | A\n | B;\ninterface I {\n a: 1;\n b: 2;\n}",
    ),
    ("ts", "let a: A<B<C>> = g<D>(x)", "let a: A<\n  B<C>\n> = g<D>(\n  x,\n);"),
    ("js", "x = `a${b+c}` /* why */ + /'[/]/.source", "x = `a${b + c}` + /'[/]/.source; // it's"),
    (
        "tsx",
        "x = a && <p>Don't do <b>it</b>, it's bad</p>",
        "x = a && (\n<p>\nDon't do{' '}\n<b>it</b>,\nit's bad\n</p>\n);",
    ),
    (
        "go",
        "func f() (int) { if (a>b) { x(); y() } }",
        "func f() int {\n\tif a > b {\n\t\tx()\n\t\ty()\n\t}\n}",
    ),
    ("go", 'import ("os"; "fmt")\nvar x = []int{1,2}', 'import (\n"fmt"\n"os"\n)\nvar x = []int{\n1,\n2,\n}'),
    (
        "rs",
        "fn f<'a>(x: &'a T) { m(|a| a + 1) } // '",
        "fn f<'a>(\n x: &'a T,\n) {\n m(|a| {\n a + 1\n })\n}",
    ),
    ("rs", "match a { A => b(), (C, D) => c }", "match a {\n A => {\n b()\n }\n (C, D) => c,\n}"),
    (
        "java",
        "class A { int f(){return (a+'\"');} }",
        "class A {\n  /** Doc. */\n  int f() {\n return a + '\"';\n}\n}",
    ),
    ("rb", "def f; 'a' end # why", 'def f\n  "a"\nend'),
    ("sh", "echo  $# # how many", "echo $#"),
    ("kt", "fun f()=1 // why", "fun f() = 1"),
]
DIFFERENT = [
    ("py", "if a:\n    b()\n    c()", "if a:\n    b()\nc()"),
    ("py", "for a in b:\n  if c: d\n  else: e", "for a in b:\n  if c: d\nelse: e"),
    ("py", "x = (a + b) * c", "x = a + b * c"),
    ("py", "x = (a,)", "x = (a)"),
    ("py", "x = d[a,]", "x = d[a]"),
    ("py", "f((a, b))", "f(a, b)"),
    ("py", "x = [(a for a in b)]", "x = [a for a in b]"),
    ("py", "assert (a, b)", "assert a, b"),
    ("py", "x = f()", "x = f"),
    ("py", "x = 'a # b'", "x = 'a # c'"),
    ("py", "x = 'a  b'", "x = 'a b'"),
    ("py", "x = ['a', 'b']", "x = ['a' 'b']"),
    ("py", "x = f'{a}'", "x = '{a}'"),
    ("py", "x = f'{a:#x}' + b", "x = f'{a:#x}' + c"),
    ("py", "x = r'\\n'", "x = '\\n'"),
    ("py", "x = b'a'", "x = 'a'"),
    ("py", "x = 1", "x = 1.0"),
    ("py", "x = 10", "x = 100"),
    ("py", "f'{launch()}'", "f'{abort()}'"),
    ("js", "function f() { return\n a }", "function f() { return a }"),
    ("js", "x = a ? (b ? c : d) : e", "x = (a ? b : c) ? d : e"),
    ("js", "x = (await a).b", "x = await a.b"),
    ("js", "x = () => ({ a })", "x = () => { a }"),
    ("js", "x = /a  b/", "x = /a b/"),
    ("js", "x = `//${a}`", "x = `//${b}`"),
    ("js", "for (;a;) b", "for (a;;) b"),
    ("js", "x = a - (b - c)", "x = a - b - c"),
    ("js", "x = {1: 2}; y = [1, -2]", "x = {1: 2}; y = [1 - 2]"),
    ("go", "var x = (a + b) << c", "var x = a + b << c"),
    ("go", "var x = `a // b`", "var x = `a // c`"),
    ("java", "class A { int x = ((B) a).b; }", "class A { int x = (B) a.b; }"),
    ("rs", 'const A: &str = r#"a" // b"#;', 'const A: &str = r#"a" // c"#;'),
    ("rb", 'x = "#{a}"', 'x = "#{b}"'),
    ("sh", "echo ${#a}", "echo ${#b}"),
]


@pytest.mark.parametrize(("ending", "one", "other"), SAME)
def test_formatting_and_comments_change_no_word(ending, one, other):
    assert words(ending, one) == words(ending, other)


@pytest.mark.parametrize(("ending", "one", "other"), DIFFERENT)
def test_what_only_looks_like_formatting_counts(ending, one, other):
    assert words(ending, one) != words(ending, other)


@pytest.mark.parametrize(
    ("ending", "name", "crowded", "spread"),
    [
        (
            "ts",
            "A.b",
            "class A { a() {} b() { return 1 } c() {} }",
            "class A {\n  b() {\n    return 1;\n  }\n}",
        ),
        ("ts", "A", "const A = 1, B = 2", "const A = 1,\n  B = 3;"),
        ("ts", "B", "const A = 1, B = new Map<C, D>()", "const A = 2,\n  B = new Map<C, D>();"),
        ("test.js", "adds", "it('adds', () => adds())", "it(\n  'adds',\n  () => adds(),\n);"),
        ("java", "E.B", "enum E { A(1), B(2), C(3) }", "enum E {\n  A(0),\n  B(2);\n}"),
        ("go", "b", "package p\nfunc a() {}; func b() { c() }", "package p\n\nfunc b() {\n\tc()\n}"),
        ("py", "A", "class A:\n def f() -> A | B: ...", "class A:\n def f() -> (\n A | B\n ): ..."),
        ("py", "B", "A = 1; B = 2; C = 3", "B = 2"),
    ],
)
def test_a_symbol_is_told_from_others_on_its_line(ending, name, crowded, spread):
    assert words(ending, crowded, name) == words(ending, spread, name) != []


@pytest.mark.parametrize(
    ("ending", "name", "source"),
    [
        ("go", "Error.Error", "package p\nfunc (e *Error) Error() string { return e.key }"),
        ("c", "name_t", "typedef struct name { int key; } name_t;"),
        ("c", "name_t", "typedef int (*name_t)(int key);"),
        ("c", "E", "enum E { a, key };"),
        ("c", "BOTH", "#define BOTH a(); key()"),
        ("py", "A", "A, B = 1, key"),
        ("ts", "A", "const A: Map<B, C> = f<B, C>(key), C = 1"),
        ("rb", "A.f", "class A; def f; a; key; end; end"),
    ],
)
def test_no_part_of_a_symbol_is_taken_for_a_neighbours(ending, name, source):
    assert "key" in words(ending, source, name)


_OPERATORS = [
    "+",
    "-",
    "*",
    "**",
    "<<",
    "|",
    "&",
    "<",
    "==",
    "in",
    "not in",
    "is",
    "is not",
    "and",
    "or",
    ",",
]
_FORMS = ["-{}", "not {}", "{}.x", "f({})", "{}[0]", "[{}]", "await {}", "lambda: {}"]
_trees = st.recursive(
    st.sampled_from("ab"),
    lambda inner: st.one_of(
        st.tuples(st.sampled_from([f"{{}} {each} {{}}" for each in _OPERATORS]), inner, inner),
        st.tuples(st.sampled_from(_FORMS), inner),
        st.tuples(st.just("{} if {} else {}"), inner, inner, inner),
    ),
    max_leaves=6,
)


def _spelt(tree, random):
    text = tree if isinstance(tree, str) else tree[0].format(*(_spelt(each, random) for each in tree[1:]))
    return f"({text})" if random.random() < 0.5 else text


def _syntax(source):
    try:
        return ast.dump(ast.parse(source))
    except SyntaxError:
        return None


@settings(max_examples=400)
@given(_trees, st.randoms(use_true_random=False))
def test_parentheses_that_change_pythons_own_tree_change_the_words(tree, random):
    one, other = (f"x = {_spelt(tree, random)}" for _ in range(2))
    assume(_syntax(one) and _syntax(other))
    assert _syntax(one) == _syntax(other) or words("py", one) != words("py", other)


@given(
    st.sampled_from(["py", "tsx", "go", "rs", "java", "rb", "sh", "hs", "txt"]),
    st.lists(
        st.sampled_from([*"(){}[]'\"`\\/#:;,.<>|=\n\t af1", "f'", "${", "=>", "/*", "def ", "new "])
    ).map("".join),
)
def test_any_text_has_words_that_a_blank_line_before_it_keeps(ending, source):
    file = parsed_file(f"a.{ending}", source.encode())
    assert file.bodies()[""] == parsed_file(f"a.{ending}", f"\n{source}".encode()).body("")


def test_deep_nesting_needs_no_recursion():
    assert words("txt", "(" * 5000) and words("sh", "(" * 5000 + "a" + ")" * 5000)[5000] == "a"

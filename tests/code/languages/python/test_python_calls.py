"""What a call in Python reaches, by scope and by type."""

import textwrap

import pytest

from tests.code.analyse import edges

CLASSES = """
from contextlib import contextmanager
from typing import *
from typing import cast
import copy
class A:
    def go(self): ...
    def same(self): return self
    @classmethod
    def make(cls): return cls()
    def __enter__(self) -> Self: ...
class B(A):
    def go(self): ...
class Holder:
    field: "B"
    def __init__(self, given: B):
        self.given = given
        self.later = None
    def fill(self): self.later = B()
    @property
    def made(self): return B()
    def __iter__(self): yield B()
    def __getitem__(self, key) -> B: ...
Maybe = Optional[B]
T = TypeVar("T", bound=B)
ONE = B()
single = B()
def built(): return B()
async def awaited() -> B: ...
def pair() -> tuple[int, B]: ...
@contextmanager
def managed(): yield B()
"""


def found(source, start="use", rel="calls"):
    """The names that `start` is tied to; a guess ends in `?`."""
    return {
        to.removeprefix("m.py::") + "?" * (basis == "inferred")
        for (origin, kind, to), basis in edges({"m.py": source}).items()
        if (origin.removeprefix("m.py").removeprefix("::"), kind) == (start, rel)
    }


@pytest.mark.parametrize(
    "use",
    [
        "def use(x: B): x.go()",
        "def use(x: 'B | None'): x.go()",
        "def use(x: Optional['B'] = None): x.go()",
        "def use(x: Union[int, B]): x.go()",
        "def use(x: Annotated[B, 'A']): x.go()",
        "def use(x: Maybe): x.go()",
        "def use(x: T): x.go()",
        "def use[U: B](x: U): x.go()",
        "def use(x: type[B]): x().go()",
        "import typing as t\nclass List: ...\ndef use(xs: t.List[B]): xs[0].go()",
        "def use(*xs: B): xs[0].go()",
        "def use(xs: list[B]): [x.go() for x in sorted(xs)]",
        "def use(xs: tuple[B, ...]):\n for i, x in enumerate(xs): x.go()",
        "def use(d: dict[str, B]):\n for k, x in d.items(): x.go()",
        "def use(d: dict[str, B]): d.get('k').go()",
        "def use(h: Holder): h.field.go()",
        "def use(h: Holder): h.given.go()",
        "def use(h: Holder): h.later.go()",
        "def use(h: Holder): h.made.go()",
        "def use(h: Holder): h[0].go()",
        "def use(h: Holder):\n for x in h: x.go()",
        "def use(): ONE.go()",
        "def use(): single.go()",
        "def use(): built().go()",
        "def use(): B().same().go()",
        "def use(): B.make().go()",
        "def use(): copy.copy(B()).go()",
        "async def use(): (await awaited()).go()",
        "def use():\n _, x = pair(); x.go()",
        "def use():\n with B() as x: x.go()",
        "def use():\n with managed() as x: x.go()",
        "def use():\n try: ...\n except B as x: x.go()",
        "def use():\n x = A(); x = B(); x.go()",
        "def use():\n if x := built(): x.go()",
        "def use():\n x = B(); go = x.go; go()",
        "def use():\n def inner(): x.go()\n x = B()",
        "def use():\n class Local(B):\n  def run(self): self.go()",
        "def use(x): cast(B, x).go()",
        "def use(x): getattr(B(), 'go')()",
        "def use(x: A):\n if isinstance(x, B): x.go()",
        "def use(x: A):\n if not isinstance(x, B): return\n x.go()",
        "def use(x: A):\n match x:\n  case B(): x.go()",
        "def use(c):\n x = B()\n if c:\n  x = A()\n  return\n x.go()",
    ],
)
def test_the_type_of_a_receiver_is_known(use):
    assert {name for name in found(CLASSES + use) if ".go" in name} == {"B.go"}


def test_a_member_that_part_of_a_union_lacks_is_not_resolved():
    assert found(CLASSES + "def use(x: A | B): x.go()") == {"A.go", "B.go"}
    assert found(CLASSES + "def use(x: Holder | B): x.go()") == {"A.go?"}


def test_either_branch_may_have_run():
    assert {"A.go", "B.go"} <= found(CLASSES + "def use(c):\n x = A()\n if c: x = B()\n x.go()")


@pytest.mark.parametrize(
    "use",
    [
        "def use(f): f()",
        "def use(xs):\n f = xs[0]; f()",
        "def use(xs):\n for f in xs: f()",
        "def use(xs): [f() for f in xs]",
        "def use(): return lambda f: f()",
        "def use(x):\n with x as f: f()",
        "def use():\n def f(): ...\n f()",
        "def use():\n from os import f; f()",
        "def use(f):\n def inner(): f()",
        "def use(x):\n match x:\n  case [f]: f()",
        "def use(): dict(f=1).f()",
    ],
)
def test_a_shadowed_name_is_not_the_module_s(use):
    assert edges({"m.py": "def f(): ...\n" + use}) == {}


@pytest.mark.parametrize("body", ["f()", "[f() for x in y]", "lambda: f()"])
def test_a_method_does_not_see_the_names_of_its_class(body):
    assert found(f"def f(): ...\nclass A:\n def f(self): ...\n def g(self): {body}", "A.g") == {"f"}


def test_a_global_set_in_a_function_has_its_type():
    source = CLASSES + "cached = None\ndef fill():\n global cached\n cached = B()\ndef use(): cached.go()"
    assert found(source) == {"B.go"}


DIAMOND = """
class Root:
    def __init__(self): ...
    def m(self): ...
class Left(Root): ...
class Right(Root):
    def __init__(self): ...
    def m(self): ...
class Both(Left, Right):
    def m(self): super().m()
    def old(self): super(Right, self).m()
class Plain(Left, Right): ...
def use(): Plain().m()
"""


def test_methods_and_constructors_follow_the_method_resolution_order():
    assert found(DIAMOND) == {"Plain", "Right.__init__", "Right.m"}
    assert found(DIAMOND, "Both.m") == {"Right.m"}
    assert found(DIAMOND, "Both.old") == {"Root.m"}


def test_bases_and_overrides():
    assert found(DIAMOND, "Both", "inherits") == {"Left", "Right"}
    assert found(DIAMOND, "Both", "references") == set()
    assert found(DIAMOND, "Both.m", "overrides") == {"Root.m", "Right.m"}
    assert found(DIAMOND, "Right.__init__", "overrides") == set()
    assert found("class P(Protocol[T]): ...\nclass A(P[int]): ...", "A", "implements") == {"P"}


def test_a_dataclass_is_built_by_its_post_init():
    source = "class A:\n def __init__(self): ...\n@dataclass\nclass B(A):\n def __post_init__(self): ...\n"
    assert found(source + "def use(): B()") == {"B", "B.__post_init__"}


def test_syntax_calls_properties_and_special_methods():
    names = ("__enter__", "__exit__", "__len__", "__contains__", "__add__", "__call__", "__setitem__")
    source = "class A:\n" + "".join(f" def {name}(self): ...\n" for name in (*names, "__getitem__"))
    source += (
        " @property\n def size(self): ...\ndef use(a: A):\n with a: a[0] = len(a), 1 in a, a + a, a(), a.size"
    )
    assert found(source) == {f"A.{name}" for name in (*names, "size")}


def test_deleting_an_item_does_not_read_it():
    source = "class A:\n def __getitem__(self): ...\n def __delitem__(self): ...\ndef use(a: A): del a[0]"
    assert found(source) == {"A.__delitem__"}


def test_decorators_values_and_constants_belong_to_the_symbol_that_uses_them():
    source = textwrap.dedent("""
        def deco(f): ...
        def key(x): ...
        def default(): ...
        LIMIT = default()
        TABLE = {"k": key}
        @deco
        def use(xs, n=LIMIT):
            return sorted(xs, key=key), f"{TABLE['k'](1)}"
        use([])
    """)
    assert found(source) == {"deco", "key"}
    assert found(source, rel="references") == {"LIMIT", "TABLE"}
    assert found(source, "LIMIT") == {"default"}
    assert found(source, "TABLE", "references") == {"key"}
    assert found(source, "") == {"use"}


GUESSABLE = """
import os, requests
class Cart:
    def add_item(self): ...
    def get(self): ...
    def total_price(self): ...
class Special(Cart):
    def add_item(self): ...
class Order:
    def total_price(self): ...
"""


@pytest.mark.parametrize(
    ("use", "expected"),
    [
        ("def use(x): x.add_item()", {"Cart.add_item?"}),
        ("def use(order): order.total_price()", {"Order.total_price?"}),
        ("def use(x): x.total_price()", set()),
        ("def use(x): x.get()", set()),
        ("def use(x: str): x.add_item()", set()),
        ("def use(): [].add_item(), os.add_item(), requests.Session().add_item()", set()),
    ],
)
def test_guesses_are_marked_and_made_only_on_good_grounds(use, expected):
    assert found(GUESSABLE + use) == expected


def test_one_word_is_no_ground_for_a_guess_where_libraries_are_in_use():
    def guessed(head):
        return edges({"a.py": "class A:\n def merge(self): ...", "u.py": head + "def use(x): x.merge()"})

    assert guessed("") == {("u.py::use", "calls", "a.py::A.merge"): "inferred"}
    assert guessed("import pandas\n") == {}


def test_code_under_test_is_not_guessed_to_call_a_test_double():
    assert edges({"tests/fakes.py": "class A:\n def add_item(self): ...", "u.py": "x.add_item()"}) == {}


def test_a_property_is_guessed_only_if_no_plain_attribute_has_its_name():
    source = "class A:\n @property\n def net_price(self): ...\ndef use(x): x.net_price\n"
    assert found(source) == {"A.net_price?"}
    assert found(source + "class B:\n def __init__(self): self.net_price = 1") == set()


def test_a_field_of_an_outside_framework_is_guessed_by_its_name():
    source = """
        from django.db import models
        class Author(models.Model):
            def full_name(self): ...
        class Book(models.Model):
            author = models.ForeignKey(Author)
            def use(self): self.author.full_name()
    """
    assert found(source, "Book.use") == {"Author.full_name?"}


def test_a_member_chosen_by_its_prefix_is_any_that_fits():
    source = "class V:\n def visit_a(self): ...\n def other(self): ...\n"
    source += " def use(self, k): getattr(self, 'visit_' + k)"
    assert found(source, "V.use") == {"V.visit_a?"}


def test_a_mixin_works_with_the_classes_it_is_mixed_into():
    files = {
        "mixin.py": "class Loud:\n def run(self): super().run(), self.get()",
        "base.py": "class Job:\n def run(self): ...\n def get(self): ...",
        "both.py": "import base, mixin\nclass Both(mixin.Loud, base.Job): ...",
    }
    assert {edge[1:]: basis for edge, basis in edges(files).items() if edge[0] == "mixin.py::Loud.run"} == {
        ("overrides", "base.py::Job.run"): "resolved",
        ("calls", "base.py::Job.run"): "inferred",
        ("calls", "base.py::Job.get"): "inferred",
    }


HOOKS = """
class Meta(type):
    def __new__(mcs, *args): ...
class Lazy:
    def __get__(self, instance, owner): return Base()
    def __getattr__(self, name): ...
class Base(metaclass=Meta):
    field = Lazy()
    def __init_subclass__(cls): ...
    def _size(self): ...
    size = property(_size)
    def clone(self): return self.__class__()
class Child(Base): ...
def use(child: Child): child.field.size, Lazy().anything
"""


def test_descriptors_metaclasses_and_other_hooks_are_called():
    assert found(HOOKS) == {"Lazy", "Lazy.__get__", "Lazy.__getattr__", "Base._size"}
    assert found(HOOKS, "Child") == {"Meta.__new__", "Base.__init_subclass__"}
    assert found(HOOKS, "Base.clone") == {"Base"}


def test_self_stands_for_the_receiver_only_in_its_own_family():
    source = """
        class Owner:
            def __init__(self): self.me = self
            def go(self): ...
        class Part:
            def go(self): ...
            def owner(self): return Owner().me
        def use(part: Part): part.owner().go()
    """
    assert found(source) == {"Part.owner", "Owner.go"}


def test_a_class_may_take_the_name_of_its_base():
    files = {"a.py": "class A: ...", "b.py": "from a import A\nclass A(A): ..."}
    assert ("b.py::A", "inherits", "a.py::A") in edges(files)


def test_a_decorator_is_called_only_where_it_is_known():
    source = "class Tag:\n def __call__(self, f): ...\ndef either() -> Tag | Callable: ...\n"
    assert found(source + "@Tag()\ndef use(): ...") == {"Tag", "Tag.__call__"}
    assert found(source + "@either()\ndef use(): ...") == {"either"}

"""A wanted name meets a published one exactly where the source of one repository uses the other's."""

import pytest

from okf.bundle.layout import layout_at
from okf.query.federation.border import published, wanted
from okf.query.federation.matching import ending, endings, meaning
from okf.query.view import open_view
from tests.folders import repository

SHOP = {
    "pyproject.toml": '[project]\nname = "shop"\n',
    "src/shop/__init__.py": "from .cart import Cart as Basket, new_cart\nfrom .ship import *\n",
    "src/shop/ship.py": "LIMIT = 30\ndef weigh(): ...\n",
    "src/shop/cart.py": """
        class Base:
            def __init__(self): ...
            def clear(self): ...
        class Cart(Base):
            def total(self): ...
        def new_cart() -> Cart: ...
        shared = Cart()
    """,
    "tests/__init__.py": "def helper(): ...\n",
}
UI = {
    "package.json": '{"name": "@acme/ui", "main": "dist/index.js", "exports": {"./all": "./dist/index.js"}}',
    "src/index.ts": 'export * from "./form";\nexport { default as Button } from "./parts/button";\n',
    "src/parts/button.ts": "export default function button() {}\n",
    "src/form.ts": """
        class Base { reset() {} }
        export class Form extends Base { constructor() { super(); } submit() {} }
        export interface Props { size: number }
        export async function load(): Promise<Form> { return new Form(); }
    """,
}


def offered(folder, names):
    """The code that each of these names means, if any."""
    with open_view(layout_at(folder.path)) as view:
        offers = published(view)
        found, exports = {name: meaning(name, offers.get) for name in names}, endings(offers)
        assert all(ending(name) in exports[one] for name, meant in found.items() for one in meant)
        return {name: view.graph.nodes(meant)[meant[0]].code for name, meant in found.items() if meant}


def crossings(library, user):
    with open_view(layout_at(user.path)) as view:
        offers = offered(library, {name for one in wanted(view) for name in one.names})
        return {
            (view.graph.nodes([one.concept])[one.concept].symbol, one.rel, target.rpartition("/")[2])
            for one in wanted(view)
            for target in [offers[name] for name in one.names if name in offers][:1]
        }


def test_python_uses_meet_what_a_package_publishes(tmp_path):
    source = """
        import shop.ship
        from shop import Basket, new_cart, weigh
        from shop.cart import shared

        def dotted(): return shop.ship.weigh(), shop.ship.LIMIT
        def starred(): weigh()
        def made(): Basket().clear()
        def returned(): new_cart().total()
        def declared(cart: Basket): cart.total()
        def held(): shared.total()
        def unrelated(other): other.total()
        class Mine(Basket):
            def total(self): self.clear()
    """
    assert crossings(
        repository(tmp_path / "shop", SHOP), repository(tmp_path / "user", {"a.py": source})
    ) == {
        ("", "imports", "ship.py"),
        ("", "imports", "__init__.py"),
        ("", "imports", "cart.py"),
        ("dotted", "calls", "ship.py::weigh"),
        ("dotted", "references", "ship.py::LIMIT"),
        ("starred", "calls", "ship.py::weigh"),
        ("made", "calls", "cart.py::Cart"),
        ("made", "calls", "cart.py::Base.__init__"),
        ("made", "calls", "cart.py::Base.clear"),
        ("returned", "calls", "cart.py::new_cart"),
        ("returned", "calls", "cart.py::Cart.total"),
        ("declared", "references", "cart.py::Cart"),
        ("declared", "calls", "cart.py::Cart.total"),
        ("held", "calls", "cart.py::Cart.total"),
        ("Mine", "inherits", "cart.py::Cart"),
        ("Mine.total", "overrides", "cart.py::Cart.total"),
        ("Mine.total", "calls", "cart.py::Base.clear"),
    }


def test_typescript_uses_meet_what_a_package_publishes(tmp_path):
    source = """
        import { Button, Form, load, type Props } from "@acme/ui";
        import * as all from "@acme/ui/all";
        import deep from "@acme/ui/dist/parts/button.js";
        import { Form as Again } from "./barrel";

        export function named(props: Props) { Button(); }
        export function spaced() { all.Button(); }
        export async function lazy() { const { Button } = await import("@acme/ui"); Button(); }
        export function reached() { deep(); }
        export function made() { new Form().reset(); }
        export async function awaited() { (await load()).submit(); }
        export function handed(form: Again) { form.submit(); }
        function own(): Form { return null; }
        export function indirect() { own().submit(); }
        export function unrelated(other) { other.submit(); }
        export class Mine extends Form { submit() { this.reset(); } }
    """
    user = repository(tmp_path / "user", {"a.ts": source, "barrel.ts": 'export * from "@acme/ui";'})
    assert crossings(repository(tmp_path / "ui", UI), user) == {
        ("", "imports", "index.ts"),
        ("", "imports", "button.ts"),
        ("named", "references", "form.ts::Props"),
        ("named", "calls", "button.ts::button"),
        ("spaced", "calls", "button.ts::button"),
        ("lazy", "calls", "button.ts::button"),
        ("reached", "calls", "button.ts::button"),
        ("made", "calls", "form.ts::Form"),
        ("made", "calls", "form.ts::Form.constructor"),
        ("made", "calls", "form.ts::Base.reset"),
        ("awaited", "calls", "form.ts::load"),
        ("awaited", "calls", "form.ts::Form.submit"),
        ("handed", "references", "form.ts::Form"),
        ("handed", "calls", "form.ts::Form.submit"),
        ("own", "references", "form.ts::Form"),
        ("indirect", "calls", "form.ts::Form.submit"),
        ("Mine", "inherits", "form.ts::Form"),
        ("Mine.submit", "overrides", "form.ts::Form.submit"),
        ("Mine.submit", "calls", "form.ts::Base.reset"),
    }


@pytest.mark.parametrize(
    ("library", "use", "called"),
    [
        ("function pad() {}\nmodule.exports = { pad };", "lib.pad()", {"pad"}),
        ("module.exports = { pad() {} };", "imported.pad()", {"pad"}),
        ("module.exports = function pad() {};", "lib()", {"pad"}),
        ("function pad() {}\nmodule.exports = pad;", "imported()", {"pad"}),
        ("class Pad { fill() {} }\nmodule.exports = Pad;", "new lib().fill()", {"Pad", "Pad.fill"}),
        ("module.exports = class Pad { constructor() {} };", "new lib()", {"Pad", "Pad.constructor"}),
        ("module.exports = () => {};", "imported()", {"exports"}),
        ("class Pad { fill() {} }\nmodule.exports = { Pad };", "new lib.Pad().fill()", {"Pad", "Pad.fill"}),
    ],
)
def test_what_is_assigned_to_module_exports_is_published(tmp_path, library, use, called):
    old = repository(tmp_path / "old", {"package.json": '{"name": "old"}', "index.js": library})
    source = f'import imported from "old";\nconst lib = require("old");\nfunction use() {{ {use}; }}'
    found = crossings(old, repository(tmp_path / "user", {"a.js": source}))
    assert {target.partition("::")[2] for _, rel, target in found if rel == "calls"} == called


@pytest.mark.parametrize(
    ("manifest", "text", "path", "module"),
    [
        ("setup.py", "setup(packages=find_packages())", "pay/__init__.py", "pay"),
        ("setup.cfg", "[options]\npy_modules = pay\n", "pay.py", "pay"),
        ("pyproject.toml", '[project]\nname = "acme-pay"\n', "acme/pay/__init__.py", "acme.pay"),
        ("pyproject.toml", '[tool.maturin]\npython-source = "python"\n', "python/pay/__init__.py", "pay"),
        ("libs/pay/pyproject.toml", '[project]\nname = "x"\n', "libs/pay/src/pay/api.py", "pay.api"),
        ("pyproject.toml", '[project]\nname = "pay"\n', "manage.py", None),
        ("pyproject.toml", 'testpaths = ["tests"]\n', "tests/__init__.py", None),
        ("README.md", "pay", "pay/__init__.py", None),
    ],
)
def test_only_what_a_manifest_publishes_is_offered(tmp_path, manifest, text, path, module):
    names = [f"py:{one}.charge" for one in (module, "pay", "manage", "tests") if one]
    offers = offered(repository(tmp_path, {manifest: text, path: "def charge(): ...\n"}), names)
    assert offers.get(names[0]) == f"{path}::charge" if module else not offers


def test_bases_and_stars_are_followed_in_the_order_that_python_has(tmp_path):
    source = """
        class Top:
            def run(self): ...
            def save(self): ...
        class Left(Top):
            save = None
        class Right(Top):
            def __init__(self): ...
            def run(self): ...
        class Both(Left, Right): ...
        def make() -> Both: ...
        def draw(): ...
        def shadowed(): ...
    """
    files = {
        "setup.py": "setup()",
        "p/__init__.py": "from .a import *\nfrom .b import *\nfrom .c import *\n",
        "p/a.py": source,
        "p/b.py": "from . import *\ndef shadowed(): ...\ndef _own(): ...\n",
        "p/c.py": '__all__ = ["told"]\ndef told(): ...\ndef draw(): ...\n',
    }
    keys = "Both.run Both.save Both.__init__ make.run make.__init__ draw shadowed told _own c.draw nothing"
    assert offered(repository(tmp_path, files), [f"py:p.{key}" for key in keys.split()]) == {
        "py:p.Both.run": "p/a.py::Right.run",
        "py:p.Both.__init__": "p/a.py::Right.__init__",
        "py:p.make.run": "p/a.py::Right.run",
        "py:p.draw": "p/a.py::draw",
        "py:p.shadowed": "p/b.py::shadowed",
        "py:p.told": "p/c.py::told",
        "py:p.c.draw": "p/c.py::draw",
    }


def python_package(size):
    core = "class Base:\n" + "".join(f"    def m{n}(self): ...\n" for n in range(size))
    core += "".join(f"class C{n}(Base): ...\n" for n in range(size))
    return {"setup.py": "setup()", "p/__init__.py": core} | {
        f"p/a{n}.py": "from p import *" for n in range(size)
    }


def npm_package(size):
    core = "class Base {" + "".join(f" m{n}() {{}}" for n in range(size)) + "}\n"
    core += "".join(f"export class C{n} extends Base {{}}\n" for n in range(size))
    barrels = {f"a{n}.ts": 'export * from "./index";' for n in range(size)}
    return {"package.json": '{"name": "p"}', "index.ts": core} | barrels


@pytest.mark.parametrize(
    ("package", "name"), [(python_package, "py:p.a3.C4.m5"), (npm_package, "npm:p/a3#C4.m5")]
)
def test_what_is_published_grows_as_the_source_does(tmp_path, package, name):
    sizes = []
    for size in (8, 16):
        folder = repository(tmp_path / str(size), package(size))
        assert offered(folder, [name])[name].endswith("::Base.m5")
        with open_view(layout_at(folder.path)) as view:
            sizes.append(len(repr(published(view))))
    assert sizes[1] < 2.2 * sizes[0]

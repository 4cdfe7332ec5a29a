"""Which file, and which of its symbols, an import means."""

import pytest

from tests.code.analyse import edges, extract_all, resolve_all

TAX = "export function addTax(n) { return n }"
DECOYS = {"decoy/tax.ts": TAX, "decoy/index.js": TAX}


def callees(sources, caller):
    found = edges({**DECOYS, **sources}).items()
    return {to for (source, rel, to), basis in found if (source, rel, basis) == (caller, "calls", "resolved")}


def imported(specifier, sources, importer="app/src/main.ts"):
    found = edges({**DECOYS, **sources, importer: f"import {{ addTax }} from '{specifier}'"})
    return [to for source, rel, to in found if (source, rel) == (importer, "imports")]


@pytest.mark.parametrize(
    ("specifier", "files", "meant"),
    [
        ("./tax", ["tax.ts", "tax.js", "tax/index.ts"], ["tax.ts"]),
        ("./tax.js", ["tax.tsx"], ["tax.tsx"]),
        ("./tax.mjs", ["tax.ts", "tax.mts"], ["tax.mts"]),
        ("./tax/", ["tax.ts", "tax/index.ts"], ["tax/index.ts"]),
        ("./tax.service", ["tax.ts", "tax.service.ts"], ["tax.service.ts"]),
        ("./tax", ["tax.js", "tax.d.ts"], ["tax.js", "tax.d.ts"]),
        ("./tax?worker", ["tax.ts"], ["tax.ts"]),
        (".", ["index.ts"], ["index.ts"]),
        ("./tax.css", ["tax.ts"], []),
        ("tax", ["tax.ts"], []),
        ("../../../../tax", ["tax.ts"], []),
    ],
)
def test_relative_imports_follow_the_extension_and_index_rules(specifier, files, meant):
    assert imported(specifier, {f"app/src/{file}": TAX for file in files}) == [f"app/src/{m}" for m in meant]


@pytest.mark.parametrize(
    ("specifier", "configs"),
    [
        (
            "@/tax",
            {"app/tsconfig.json": '{/* c */ "compilerOptions": {"paths": {"@/*": ["x/*", "./lib/*",]}},}'},
        ),
        ("tax", {"app/jsconfig.json": '{"compilerOptions": {"baseUrl": "lib"}}'}),
        (
            "@/t/x",
            {"tsconfig.json": '{"compilerOptions": {"paths": {"@/*": ["decoy"], "@/t/*": ["app/lib/ta*"]}}}'},
        ),
        (
            "@/tax",
            {
                "app/tsconfig.json": '{"extends": ["./tsconfig.json", "../tsconfig.base"]}',
                "tsconfig.base.json": '{"compilerOptions": {"baseUrl": "app", "paths": {"@/*": ["lib/*"]}}}',
            },
        ),
        (
            "@/tax",
            {
                "app/tsconfig.json": '{"extends": "@shop/config"}',
                "config/package.json": '{"name": "@shop/config"}',
                "config/tsconfig.json": '{"compilerOptions": {"paths": {"@/*": ["${configDir}/lib/*"]}}}',
            },
        ),
        (
            "@/tax",
            {
                "app/tsconfig.json": '{"references": [{"path": "./tsconfig.app.json"}]}',
                "app/tsconfig.app.json": '{"compilerOptions": {"paths": {"@/*": ["./lib/*"]}}}',
            },
        ),
        ("#tax", {"app/package.json": '{"imports": {"#*": {"default": "./lib/*.js"}}}'}),
        ("../lib", {"app/lib/package.json": '{"main": "tax.js"}'}),
    ],
)
def test_aliases_come_from_the_nearest_manifest(specifier, configs):
    assert imported(specifier, {"app/lib/tax.ts": TAX, **configs}) == ["app/lib/tax.ts"]


@pytest.mark.parametrize(
    ("specifier", "fields", "meant"),
    [
        ("@shop/tax", '"main": "dist/cjs/rates.js"', "rates.ts"),
        ("@shop/tax", '"exports": {"types": "./out/rates.d.ts", "import": "./out/rates.mjs"}', "rates.ts"),
        ("@shop/tax", '"main": "dist/bundle.js"', "index.ts"),
        ("@shop/tax/eu/rates", '"exports": {"./eu/*": "./build/*.js"}', "rates.ts"),
        ("@shop/tax/rates", '"private": true', "rates.ts"),
    ],
)
def test_a_workspace_package_is_mapped_back_to_its_source(specifier, fields, meant):
    package = {"tax/package.json": f'{{"name": "@shop/tax", {fields}}}'}
    assert imported(specifier, {**package, "tax/src/rates.ts": TAX, "tax/src/index.ts": TAX}) == [
        f"tax/src/{meant}"
    ]


def test_a_fixture_does_not_stand_in_for_a_real_package():
    fixture = {"test/fixtures/a/package.json": '{"name": "lodash"}', "test/fixtures/a/index.js": TAX}
    assert imported("lodash", fixture) == []


@pytest.mark.parametrize(
    "text", ["", "[]", "{", '{"name": 1, "exports": [[null]], "extends": {}}', "[" * 5000]
)
def test_an_odd_manifest_changes_nothing_else(text):
    assert imported("./tax", {"package.json": text, "tsconfig.json": text, "app/src/tax.ts": TAX})


@pytest.mark.parametrize(
    ("barrel", "use"),
    [
        ("export * from './tax'", "import { addTax as f } from './b'; f"),
        (
            "export * from 'other'; export * from './b'; export * from './tax'",
            "import * as b from './b'; b.addTax",
        ),
        ("export { addTax as default } from './tax'", "import f from './b'; f"),
        ("export * as tax from './tax'", "import { tax } from './b'; tax.addTax"),
        ("import { addTax } from './tax'; export default addTax", "import f from './b'; f"),
        ("import { addTax } from './tax'; export default { addTax }", "import b from './b'; b.addTax"),
        ("module.exports = require('./tax')", "const { addTax: f } = require('./b'); f"),
        ("module.exports = { ...require('./tax') }", "import b from './b'; b.addTax"),
        ("exports.f = require('./tax').addTax", "import { f } from './b'; f"),
        ("import t = require('./tax'); export = t.addTax", "import f = require('./b'); f"),
        ("export * from './tax'", "const b = await import('./b'); b.addTax"),
    ],
)
def test_calls_pass_through_re_exports(barrel, use):
    sources = {"tax.ts": TAX, "b.ts": barrel, "main.ts": use + "(1)"}
    assert callees(sources, "main.ts") == {"tax.ts::addTax"}


def test_commonjs_defines_functions_and_prototypes():
    sources = {
        "cart.js": """
            function Cart() { this.tax = require('./tax') }
            Cart.prototype.total = function () { return this.tax.add(this.net()) }
            Cart.prototype.net = function () {}
            module.exports = Cart
        """,
        "tax.js": "exports.add = (n) => exports.round(n)\nmodule.exports.round = function (n) {}",
        "main.js": "const Cart = require('./cart'); new Cart().total()",
    }
    assert callees(sources, "main.js") == {"cart.js::Cart", "cart.js::Cart.total"}
    assert callees(sources, "cart.js::Cart.total") == {"tax.js::add", "cart.js::Cart.net"}
    assert callees(sources, "tax.js::add") == {"tax.js::round"}


def test_namespaces_nest_and_merge():
    shop = "export namespace Shop.Tax { export function add() {} }\n"
    shop += "export namespace Shop { export class Cart {} }"
    main = "import { Shop } from './shop'; import T = Shop.Tax; T.add(); new Shop.Cart()"
    assert callees({"shop.ts": shop, "main.ts": main}, "main.ts") == {
        "shop.ts::Shop.Tax.add",
        "shop.ts::Shop.Cart",
    }


def test_plain_scripts_share_names_only_by_a_guess():
    found = edges({"a.js": "function draw() {}", "b.js": "draw()", "c.js": "import 'x'; draw()"})
    assert found == {("b.js", "calls", "a.js::draw"): "inferred"}


def test_computed_imports_and_lookups_are_gaps():
    main = """
        import * as tax from './tax'
        tax['add' + kind](); [1][i]
        import(`./plugins/${name}.js`); require(name)
    """
    gaps = resolve_all(extract_all({"src/tax.ts": TAX, "src/main.ts": main}))["src/main.ts"].gaps
    assert [(gap.kind, gap.line, gap.name, gap.within) for gap in gaps] == [
        ("dynamic-lookup", 3, "add", "src/tax.ts"),
        ("dynamic-import", 4, "", "src/plugins"),
        ("dynamic-import", 4, "", ""),
    ]


def test_a_call_to_a_name_that_is_no_longer_exported_is_a_gap():
    sources = {"tax.ts": "export {}", "main.ts": "import { addTax as f } from './tax'; f()"}
    assert [gap.name for gap in resolve_all(extract_all(sources))["main.ts"].gaps] == ["addTax"]

"""The symbols of one file, and what is kept of it."""

from hypothesis import given, settings
from hypothesis import strategies as st
from msgspec import msgpack

from okf.code.facts import Span
from tests.code.analyse import extract_all, resolve_all

SAMPLE = """\
/** Prices. */

import { Base } from './base'
import * as all from './a'
/** The most that we charge. */
export const MAX: number = 1234
export const { low, high: [top] } = limits(1234)
let counter = 1234
// Adds tax.
export const addTax = async <T,>(n: T): Promise<T> => n
export function round(n: string): string
export function round(n: any) { function inner() { return <b>{n}</b> } }
export enum Kind { Low = 1234 }
export type Id = string & { parse(): Id }
export interface Carrier<T> extends Base { rate(kg: T): number; label: string }
@sealed
export default class Cart extends Base implements Carrier<Id> {
  static LIMIT = 1234
  items = []
  /** The sum. */
  @cached
  get total(): number { for (const x of this.items) all[x](); return 1234 }
}
const api = { key: 1234, users: { list() {} } }
exports.old = function () {}
"""


def facts(text, path="a.tsx"):
    return extract_all({path: text})[path]


def test_symbols_have_signatures_without_values():
    assert [(symbol.name, symbol.type, symbol.signature) for symbol in facts(SAMPLE).symbols] == [
        ("MAX", "Constant", "const MAX: number"),
        ("low", "Constant", "low"),
        ("top", "Constant", "top"),
        ("addTax", "Function", "const addTax = async<T>(n: T): Promise<T>"),
        ("round", "Function", "function round(n: string): string"),
        ("Kind", "Class", "enum Kind"),
        ("Id", "TypeAlias", "type Id = string & { parse(): Id }"),
        ("Id.parse", "Method", "parse(): Id"),
        ("Carrier", "Interface", "interface Carrier<T> extends Base"),
        ("Carrier.rate", "Method", "rate(kg: T): number"),
        ("Cart", "Class", "class Cart extends Base implements Carrier<Id>"),
        ("Cart.LIMIT", "Constant", "LIMIT"),
        ("Cart.total", "Method", "get total(): number"),
        ("api", "Constant", "const api"),
        ("api.users.list", "Method", "list()"),
        ("old", "Function", "old = function()"),
    ]


def test_doc_comments_and_spans_take_in_decorators_and_overloads():
    found = facts(SAMPLE)
    assert found.doc == "Prices."
    docs = {symbol.name: symbol.doc for symbol in found.symbols if symbol.doc}
    assert docs == {"MAX": "The most that we charge.", "addTax": "Adds tax.", "Cart.total": "The sum."}
    assert {Span("round", 11, 11, 11), Span("round", 12, 12, 12)} < set(found.spans)
    assert {Span("Cart", 16, 17, 23), Span("Cart.total", 21, 22, 22)} < set(found.spans)


def test_a_licence_is_not_a_files_doc():
    assert facts("/** Copyright someone. */\n\nimport 'a'").doc == ""


def test_test_blocks_are_named_by_their_titles():
    source = r"""
        function cart() {}
        describe('cart', () => {
          for (const n of all) it.only(`adds ${n}`, () => {})
          it.each([1])('calls a.b::c\n\'d\'', () => {})
          test.skip(slow, 'why')
        })
        test('alone', () => { it('inner', () => {}) })
    """
    assert [symbol.name for symbol in facts(source, "a.test.js").symbols if symbol.type == "Test"] == [
        "cart (test)",
        "cart (test).adds ${n}",
        "cart (test).calls a_b:c 'd'",
        "alone",
    ]
    assert [symbol.name for symbol in facts(source, "a.js").symbols] == ["cart"]


def test_older_javascript_has_symbols_too():
    wrapped = "(function () { function draw() {} })()"
    assert [symbol.name for symbol in facts(wrapped, "a.js").symbols] == ["draw"]
    flow = facts("// @flow\nfunction draw(n: number): void {}", "a.js")
    assert (flow.error_line, flow.symbols[0].name) == (0, "draw")


def test_a_body_edit_leaves_the_surface_alone():
    edited = "\n\n" + SAMPLE.replace("return 1234", "const x = addTax(1)\nreturn x").replace("1234", "5")
    assert msgpack.encode(facts(edited).surface) == msgpack.encode(facts(SAMPLE).surface)


def test_a_broken_file_gives_what_can_be_read():
    found = facts("function a() {}\nconst = ;\nfunction b() {}")
    assert found.error_line == 2
    assert [symbol.name for symbol in found.symbols] == ["a", "b"]


@settings(max_examples=200, derandomize=True, deadline=None)
@given(st.integers(0, len(SAMPLE)), st.integers(0, 60), st.sampled_from(["a.ts", "a.tsx", "a.js"]))
def test_any_damage_leaves_edges_between_real_symbols(start, length, path):
    found = extract_all({path: SAMPLE[:start] + SAMPLE[start + length :], "base.ts": "export class Base {}"})
    real = {(file, symbol.name) for file in found for symbol in found[file].symbols}
    assert all(name and "::" not in name and "\n" not in name for _, name in real)
    real |= {(file, "") for file in found}
    for edge in resolve_all(found)[path].dependencies:
        assert {(path, edge.source), (edge.path, edge.name)} <= real

"""Which method a call means, by the type of its receiver."""

import pytest

from okf.code.facts import CallCounts, Gap
from tests.code.analyse import edges, extract_all, resolve_all

STORE = """
    export class Store { save() {} saveAll() {} get() {} self(): this { return this } }
    export class Decoy { save() {} }
    export function open(): Store {}
    export async function connect() { return new Store() }
    export class Box<T> { constructor(public item: T) {} }
    export function make<T>(kind: new () => T): T {}
    export function pick(name: string): Store
    export function pick(name: unknown) { return new Decoy() }
"""
IMPORT = "import { Store, Decoy, Box, open, connect, make, pick } from './store'\n"


def resolution(code):
    return resolve_all(extract_all({"store.ts": STORE, "main.tsx": IMPORT + code}))["main.tsx"]


def methods(code):
    found = resolution(code).dependencies
    return {(edge.name, edge.basis) for edge in found if ".save" in edge.name or ".get" in edge.name}


@pytest.mark.parametrize(
    "code",
    [
        "new Store().save()",
        "open()?.self()!.save()",
        "(await connect()).save()",
        "connect().then((it) => it.save())",
        "function f(it?: Store | null) { it.save() }",
        "function f({ a: [it] }: { a: readonly Store[] }) { it.save() }",
        "function f<T extends Store>(it: T) { it.save.call(it) }",
        "function f(all: Map<string, Store>) { for (const [, it] of all) it.save() }",
        "function f(all: Record<string, Store>) { Object.values(all).map((x) => x).some((x) => x.save()) }",
        "function f(it: ReturnType<typeof open>) { it.save() }",
        "function f(it: import('./store').Store) { it.save() }",
        "function f(it: unknown) { (it as Store).save() }",
        "type F = (it: Store) => void; const f: F = (it) => it.save()",
        "class A { constructor(private it: Store) {} f() { this.it.save() } }",
        "class A { #it = open(); f = () => this.#it.save() }",
        "class A { constructor() { this.it = open() } f() { this.it.save() } }",
        "class A { get it() { return open() } f() { this.it.save() } }",
        "class A extends Box<Store> { f() { this.item.save() } }",
        "class A extends Store { f() { super.save() } }",
        "const f = (): ((it: Store) => void) => { return (it) => it.save() }",
        "import { useState } from 'react'; const [it] = useState(() => open()); it.save()",
        "new Box(open()).item.save()",
        "make(Store).save()",
        "pick('a').save()",
        "let it; before(() => { it = open() }); it.save()",
        "const it = new Decoy(); { const it = open(); it.save() }",
        "import { useRef } from 'react'; useRef<Store>(null).current.save()",
        "import React from 'react'; const A: React.FC<{ it: Store }> = ({ it }) => it.save()",
    ],
)
def test_a_receivers_type_picks_the_method(code):
    assert methods(code) == {("Store.save", "resolved")}


@pytest.mark.parametrize(
    "code",
    [
        "new Map().get(1)",
        "function f(store) { store.get() }",
        "function f(it) { it.save() }",
        "function f(store: string) { store.saveAll() }",
        "function f(store: HTMLElement) { store.saveAll() }",
        "import store from 'other'; store.saveAll(); store.open().saveAll(); store.on((x) => x.saveAll())",
        "import { Base } from 'other'; class A extends Base { f() { this.saveAll() } }",
        "function saveAll() {} function f(it) { it.saveAll() }",
        "function f(open) { open().save() }",
        "try {} catch (Store) { new Store().save() }",
    ],
)
def test_outside_shadowed_and_ambiguous_receivers_get_no_edge(code):
    assert methods(code) == set()


def test_an_unknown_receiver_is_guessed_by_its_name_or_a_rare_method():
    code = "function f(store, other) { store.save(); other.saveAll() }"
    assert methods(code) == {("Store.save", "inferred"), ("Store.saveAll", "inferred")}


def test_each_call_is_counted_and_the_unresolved_are_gaps():
    found = resolution("function f(it) { open(); it.saveAll(); console.log(1); it.save() }")
    assert found.calls == CallCounts(resolved=1, inferred=1, outside=1, unresolved=1)
    assert found.gaps == (Gap("unresolved-call", 2, "save"),)


def relations(code, path="a.tsx"):
    return {tuple(end.removeprefix(f"{path}::") for end in edge) for edge in edges({path: code})}


def test_a_call_through_an_interface_can_be_followed_to_its_implementations():
    code = """
        interface Carrier { rate(): number }
        abstract class Base implements Carrier { constructor() {} abstract rate(): number }
        class Air extends Base { rate = () => 1 }
        const sea: Carrier = { rate() { return 2 } }
        function quote(carrier: Carrier) { carrier.rate(); new Air() }
    """
    assert relations(code) == {
        ("Base", "implements", "Carrier"),
        ("Base.rate", "overrides", "Carrier.rate"),
        ("Air", "inherits", "Base"),
        ("Air.rate", "overrides", "Base.rate"),
        ("sea", "references", "Carrier"),
        ("sea.rate", "overrides", "Carrier.rate"),
        ("quote", "references", "Carrier"),
        ("quote", "calls", "Carrier.rate"),
        ("quote", "calls", "Air"),
        ("quote", "calls", "Base.constructor"),
    }


def test_elements_and_decorators_are_calls_and_other_uses_are_references():
    code = """
        const MAX = 3
        const Row = () => null
        function div() {}
        function log() {}
        function click() {}
        class Page { @log render() { function inner() { return <div><Row n={MAX} on={click} /></div> } } }
    """
    assert relations(code) == {
        ("Page.render", "calls", "log"),
        ("Page.render", "calls", "Row"),
        ("Page.render", "references", "MAX"),
        ("Page.render", "references", "click"),
    }


@pytest.mark.parametrize(
    "code",
    [
        "const a = b, b = a; a.x()",
        "class A extends B {} class B extends A {} new A().x()",
        "type T<X> = T<[X]> | T<X[]>; declare const t: T<string>; t.x()",
        "x" + ".y()" * 3000,
        "x = " + "(" * 3000 + "1" + ")" * 3000,
        "const x = " + "{a: " * 1500 + "() => 1" + "}" * 1500,
        "const x = " + "() => " * 1500 + "1; x" + "()" * 1500,
        "const a0 = {};" + "".join(f"const a{n + 1} = a{n}.b;" for n in range(1500)) + "a1500.x()",
    ],
    ids=lambda code: code[:20],
)
def test_cycles_and_great_depth_leave_the_rest_resolved(code):
    assert ("Store.save", "resolved") in methods(code + ";\nopen().save()")

// The built-in types through which a project's own types pass, and only as much of them as shows the way.
// Any other member of these, and any other global, is simply outside the project.
// A number index also says what a loop over the type yields.

interface Array<T> {
  [index: number]: T;
  at(): T;
  pop(): T;
  shift(): T;
  find(test: (item: T) => boolean): T;
  findLast(test: (item: T) => boolean): T;
  findIndex(test: (item: T) => boolean): number;
  some(test: (item: T) => boolean): boolean;
  every(test: (item: T) => boolean): boolean;
  forEach(visit: (item: T) => void): void;
  filter(test: (item: T) => boolean): T[];
  map<U>(make: (item: T) => U): U[];
  flatMap<U>(make: (item: T) => U[]): U[];
  reduce<U>(step: (total: U, item: T) => void, start: U): U;
  sort(compare: (a: T, b: T) => number): T[];
  toSorted(compare: (a: T, b: T) => number): T[];
  slice(): T[];
  splice(): T[];
  concat(): T[];
  reverse(): T[];
  values(): T[];
  entries(): [number, T][];
}
interface Set<T> {
  [index: number]: T;
  forEach(visit: (item: T) => void): void;
  values(): T[];
  keys(): T[];
}
interface Map<K, V> {
  [index: number]: [K, V];
  get(key: K): V;
  forEach(visit: (value: V, key: K) => void): void;
  keys(): K[];
  values(): V[];
  entries(): [K, V][];
}
interface Promise<T> {
  then<U>(next: (value: T) => U): Promise<Awaited<U>>;
  catch(): Promise<T>;
  finally(): Promise<T>;
}

type ReadonlyArray<T> = T[];
type Iterable<T> = T[];
type IterableIterator<T> = T[];
type AsyncIterable<T> = T[];
type AsyncIterableIterator<T> = T[];
type Generator<T> = T[];
type AsyncGenerator<T> = T[];
type ReadonlySet<T> = Set<T>;
type ReadonlyMap<K, V> = Map<K, V>;
type WeakMap<K, V> = Map<K, V>;
type PromiseLike<T> = Promise<T>;
type Record<K, V> = { [key: string]: V };
type Partial<T> = T;
type Required<T> = T;
type Readonly<T> = T;
type NonNullable<T> = T;
type Pick<T> = T;
type Omit<T> = T;
type Exclude<T> = T;
type Extract<T> = T;

declare const Array: { new <T>(): T[]; from<T>(items: T[]): T[] };
declare const Set: { new <T>(items: T[]): Set<T> };
declare const Map: { new <K, V>(): Map<K, V> };
declare const WeakMap: { new <K, V>(): Map<K, V> };
declare const Promise: {
  new <T>(): Promise<T>;
  resolve<T>(value: T): Promise<Awaited<T>>;
  all<T>(values: T): Promise<T>;
};
declare const Object: {
  assign<A, B, C>(a: A, b: B, c: C): A & B & C;
  create<T>(prototype: T): T;
  freeze<T>(value: T): T;
  values<T>(record: Record<string, T>): T[];
  entries<T>(record: Record<string, T>): [string, T][];
};

declare namespace React {
  type FC<P> = (props: P) => void;
  type FunctionComponent<P> = (props: P) => void;
  type PropsWithChildren<P> = P;
  interface RefObject<T> { current: T }
  type MutableRefObject<T> = RefObject<T>;
  interface Context<T> { _value: T }
  class Component<P, S> { props: P; state: S }
  class PureComponent<P, S> { props: P; state: S }
  function createContext<T>(value: T): Context<T>;
  function useContext<T>(context: Context<T>): T;
  function createRef<T>(): RefObject<T>;
  function useRef<T>(value: T): RefObject<T>;
  function useState<T>(value: T | (() => T)): [T, (value: T) => void];
  function useMemo<T>(make: () => T): T;
  function useCallback<T>(callback: T): T;
  function memo<T>(component: T): T;
  function forwardRef<R, P>(render: (props: P) => void): FC<P>;
}

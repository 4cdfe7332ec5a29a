"""As much of Java's own library as carries a project's types through it, in Java.

Types are known by their last names. Each method here only gives a result and types a lambda's parameters.
Those of `Unnamed` are just so common in libraries that they are never guessed to be the project's.
"""

_TYPES = """
class Object { String toString(); int hashCode(); boolean equals(Object o); Class getClass(); Object clone();
  void notify(); void notifyAll(); void wait(); }
class Class<T> { T cast(Object o); T newInstance(); T[] getEnumConstants(); }
class Enum<E> { static E valueOf(String name); static E[] values(); String name(); int ordinal(); }
class JavaArray<E> { E element(); Iterator<E> iterator(); E[] clone(); }
interface Iterator<E> { E next(); default boolean hasNext() {}
  default void forEachRemaining(Consumer<E> c) {} }
interface ListIterator<E> extends Iterator<E> { E previous(); }
class Enumeration<E> { E nextElement(); }
class Iterable<E> { Iterator<E> iterator(); void forEach(Consumer<E> c); }
class Collection<E> extends Iterable<E> { Stream<E> stream(); Stream<E> parallelStream();
  boolean removeIf(Predicate<E> p); boolean isEmpty(); boolean addAll(); E[] toArray(); E getFirst();
  E getLast(); E removeFirst(); E removeLast(); }
class List<E> extends Collection<E> { E get(int i); E remove(int i); E set(int i, E e);
  void sort(Comparator<E> c);
  void replaceAll(Consumer<E> f); List<E> subList(int from, int to); ListIterator<E> listIterator();
  int indexOf(E e); static <T> List<T> of(T... e); static <T> List<T> copyOf(Collection<T> c); }
class Set<E> extends Collection<E> { E first(); E last(); static <T> Set<T> of(T... e); }
class Queue<E> extends Collection<E> { E peek(); E poll(); E remove(); E element(); E take(); E pop();
  E peekFirst(); E peekLast(); E pollFirst(); E pollLast(); }
class LinkedList<E> extends List<E> implements Queue<E> {}
class Map<K, V> { V get(K k); V getOrDefault(K k, V v); V put(K k, V v); V putIfAbsent(K k, V v);
  V remove(K k); V computeIfAbsent(K k, Function<K, V> f); V compute(K k, BiFunction<K, V, V> f);
  boolean containsKey(K k); V merge(K k, V v, BiFunction<V, V, V> f); void forEach(BiConsumer<K, V> c);
  Set<K> keySet(); Collection<V> values(); Set<Entry<K, V>> entrySet(); }
class Entry<K, V> { K getKey(); V getValue(); }
class Unnamed { void getName(); void getMessage(); void getType(); void getId(); void getPath();
  void charAt(); void toUpperCase(); void getParent(); void isArray(); void newBuilder();
  void startsWith(); void endsWith(); void toLowerCase(); void getBytes(); void compareTo(); void getTime();
  void isEqualTo(); void isNull(); void isNotNull(); void isTrue(); void isFalse(); void hasSize();
  void intValue(); void longValue(); void getCause(); void getString(); void getInt(); void setValue(); }
class Optional<T> { T get(); T orElse(T t); T orElseGet(Supplier<T> s); T orElseThrow(); boolean isPresent();
  Optional<T> filter(Predicate<T> p); <R> Optional<R> map(Function<T, R> f); <R> R flatMap(Function<T, R> f);
  void ifPresent(Consumer<T> c); void ifPresentOrElse(Consumer<T> c, Object r); Stream<T> stream();
  static <R> Optional<R> of(R r); static <R> Optional<R> ofNullable(R r); }
class Stream<T> { Stream<T> filter(Predicate<T> p); <R> Stream<R> map(Function<T, R> f); Stream<T> distinct();
  <R> R flatMap(Function<T, R> f); Stream<T> sorted(Comparator<T> c); Stream<T> peek(Consumer<T> c);
  Stream<T> limit(long n); Stream<T> skip(long n); Stream<T> parallel(); void forEach(Consumer<T> c);
  boolean anyMatch(Predicate<T> p); boolean allMatch(Predicate<T> p); boolean noneMatch(Predicate<T> p);
  Optional<T> findFirst(); Optional<T> findAny(); Optional<T> min(Comparator<T> c); List<T> toList();
  Optional<T> max(Comparator<T> c); IntStream mapToInt(Consumer<T> f); LongStream mapToLong(Consumer<T> f);
  DoubleStream mapToDouble(Consumer<T> f); Iterator<T> iterator(); static <R> Stream<R> of(R... r); }
class Arrays { static <T> List<T> asList(T... t); static <T> Stream<T> stream(T[] t); }
class Collections { static <T> List<T> singletonList(T t); static <T> T unmodifiableList(T t);
  static <T> T unmodifiableMap(T t); static <T> T unmodifiableSet(T t);
  static <T> void sort(List<T> l, Comparator<T> c); }
class Objects { static <T> T requireNonNull(T t); }
class Future<T> { T get(); T join(); }
class CompletableFuture<T> extends Future<T> { <R> CompletableFuture<R> thenApply(Function<T, R> f);
  void thenAccept(Consumer<T> c); }
class Reference<T> { T get(); T getAndSet(T t); }
interface Supplier<T> { T get(); }
interface Callable<T> { T call(); }
interface Consumer<T> { void accept(T t); }
interface BiConsumer<T, U> { void accept(T t, U u); }
interface Predicate<T> { boolean test(T t); }
interface BiPredicate<T, U> { boolean test(T t, U u); }
interface Function<T, R> { R apply(T t); }
interface BiFunction<T, U, R> { R apply(T t, U u); }
interface UnaryOperator<T> { T apply(T t); }
interface Comparator<T> { int compare(T a, T b); }
"""

# Types that have, for these purposes, the members of another.
_KINDS_OF = {
    "List<E>": "ArrayList AbstractList CopyOnWriteArrayList Vector ImmutableList",
    "Set<E>": "HashSet LinkedHashSet TreeSet SortedSet NavigableSet EnumSet AbstractSet ImmutableSet",
    "Queue<E>": "Deque ArrayDeque PriorityQueue BlockingQueue LinkedBlockingQueue Stack",
    "Map<K, V>": "HashMap LinkedHashMap TreeMap SortedMap NavigableMap EnumMap IdentityHashMap WeakHashMap "
    "AbstractMap ConcurrentMap ConcurrentHashMap ImmutableMap",
    "Reference<T>": "AtomicReference WeakReference SoftReference ThreadLocal",
}


def source() -> bytes:
    alike = (
        f"class {name}{base[base.index('<') :]} extends {base} {{}}"
        for base, names in _KINDS_OF.items()
        for name in names.split()
    )
    return "\n".join((_TYPES, *alike)).encode()

"""As much of Rust's own library as carries a project's types through it, in Rust.

Types are known by their last names, and written as traits: a supertrait is what a type dereferences to.
Each function here only gives a result and types a closure's parameters.
Those of `Unnamed` are just so common in libraries that they are never guessed to be the project's.
"""

_TYPES = """
trait Object { fn clone(&self) -> Self; fn to_owned(&self) -> Self; fn default() -> Self;
  fn as_ref(&self) -> Self; fn as_mut(&self) -> Self; fn borrow(&self) -> Self; fn borrow_mut(&self) -> Self;
  fn by_ref(&self) -> Self; fn from(v: _) -> Self; fn try_from(v: _) -> Result<Self, _>;
  fn to_string(&self) -> String; fn into(self); fn try_into(self); fn fmt(&self); fn eq(&self); fn ne(&self);
  fn cmp(&self); fn partial_cmp(&self); fn hash(&self); }
enum Option<T> { Some(T), None }
enum Result<T, E> { Ok(T), Err(E) }
trait Wrapper<T> { fn unwrap(self) -> T; fn expect(self, m: _) -> T; fn unwrap_or(self, v: T) -> T;
  fn unwrap_or_else(self, f: _) -> T; fn unwrap_or_default(self) -> T; fn iter(self) -> Iterator<T>;
  fn into_iter(self) -> Iterator<T>; fn and_then<U>(self, f: fn(T) -> U) -> U; fn cloned(self) -> Self;
  fn copied(self) -> Self; fn map_or<U>(self, d: U, f: fn(T) -> U) -> U; fn or(self, o: _) -> Self;
  fn map_or_else<U>(self, d: _, f: fn(T) -> U) -> U; fn or_else(self, f: _) -> Self;
  fn as_deref(self) -> Self; fn as_deref_mut(self) -> Self; fn inspect(self, f: fn(T)) -> Self;
  fn context(self, c: _) -> Result<T, _>; fn with_context(self, f: _) -> Result<T, _>; }
impl<T> Wrapper<T> for Option<T> { fn map<U>(self, f: fn(T) -> U) -> Option<U>; fn take(self) -> Self;
  fn filter(self, f: fn(T)) -> Self; fn ok_or<E>(self, e: E) -> Result<T, E>; fn is_some(self) -> bool;
  fn ok_or_else<E>(self, f: fn() -> E) -> Result<T, E>; fn is_some_and(self, f: fn(T)) -> bool;
  fn flatten(self) -> T; fn is_none_or(self, f: fn(T)) -> bool; fn is_none(self) -> bool;
  fn get_or_insert_with(self, f: _) -> T; fn insert(self, v: T) -> T; fn replace(self, v: T) -> Self; }
impl<T, E> Wrapper<T> for Result<T, E> { fn map<U>(self, f: fn(T) -> U) -> Result<U, E>;
  fn ok(self) -> Option<T>; fn map_err<F>(self, f: fn(E) -> F) -> Result<T, F>; fn err(self) -> Option<E>;
  fn unwrap_err(self) -> E; fn is_ok(self) -> bool; fn is_err(self) -> bool;
  fn is_ok_and(self, f: fn(T)) -> bool; }
trait Deref<T>: T {}
trait AsRef<T> { fn as_ref(&self) -> T; }
trait Into<T> { fn into(self) -> T; }
trait Future<T>: T {}
trait Cow<T>: T { fn into_owned(self) -> T; fn to_mut(self) -> T; }
trait Weak<T> { fn upgrade(&self) -> Option<Arc<T>>; }
trait Cell<T> { fn new(v: T) -> Cell<T>; fn get(&self) -> T; fn take(&self) -> T; }
trait RefCell<T> { fn new(v: T) -> RefCell<T>; fn borrow(&self) -> T; fn borrow_mut(&self) -> T;
  fn get_mut(&self) -> T; fn into_inner(self) -> T; }
trait OnceLock<T> { fn get(&self) -> Option<T>; fn get_or_init(&self, f: _) -> T; }
trait Guarded<T>: Result<T, _> + T {}
trait Mutex<T> { fn new(v: T) -> Mutex<T>; fn lock(&self) -> Guarded<T>; fn read(&self) -> Guarded<T>;
  fn write(&self) -> Guarded<T>; fn into_inner(self) -> Guarded<T>; }
trait Receiver<T> { fn recv(&self) -> Result<T, _>; fn iter(&self) -> Iterator<T>;
  fn into_iter(self) -> Iterator<T>; }
trait IntoIterator<T> { fn into_iter(self) -> Iterator<T>; }
trait Iterator<T> { fn next(self) -> Option<T>; fn into_iter(self) -> Self;
  fn map<U>(self, f: fn(T) -> U) -> Iterator<U>; fn filter_map<U>(self, f: fn(T) -> Option<U>) -> Iterator<U>;
  fn find_map<U>(self, f: fn(T) -> U) -> U; fn flat_map<U>(self, f: fn(T) -> Iterator<U>) -> Iterator<U>;
  fn enumerate(self) -> Iterator<(usize, T)>; fn zip<U>(self, o: Iterator<U>) -> Iterator<(T, U)>;
  fn fold<U>(self, v: U, f: fn(U, T) -> U) -> U; fn collect<C>(self) -> Collected<C, T>; ITERATOR }
trait Collected<C, T>: C + Vec<T> {}
trait Sequence<T>: IntoIterator<T> { fn iter(&self) -> Iterator<T>; fn iter_mut(&self) -> Iterator<T>;
  fn drain(&self) -> Iterator<T>; fn index(&self) -> T; fn as_slice(&self) -> slice<T>;
  fn to_vec(&self) -> Vec<T>; fn swap_remove(&self) -> T; fn remove(&self) -> T; fn is_empty(&self) -> bool;
  fn len(&self) -> usize; fn windows(&self) -> Iterator<slice<T>>; fn chunks(&self) -> Iterator<slice<T>>;
  SEQUENCE }
trait HashMap<K, V>: IntoIterator<(K, V)> { fn get(&self) -> Option<V>; fn get_mut(&self) -> Option<V>;
  fn remove(&self) -> Option<V>; fn insert(&self) -> Option<V>; fn index(&self) -> V;
  fn keys(&self) -> Iterator<K>; fn values(&self) -> Iterator<V>; fn values_mut(&self) -> Iterator<V>;
  fn into_values(self) -> Iterator<V>; fn iter(&self) -> Iterator<(K, V)>;
  fn iter_mut(&self) -> Iterator<(K, V)>; fn entry(&self) -> MapEntry<V>; fn contains_key(&self) -> bool;
  fn retain(&self, f: fn(K, V)); }
trait MapEntry<V> { fn or_insert(self) -> V; fn or_insert_with(self) -> V; fn or_default(self) -> V; }
trait str { fn parse<T>(&self) -> Result<T, _>; fn as_str(&self) -> str; fn as_bytes(&self) -> slice<u8>; }
trait String: str {}
trait Unnamed { COMMON }
"""

# Methods that share a signature, by the place in `_TYPES` that they fill.
_METHODS = {
    "ITERATOR": {
        "(self, f: fn(T)) -> Iterator<T>": "filter take_while skip_while inspect",
        "(self) -> Iterator<T>": "rev cloned copied take skip chain peekable step_by fuse",
        "(self, f: fn(T)) -> Option<T>": "find max_by_key min_by_key last nth peek next_back max min",
        "(self, f: fn(T)) -> bool": "any all for_each try_for_each position partition",
    },
    "COMMON": {
        "()": """push_str starts_with ends_with write_all write_str write_fmt as_ptr as_mut_ptr as_os_str
            as_path file_name file_type is_dir is_file size_hint to_lowercase to_string_lossy to_str
            to_path_buf trim_end trim_start strip_prefix strip_suffix split_at extend_from_slice push_back
            push_front read_to_string with_capacity to_tokens valid_up_to poll_next to_ne_bytes to_le_bytes
            to_be_bytes checked_add checked_sub checked_mul saturating_add saturating_sub wrapping_add""",
    },
    "SEQUENCE": {
        "(&self) -> Option<T>": "get get_mut first last last_mut pop pop_front pop_back front back peek",
        "(&self, f: fn(T, T))": "sort_by sort_by_key sort_unstable_by sort_unstable_by_key retain",
    },
}
# Types that are declared alike, where `NAME` is each one's own name.
_ALIKE = {
    "NAME<T>: T { fn new(v: T) -> NAME<T>; fn clone(&self) -> Self; fn as_ref(&self) -> T; }": "Box Rc Arc",
    "NAME<T>: T {}": "Pin Ref RefMut MutexGuard RwLockReadGuard RwLockWriteGuard LazyLock Lazy Peekable",
    "NAME<T>: T { fn add(self) -> Self; fn sub(self) -> Self; fn offset(self) -> Self; }": "pointer",
    "NAME<T>: Sequence<T> {}": "slice Vec VecDeque HashSet BTreeSet BinaryHeap FxHashSet IndexSet",
    "NAME<K, V>: HashMap<K, V> {}": "BTreeMap IndexMap FxHashMap",
    "NAME<T>: Iterator<T> {}": "Iter IterMut IntoIter DoubleEndedIterator ExactSizeIterator",
    "NAME<T>: Mutex<T> { fn new(v: T) -> NAME<T>; }": "RwLock",
    "NAME<T>: OnceLock<T> {}": "OnceCell",
}


def source() -> bytes:
    text = _TYPES
    for place, methods in _METHODS.items():
        written = (f"fn {name}{rest};" for rest, names in methods.items() for name in names.split())
        text = text.replace(place, " ".join(written))
    alike = (form.replace("NAME", name) for form, names in _ALIKE.items() for name in names.split())
    return "\ntrait ".join((text, *alike)).encode()

"""As much of Go's own library as carries a project's types or completes its interfaces, in Go.

Types are known by their last names.
"""

_SOURCE = b"""package builtin
func new[T any](T) T
func make[T any](T) T
func append[S any](S) S
func min[T any](T) T
func max[T any](T) T
type error interface { Error() string }
type Stringer interface { String() string }
type Reader interface { Read([]byte) (int, error) }
type Writer interface { Write([]byte) (int, error) }
type Closer interface { Close() error }
type ReadWriter interface { Reader; Writer }
type ReadCloser interface { Reader; Closer }
type WriteCloser interface { Writer; Closer }
type ReadWriteCloser interface { Reader; Writer; Closer }
type Pointer[T any] interface { Load() T; Swap(T) T }
type Seq[V any] map[V]V
type Seq2[K, V any] map[K]V
"""


def source() -> bytes:
    return _SOURCE

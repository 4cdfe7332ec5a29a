"""Names that belong to Python itself. They are listed here so that no result depends on the interpreter."""


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


BUILTINS = _words("""
    abs aiter all anext any ascii bin bool breakpoint bytearray bytes callable chr classmethod compile complex
    delattr dict dir divmod enumerate eval exec filter float format frozenset getattr globals hasattr hash
    help hex id input int isinstance issubclass iter len list locals map max memoryview min next object oct
    open ord pow print property range repr reversed round set setattr slice sorted staticmethod str sum super
    tuple type vars zip __import__ __name__ __file__ __doc__ __package__ NotImplemented Ellipsis
    ArithmeticError AssertionError AttributeError BaseException BaseExceptionGroup BlockingIOError
    BrokenPipeError BufferError BytesWarning ChildProcessError ConnectionAbortedError ConnectionError
    ConnectionRefusedError ConnectionResetError DeprecationWarning EOFError EncodingWarning EnvironmentError
    Exception ExceptionGroup FileExistsError FileNotFoundError FloatingPointError FutureWarning GeneratorExit
    IOError ImportError ImportWarning IndentationError IndexError InterruptedError IsADirectoryError KeyError
    KeyboardInterrupt LookupError MemoryError ModuleNotFoundError NameError NotADirectoryError
    NotImplementedError OSError OverflowError PendingDeprecationWarning PermissionError ProcessLookupError
    RecursionError ReferenceError ResourceWarning RuntimeError RuntimeWarning StopAsyncIteration
    StopIteration SyntaxError SyntaxWarning SystemError SystemExit TabError TimeoutError TypeError
    UnboundLocalError UnicodeDecodeError UnicodeEncodeError UnicodeError UnicodeTranslateError UnicodeWarning
    UserWarning ValueError Warning ZeroDivisionError
""")

STANDARD_MODULES = _words("""
    __future__ _thread abc annotationlib argparse array ast asyncio atexit base64 bdb binascii bisect builtins
    bz2 cProfile calendar cgi cmath cmd code codecs codeop collections colorsys compileall compression
    concurrent configparser contextlib contextvars copy copyreg csv ctypes curses dataclasses datetime dbm
    decimal difflib dis distutils doctest email encodings ensurepip enum errno faulthandler fcntl filecmp
    fileinput fnmatch fractions ftplib functools gc getopt getpass gettext glob graphlib grp gzip hashlib
    heapq hmac html http imaplib imp importlib inspect io ipaddress itertools json keyword linecache locale
    logging lzma mailbox marshal math mimetypes mmap modulefinder msvcrt multiprocessing netrc ntpath numbers
    operator optparse os pathlib pdb pickle pickletools pkgutil platform plistlib poplib posix posixpath
    pprint profile pstats pty pwd py_compile pyclbr pydoc queue quopri random re readline reprlib resource
    rlcompleter runpy sched secrets select selectors shelve shlex shutil signal site smtplib socket
    socketserver sqlite3 ssl stat statistics string stringprep struct subprocess symtable sys sysconfig syslog
    tarfile tempfile termios textwrap threading time timeit tkinter token tokenize tomllib trace traceback
    tracemalloc tty turtle types typing unicodedata unittest urllib uuid venv warnings wave weakref webbrowser
    winreg wsgiref xml xmlrpc zipapp zipfile zipimport zlib zoneinfo
""")

# Methods of built-in types, and of the standard library's objects that are most often passed around.
COMMON_METHODS = _words("""
    accept acquire add add_argument add_done_callback add_parser append appendleft astimezone bind cancel
    capitalize casefold center clear close commit communicate connect copy count critical cursor date debug
    decode difference difference_update digest discard done dump dumps encode end endswith error exception
    execute executemany exists expandtabs extend fetchall fetchmany fetchone fileno find findall finditer
    flush format format_map fromkeys fullmatch get getvalue glob group groupdict groups hex hexdigest index
    info insert intersection is_dir is_file is_set isalnum isalpha isascii isatty isdecimal isdigit
    isdisjoint isidentifier islower isnumeric isoformat isprintable isspace issubset issuperset istitle
    isupper items iterdir join keys kill listen ljust load loads log lower lstrip match mkdir next now open
    parse_args partition poll pop popitem popleft put read read_bytes read_text readable readinto readline
    readlines recv relative_to release remove removeprefix removesuffix rename replace resolve result reverse
    rfind rglob rindex rjust rollback rpartition rsplit rstrip run search seek seekable send sendall set
    setdefault shutdown sort span split splitlines start startswith stat stop strftime strip sub submit
    swapcase symmetric_difference tell terminate throw time timestamp timetuple title total_seconds touch
    translate truncate union unlink update upper utcoffset values wait warning weekday with_traceback
    writable write write_bytes write_text writelines zfill
""")

# Outside functions and methods that may well hand back one of the project's own objects.
PASSING_ON = _words("""
    __new__ choice copy create deepcopy enter_context eval first get get_nowait getattr import_module
    __import__ last load loads max min next pop popleft popitem reduce replace result run run_until_complete
    setdefault sum wait_for
""")

# Bases that add no method which could hide one of the project's.
EMPTY_BASES = _words("object ABC Generic Protocol")

"""Records the calls that a Python project makes while its tests run. It needs only the standard library.

    cd TREE && python /path/to/python_record.py CALLS.json pytest tests

The second argument is a module, or a script that ends in `.py`; the rest are its own. Each call is written as
`[caller's path, line, callee's path, first line, qualified name]`. An outside callee has only its name.
"""

import inspect
import json
import runpy
import sys
import threading
from pathlib import Path

# Their frames start where they are consumed, so the code that called them cannot be seen.
LAZY = inspect.CO_GENERATOR | inspect.CO_COROUTINE | inspect.CO_ASYNC_GENERATOR


def record(tree, run):
    inside, calls = f"{tree}/", set()

    def note(frame, event, builtin):
        if event == "call":
            caller, code = frame.f_back, frame.f_code
            if caller and caller.f_code.co_filename.startswith(inside) and not code.co_flags & LAZY:
                callee = (code.co_filename, code.co_firstlineno, code.co_qualname)
                calls.add((caller.f_code.co_filename, caller.f_lineno, *callee))
        elif event == "c_call" and frame.f_code.co_filename.startswith(inside):
            calls.add((frame.f_code.co_filename, frame.f_lineno, "", 0, builtin.__name__))

    threading.setprofile(note)
    sys.setprofile(note)
    try:
        run()
    except SystemExit:
        pass
    finally:
        sys.setprofile(None)
    return sorted(
        (
            path.removeprefix(inside),
            line or 0,
            to.removeprefix(inside) if to.startswith(inside) else "",
            *rest,
        )
        for path, line, to, *rest in list(calls)
    )


def main():
    output, *sys.argv = sys.argv[1:]
    program = sys.argv[0]
    is_script = program.endswith(".py")
    sys.path[0] = str(Path(program).resolve().parent if is_script else Path.cwd())
    run = runpy.run_path if is_script else runpy.run_module
    calls = record(Path.cwd(), lambda: run(program, run_name="__main__"))
    Path(output).write_text(json.dumps(calls))


if __name__ == "__main__":
    main()

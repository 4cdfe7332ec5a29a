"""`hook` and `mcp`."""

from argparse import ArgumentParser, Namespace

from okf.cli.command import Command, Reply, add_read_flags
from okf.cli.opening import read_options
from okf.hosts.hook import entry
from okf.hosts.hook.call import EVENTS


def _hook_flags(parser: ArgumentParser) -> None:
    parser.add_argument("event", choices=EVENTS, help="the host's JSON for it comes on stdin")
    parser.add_argument(
        "--only", action="append", default=[], metavar="GLOB", help="confine the answer to paths"
    )
    parser.add_argument("--actor", metavar="NAME", help="the name that the agent is told to write under")


def _hook(args: Namespace) -> Reply:
    """The `okf` program goes straight to the hook, which must be quick and must never exit 2."""
    flags = [*(("only", glob) for glob in args.only), ("actor", args.actor), ("bundle", args.bundle)]
    return Reply(None, (), entry.main([args.event, *(f"--{name}={value}" for name, value in flags if value)]))


def _mcp_flags(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--allow-write", action="store_true", help="add the session, authoring and trace tools"
    )
    parser.add_argument("--actor", metavar="NAME", help="the agent that writes; never a `human:` actor")
    add_read_flags(parser, session=False)  # each tool takes its own
    parser.add_argument(
        "--workspace", default=None, metavar="FILE", help="span the repositories that this file names"
    )


def _mcp(args: Namespace) -> Reply:
    from okf.hosts.mcp.server import serve

    serve(
        args.bundle,
        read_options(args),
        actor=args.actor,
        allow_write=args.allow_write,
        workspace=args.workspace,
    )
    return Reply(None, ())


COMMANDS = {
    "hook": Command(
        _hook,
        _hook_flags,
        None,
        """echo '{"prompt": "Why is src/shop/ship.py like this?"}' | okf hook prompt""",
    ),
    "mcp": Command(_mcp, _mcp_flags, None, "okf mcp --only 'src/shop/**' --only 'decisions/**'"),
}

"""The command line. Each command is a module with a docstring, `EXAMPLE`, `add_arguments` and `run`.

Commands import what is heavy inside `run`, so that `--help` answers at once.
"""

import argparse
import errno
import logging
import os
import sys
from collections.abc import Sequence
from importlib import import_module

from redraft.errors import RedraftError, UsageError

COMMANDS = (
    "demo",
    "train",
    "correct",
    "review",
    "apply",
    "evaluate",
    "generate",
    "synonyms",
    "reproduce",
)

INTERRUPTED = 130
PIPE_CLOSED = 141

_REMEDIES = {
    errno.ENOENT: "check the path",
    errno.ENOSPC: "free some space or write elsewhere",
    errno.EACCES: "check its permissions",
    errno.EISDIR: "name a file",
}


def main(arguments: Sequence[str] | None = None) -> int:
    options = _parser().parse_args(arguments)
    logging.basicConfig(format="%(message)s")
    logging.getLogger("redraft").setLevel(logging.INFO)
    try:
        status: int = options.run(options) or 0
        sys.stdout.flush()
    except RedraftError as error:
        return _fail(str(error), 2 if isinstance(error, UsageError) else 1)
    except BrokenPipeError:
        _abandon_output()
        return PIPE_CLOSED
    except OSError as error:
        _abandon_output()
        return _fail(describe(error), 1)
    except KeyboardInterrupt:
        return _fail("interrupted; unfinished files were not written", INTERRUPTED)
    return status


def describe(error: OSError) -> str:
    remedy = _REMEDIES.get(error.errno or 0, "mend that and run again")
    return f"{error.filename or 'output'}: {error.strerror or error}; {remedy}"


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="redraft",
        description="Learn from your own corrections, then fix text by editing it.",
        epilog="example: redraft demo",
    )
    commands = parser.add_subparsers(title="commands", metavar="COMMAND", required=True)
    for name in COMMANDS:
        module = import_module(f"redraft.cli.{name}")
        command = commands.add_parser(
            name,
            help=module.__doc__,
            description=module.__doc__,
            epilog=f"example:\n  {module.EXAMPLE}",
            formatter_class=argparse.RawDescriptionHelpFormatter,
        )
        module.add_arguments(command)
        command.set_defaults(run=module.run)
    return parser


def _fail(message: str, status: int) -> int:
    print(f"redraft: {message}", file=sys.stderr)
    return status


def _abandon_output() -> None:
    """Python flushes standard output as it exits, and would report the same failure again."""
    try:
        sys.stdout.flush()
    except OSError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())

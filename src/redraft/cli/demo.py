"""Train on the bundled sample, correct pages that the model has not seen, and show the result."""

import argparse
import os
import shlex
import sys
from pathlib import Path

EXAMPLE = "redraft demo"

_MINUTES = 1.4
_LINES_SHOWN = 8


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "-o",
        "--output",
        metavar="MODEL",
        type=Path,
        default=Path("redraft-demo"),
        help="where to keep the model (default: %(default)s)",
    )


def run(options: argparse.Namespace) -> None:
    import redraft
    from redraft.cli.allocator import keep_freed_memory
    from redraft.differences import for_terminal
    from redraft.model_folder import check_writable
    from redraft.pairs import read_pairs
    from redraft.sample import TEST, TRAIN

    check_writable(options.output)
    keep_freed_memory()
    pairs, unseen = read_pairs(TRAIN), read_pairs(TEST)
    print(f"Learning from {len(pairs)} lines of OCR and their corrections: about a minute.", file=sys.stderr)
    editor = redraft.train(pairs, minutes=_MINUTES)
    editor.save(options.output)

    drafts = [pair.draft for pair in unseen]
    corrected = editor.correct("\n".join(drafts)).text.split("\n")
    colour = sys.stdout.isatty() and not os.environ.get("NO_COLOR")
    print("\nFrom pages that it has not seen:\n")
    middle = slice(len(drafts) // 2, len(drafts) // 2 + _LINES_SHOWN)
    for draft, text in zip(drafts[middle], corrected[middle], strict=True):
        print(f"  before  {draft}\n  after   {for_terminal(draft, text, colour)}\n")
    print(redraft.evaluate(editor, unseen))
    print(f"\nThe model is in {options.output}. Try it:\n")
    program = "redraft" if Path(sys.argv[0]).name != "redraft" or _on_path(sys.argv[0]) else sys.argv[0]
    command = shlex.join([program, "correct", str(options.output)])
    print(f'  echo "Sbe walked to tbe station in the moming." | {command}')


def _on_path(program: str) -> bool:
    return str(Path(program).parent) in os.get_exec_path()

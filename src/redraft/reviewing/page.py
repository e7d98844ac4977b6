"""The review page: one file that holds the edits, their context, and the script that decides them."""

import base64
import hashlib
import re
import shlex
from collections.abc import Sequence
from functools import partial
from importlib.resources import files
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from jinja2 import Environment, StrictUndefined

from redraft.atomic import atomic_file
from redraft.errors import UsageError, check_confidence
from redraft.files import Reading, make_plan, read_sources
from redraft.reviewing.contents import Contents, gather

if TYPE_CHECKING:
    from redraft.editor import Editor

_SCRIPTS = ("decisions.js", "render.js", "page.js")


class Offered(NamedTuple):
    """What a page holds."""

    edits: int
    """How many, with the near misses."""
    failed: list[str]
    """A message for each file that could not be read."""


def review(
    editor: "Editor",
    inputs: str | Path | Sequence[str | Path],
    output: str | Path,
    *,
    min_confidence: float | None = None,
    protect: str | re.Pattern[str] | None = None,
    source: str | Path | None = None,
    format: str | None = None,
    column: str | int | None = None,
    encoding: str | None = None,
) -> Offered:
    """Write a page, as `redraft review` does with the options of the same names."""
    paths = [str(inputs)] if isinstance(inputs, str | Path) else list(map(str, inputs))
    output = Path(output)
    if paths in ([], ["-"]):
        raise UsageError("a review is applied to files later, so name some; standard input will not do")
    if output.suffix.lower() not in (".html", ".htm") or output.is_dir():
        raise UsageError(f"{output}: a browser opens the page, so give it a name such as review.html")
    check_confidence(min_confidence)
    # Planned as a run in place that lists its edits, which finds the files and keeps the page off them.
    plan = make_plan(paths, None, in_place=True, edits=output, source=source)
    reading = Reading(format, column, encoding)
    threshold = editor.policy.min_confidence if min_confidence is None else min_confidence
    floor = min(threshold, 1) / 2
    sources = read_sources(source, encoding) if source else None
    find = partial(editor.edit_segments, min_confidence=floor, protect=protect, sources=sources)
    with atomic_file(output) as stream:
        contents = gather(plan, find, reading)
        options = [f"--{name}={value}" for name, value in reading._asdict().items() if value is not None]
        download = output.with_suffix(".jsonl").name
        command = shlex.join(["redraft", "apply", download, *paths, *options, "-o", "OUTPUT"])
        stream.write(_render(contents, threshold=threshold, floor=floor, download=download, command=command))
    return Offered(len(contents.edits), contents.failed)


def _render(contents: Contents, **settings: object) -> bytes:
    def read(name: str) -> str:
        return files("redraft.reviewing").joinpath(name).read_text("utf-8")

    data = {"files": contents.files, "edits": contents.edits, "text": "".join(contents.excerpts)}
    script = "\n".join(map(read, _SCRIPTS))
    environment = Environment(autoescape=True, undefined=StrictUndefined)
    environment.policies["json.dumps_kwargs"] = {"ensure_ascii": False, "separators": (",", ":")}
    page = environment.from_string(read("page.html")).render(
        files=contents.files,
        # The browser files decisions under the digest, so they never stray to a page of other edits.
        data={**data, **settings, "digest": _digest(repr(data))},
        style=read("page.css"),
        script=script,
        script_digest=_digest(script),
    )
    # A lone surrogate, as in a file name that is not UTF-8, becomes the JSON escape for it.
    return page.encode(errors="backslashreplace")


def _digest(text: str) -> str:
    return base64.b64encode(hashlib.sha256(text.encode()).digest()).decode()

"""The one place where bytes become text."""

import codecs
import io
import logging
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, TextIO, cast

from bs4.dammit import EncodingDetector, UnicodeDammit

from redraft.errors import DataError, UsageError

if TYPE_CHECKING:
    from _typeshed import WriteableBuffer

logger = logging.getLogger(__name__)
# It warns of replacing characters in its trial decoding, which is thrown away.
logging.getLogger("bs4.dammit").setLevel(logging.ERROR)

MAX_CHARACTERS = 64_000_000
"""The most that is held at once: one line of a file that streams, or the whole of one that does not."""

BOM = "\ufeff"
_BLOCK = 1 << 16
_LEAST_HEAD = 1 << 12
_HIGH_BYTES = bytes(range(128, 256))
# These codecs add a byte order mark of their own when they write, whether or not the file had one.
_WITHOUT_BOM = {"utf-8-sig": "utf-8", "utf-16": "utf-16-le", "utf-32": "utf-32-le"}


@dataclass
class TextFile:
    """An open file, to be read once. `bom` and its lines, put back into `encoding`, give its bytes."""

    name: str
    encoding: str
    bom: str
    head: str
    """How it starts, to tell its format by."""
    _stream: TextIO

    def lines(self) -> Iterator[str]:
        r"""Yield each line with its end, which is \n, \r\n or \r and nothing else."""
        for number, line in enumerate(iter(partial(self._stream.readline, MAX_CHARACTERS + 1), ""), 1):
            yield self._checked(line.removeprefix(self.bom) if number == 1 else line, number)

    def read(self) -> str:
        return self._checked(self._stream.read(MAX_CHARACTERS + 1).removeprefix(self.bom), 1)

    def error(self, line: int, message: str) -> DataError:
        return DataError(f"{self.name}, line {line}: {message}")

    def _checked(self, text: str, line: int) -> str:
        if len(text) >= MAX_CHARACTERS:
            raise self.error(line, f"past the limit of {MAX_CHARACTERS:,} characters; split the file")
        if (place := text.find("\0")) >= 0:
            raise self.error(
                line + text.count("\n", 0, place),
                f"a byte that is not {self.encoding} text; "
                "mend it, save the file as text, or name its encoding with --encoding",
            )
        return text


# Bytes that cannot be decoded read as NUL, so that one check names the line of these and of binary data.
codecs.register_error("redraft.nul", lambda error: ("\0", cast(UnicodeDecodeError, error).end))


class _Pipe(io.RawIOBase):
    """A pipe whose first read shows enough to tell the format by, however slowly it is written."""

    def __init__(self, raw: io.FileIO) -> None:
        head = b""
        while len(head) < _LEAST_HEAD and (part := raw.read(_BLOCK - len(head))):
            head += part
        self._head = io.BytesIO(head)
        self._rest = raw if len(head) >= _LEAST_HEAD else io.BytesIO()

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: "WriteableBuffer") -> int | None:
        return self._head.readinto(buffer) or self._rest.readinto(buffer)


@contextmanager
def open_text(path: Path | None, encoding: str | None = None) -> Iterator[TextFile]:
    """Open a file, or standard input for None.

    A byte order mark comes first, then `encoding`, what markup declares, UTF-8 and Windows-1252.
    """
    name = str(path or "standard input")
    with io.FileIO(path or sys.stdin.fileno(), closefd=bool(path)) as raw:
        stream: io.BufferedReader[io.RawIOBase] = io.BufferedReader(
            raw if raw.seekable() else _Pipe(raw), _BLOCK
        )
        head = stream.peek()
        codec = _encoding(head, _sample(stream), encoding)
        text = head.decode(codec, "ignore")
        bom = BOM if text.startswith(BOM) else ""
        decoded = io.TextIOWrapper(stream, codec, "redraft.nul", newline="")
        file = TextFile(name, codec, bom, text.removeprefix(bom), decoded)
        file._checked(file.head, 1)
        if codec == "cp1252" and not encoding:
            logger.info("%s: read as Windows-1252; if that is wrong, use --encoding", name)
        yield file


def _encoding(head: bytes, sample: bytes, named: str | None) -> str:
    if named:
        try:
            b"text".decode(named, "ignore")
        except (LookupError, UnicodeError):
            raise UsageError(f"--encoding {named}: no such encoding; try a name such as cp1251") from None
    declared = head.lstrip().startswith(b"<") and EncodingDetector.find_declared_encoding(head, is_html=True)
    # A declaration that can be read as ASCII is not in UTF-16, whatever it says.
    allowed = [*([declared] if declared and declared != "utf-16" else []), "utf-8", "windows-1252"]
    if _mostly_utf_8(sample):
        # A damaged byte is then refused, with its line. As Windows-1252, every other accent would be misread.
        allowed.pop()
    found = UnicodeDammit(sample, user_encodings=allowed)
    fitting = found.original_encoding if found.original_encoding in allowed else None
    codec = codecs.lookup(found.detector.sniffed_encoding or named or fitting or "utf-8").name
    return _WITHOUT_BOM.get(codec, codec)


def _mostly_utf_8(sample: bytes) -> bool:
    """Text in Windows-1252 seldom makes even one letter of UTF-8 by chance."""
    sound = sample.decode("utf-8", "ignore")
    letters = len(sound) - len(sound.encode("ascii", "ignore"))
    return letters >= len(sample) - len(sound.encode())


def _sample(stream: "io.BufferedReader[io.RawIOBase]") -> bytes:
    """Give the first bytes that are not plain ASCII, without consuming them. A pipe shows only its start."""
    block = stream.peek()
    if stream.seekable():
        start = stream.tell()
        block = next((part for part in iter(partial(stream.read, _BLOCK), b"") if not part.isascii()), block)
        following = stream.read(_BLOCK)
        block += following
        stream.seek(start)
        if len(following) < _BLOCK:
            return block
    # The block may end in the middle of a character.
    return block.rstrip(_HIGH_BYTES)

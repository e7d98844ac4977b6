"""SRT and WebVTT: each line of a cue is a segment, without its tags, dialogue dash or speaker's label."""

import html
import re
from collections.abc import Iterator
from functools import partial

from redraft.edits import Edit, Segment, apply_edits
from redraft.formats.decoding import TextFile
from redraft.formats.differences import narrowed, shifted
from redraft.formats.document import Block
from redraft.formats.spelling import Spelling, escape_text

MAX_CUE_LINE = 2_000

# SRT has no dependable escapes, so text is written as it is.
_SRT = Spelling(re.compile(r"</?[A-Za-z][^<>]*>|\{(?:\\|[A-Za-z]:)[^{}]*\}"), lambda tag: "", str)
_VTT = Spelling(
    re.compile(r"<[^>]*>?|&#?\w+;"),
    lambda match: "" if match[0] == "<" else html.unescape(match),
    escape_text,
)
# Word processors and translation sites put spaces in times, and dashes in arrows.
_TIMING = re.compile(r"\s*-?\d+:[\d:,.\s]++[-–—]+ ?>")
# However loosely a file is laid out, this may be a cue's number. Joined files leave byte order marks.
_NUMBER = re.compile(r"[\s\ufeff]*\d+\s*")
_OPENING = re.compile(r"\s*(?:[-–—]\s*|>>\s*)?(?:[A-Z][A-Z\d .'#]*:(?:\s+|$))?")


def read_srt(file: TextFile) -> Iterator[Block]:
    cue = 0
    for number, line in enumerate(file.lines(), 1):
        if _TIMING.match(line):
            cue += 1
            yield Block(line)
        else:
            yield _cue_line(file, number, line, cue, _SRT) if cue else Block(line)
    if not cue and file.head.strip():
        raise file.error(1, "no SRT timing line in the file; if it is plain text, use --format text")


def read_vtt(file: TextFile) -> Iterator[Block]:
    if not file.head.startswith("WEBVTT"):
        raise file.error(1, "WebVTT starts with the word WEBVTT; add it, or use --format")
    cue, in_cue = 0, False
    for number, line in enumerate(file.lines(), 1):
        if "-->" in line:
            in_cue = bool(_TIMING.match(line))
            cue += in_cue
            yield Block(line)
        else:
            in_cue = in_cue and bool(line.rstrip("\r\n"))
            yield _cue_line(file, number, line, cue, _VTT) if in_cue else Block(line)


def _cue_line(file: TextFile, number: int, line: str, cue: int, spelling: Spelling) -> Block:
    if len(line) > MAX_CUE_LINE:
        raise file.error(
            number, f"a line of a cue is past the limit of {MAX_CUE_LINE:,} characters; break it"
        )
    opening, text = _read(line.rstrip("\r\n"), spelling)
    if not text or _NUMBER.fullmatch(line):
        return Block(line)
    new_speaker = bool(opening.strip()) or line.startswith(("<v ", "<v."))
    return Block(line, [Segment(text, not new_speaker, f"cue {cue}")], partial(_rewrite, line, spelling))


def _read(raw: str, spelling: Spelling) -> tuple[str, str]:
    shown = re.sub("[\r\n]", " ", spelling.read(raw))
    opening = match[0] if (match := _OPENING.match(shown)) else ""
    return opening, shown[len(opening) :].rstrip()


def _rewrite(line: str, spelling: Spelling, edits: list[list[Edit]]) -> tuple[str, list[list[Edit]]]:
    raw = written = line.rstrip("\r\n")
    opening, text = _read(raw, spelling)
    tags = spelling.markup(raw)
    held: list[Edit] = []
    for edit in edits[0]:
        parts = shifted(narrowed([*held, edit]), len(opening))
        if any(part.start < offset < part.end and part.new for part in parts for offset in tags):
            continue
        trial = spelling.splice(raw, parts)
        wanted = apply_edits(text, [*held, edit])
        # An empty line would end the cue, an arrow would start one, and so might a lone number.
        sound = wanted and "-->" not in trial and not (_NUMBER.fullmatch(trial) or _TIMING.match(trial))
        if sound and _read(trial, spelling) == (opening, wanted):
            held.append(edit)
            written = trial
    return written + line[len(raw) :], [held]

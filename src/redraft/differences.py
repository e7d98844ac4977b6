"""What changed between two texts, word by word, coloured for a terminal or a web page."""

import html
import re
from collections.abc import Iterator
from itertools import groupby
from typing import Literal

from rapidfuzz.distance import Levenshtein

from redraft.word_edges import UNSPACED

Kind = Literal["same", "old", "new"]

_TOKEN = re.compile(rf"\s+|{UNSPACED}|(?:(?!{UNSPACED})\S)+")
_CONTROL = re.compile("[\0-\x08\x0b-\x1f\x7f-\x9f]")
_ANSI = {"same": "{}", "old": "\033[31;9m{}\033[0m", "new": "\033[32m{}\033[0m"}
_PLAIN = {"same": "{}", "old": "[-{}-]", "new": "{{+{}+}}"}
# Styles are inline and see-through, so that they work in any notebook, light or dark.
_HTML = {
    "same": "{}",
    "old": '<del style="background:#e5484d38;margin-right:.15em">{}</del>',
    "new": '<ins style="background:#30a46c40;text-decoration:none">{}</ins>',
}


def word_differences(old: str, new: str) -> Iterator[tuple[Kind, str]]:
    """Yield pieces of which "same" and "old" spell the first text, and "same" and "new" the second."""
    before, after = _TOKEN.findall(old), _TOKEN.findall(new)
    for same, run in groupby(Levenshtein.opcodes(before, after, score_hint=32), lambda s: s.tag == "equal"):
        steps = list(run)
        if removed := "".join(before[steps[0].src_start : steps[-1].src_end]):
            yield "same" if same else "old", removed
        if not same and (added := "".join(after[steps[0].dest_start : steps[-1].dest_end])):
            yield "new", added


def for_terminal(old: str, new: str, colour: bool = True) -> str:
    """Without colour, changes read [-old-]{+new+}. Control characters in the texts are disarmed."""
    marks = _ANSI if colour else _PLAIN
    return "".join(marks[kind].format(_CONTROL.sub("�", text)) for kind, text in word_differences(old, new))


def for_html(old: str, new: str) -> str:
    """An inline fragment in which both texts are escaped."""
    return "".join(_HTML[kind].format(html.escape(text)) for kind, text in word_differences(old, new))

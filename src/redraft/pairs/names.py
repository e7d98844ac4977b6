"""Which file of drafts goes with which file of targets."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Sequence
from pathlib import Path

_SIDE_WORDS = re.compile(
    r"(?<![a-z])(ocr|gt|truth|gold|drafts?|targets?|raw|corrected|alto|page|hocr|te?xt)(?![a-z])"
)


def _name(path: Path) -> str:
    return unicodedata.normalize("NFC", path.with_suffix("").as_posix()).casefold()


def _words(path: Path) -> tuple[str, ...]:
    return tuple(re.findall(r"[^\W_]+", _SIDE_WORDS.sub("", _name(path))))


def _numbers(path: Path) -> tuple[int, ...]:
    return tuple(map(int, re.findall(r"\d+", _name(path))))


_KEYS: tuple[Callable[[Path], Hashable], ...] = (
    lambda path: path,
    _name,
    _words,
    lambda path: (path.parent, path.name.partition(".")[0]),
    lambda path: _words(Path(path.name)),
    _numbers,
    lambda path: _numbers(path)[-1:],
)
"""Ever looser forms of a name."""


def match_names(drafts: Sequence[Path], targets: Sequence[Path]) -> dict[Path, Path]:
    """Match relative paths, wherever some form of the name belongs to just one file on each side."""
    if len(drafts) == len(targets) == 1:
        return {drafts[0]: targets[0]}
    matches: dict[Path, Path] = {}
    for key in _KEYS:
        partners, taken = _unique(targets, key), set(matches.values())
        for name, draft in _unique(drafts, key).items():
            if name and name in partners and partners[name] not in taken:
                matches.setdefault(draft, partners[name])
    return dict(sorted(matches.items()))


def _unique(paths: Iterable[Path], key: Callable[[Path], Hashable]) -> dict[Hashable, Path]:
    groups = defaultdict(list)
    for path in paths:
        groups[key(path)].append(path)
    return {name: group[0] for name, group in groups.items() if len(group) == 1}

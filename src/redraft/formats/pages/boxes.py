"""The boxes of words that are merged or split."""

import math
import unicodedata
from collections.abc import Iterable, Sequence
from typing import NamedTuple


class Box(NamedTuple):
    left: float
    top: float
    right: float
    bottom: float

    def between(self, other: "Box") -> "Box":
        """Give the gap between this box and its neighbour on either side."""
        return self._replace(left=min(self.right, other.right), right=max(self.left, other.left))

    def corners(self) -> list[tuple[float, float]]:
        return [
            (self.left, self.top),
            (self.right, self.top),
            (self.right, self.bottom),
            (self.left, self.bottom),
        ]


def numbers(written: Iterable[str]) -> list[float]:
    """Read coordinates. If any is not a number, there are none."""
    try:
        values = list(map(float, written))
    except ValueError:
        return []
    return values if all(map(math.isfinite, values)) else []


def written(value: float) -> str:
    return f"{value:.4f}".rstrip("0").rstrip(".")


def around(coordinates: Sequence[float]) -> Box | None:
    """Give the smallest box that holds points given as x, y, x, y, and so on."""
    xs, ys = coordinates[::2], coordinates[1::2]
    return Box(min(xs), min(ys), max(xs), max(ys)) if ys else None


def divide(box: Box, words: Sequence[str]) -> list[Box]:
    """Share a box among words by their lengths, with one character's width between them."""
    text = " ".join(words)
    directions = (unicodedata.bidirectional(character) for character in text)
    leftwards = next((way for way in directions if way in ("L", "R", "AL")), "L") != "L"
    digits = 0 if all(float(value).is_integer() for value in box) else 4

    def edge(offset: int) -> float:
        share = offset / len(text)
        return round(box.left + (box.right - box.left) * (1 - share if leftwards else share), digits)

    boxes = []
    start = 0
    for word in words:
        left, right = sorted((edge(start), edge(start + len(word))))
        boxes.append(box._replace(left=left, right=right))
        start += len(word) + 1
    return boxes

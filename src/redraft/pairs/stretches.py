"""The stretches that two texts share, in whatever order, found by seeding, chaining and extending."""

from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice, product
from typing import NamedTuple

import numpy as np
from rapidfuzz.distance import Levenshtein

from redraft.word_edges import WORD_EDGE

_SEED = 7
_LONGEST_GAP = 250
_DRIFT = 12
"""Between two seeds, a side that is longer by more than this has text that the other lacks."""
_LEAST_SEEDED = 14
_OPEN_CHAINS = 16
_REACH, _REACH_EDGES = 60, 14
_MISMATCH = 1.7
"""An extension must have fewer edits than one in this many characters."""


class Match(NamedTuple):
    draft: int
    target: int
    length: int


@dataclass
class Stretch:
    """Exact matches in order. The first and the last may be empty, and only mark the ends."""

    matches: list[Match]

    @property
    def seeded(self) -> int:
        return sum(match.length for match in self.matches)

    @property
    def draft(self) -> slice:
        return slice(self.matches[0].draft, self.matches[-1].draft + self.matches[-1].length)

    @property
    def target(self) -> slice:
        return slice(self.matches[0].target, self.matches[-1].target + self.matches[-1].length)

    def take(self, match: Match) -> bool:
        """Add a match with a like offset, if it reads on from the last."""
        last = self.matches[-1]
        gaps = match.draft - last.draft - last.length, match.target - last.target - last.length
        overlap = max(0, -min(gaps))
        if overlap >= match.length or max(gaps) > _LONGEST_GAP:
            return False
        self.matches.append(Match(match.draft + overlap, match.target + overlap, match.length - overlap))
        return True


class _Side:
    """A text, and which of its characters some stretch has."""

    def __init__(self, text: str) -> None:
        self.text = text
        self.taken = bytearray(len(text))

    def claim(self, span: slice) -> None:
        self.taken[span] = b"\1" * (span.stop - span.start)

    def is_free(self, start: int, length: int) -> bool:
        return self.taken.find(1, start, start + length) < 0

    def onward(self, place: int, step: int) -> list[str]:
        """The free texts that lead from a place to each of the next edges of words, forwards or back."""
        ends = range(place, min(max(place + step * _REACH, -1), len(self.text) + 1), step)
        edges = islice((end for end in ends if WORD_EDGE.match(self.text, end)), _REACH_EDGES)
        spans = (slice(*sorted((place, end))) for end in edges)
        return [self.text[span] for span in spans if 1 not in self.taken[span]]


def shared_stretches(draft: str, target: str) -> list[Stretch]:
    """Give stretches that overlap on neither side, in the draft's order."""
    drafts, targets = _Side(draft), _Side(target)
    stretches = []
    least = min(_LEAST_SEEDED, len(draft) // 3)
    for chain in sorted(_chains(draft, target, least), key=lambda chain: -chain.seeded):
        for stretch in _free_parts(chain, drafts, targets):
            if stretch.seeded >= least:
                stretches.append(stretch)
                drafts.claim(stretch.draft)
                targets.claim(stretch.target)
    for stretch, step in product(stretches, (1, -1)):
        _extend(stretch, step, drafts, targets)
    return sorted(stretches, key=lambda stretch: stretch.draft.start)


def _chains(draft: str, target: str, least: int) -> list[Stretch]:
    """Give the chains with `least` characters seeded. Long texts share many lone seeds by chance."""
    chains: list[Stretch] = []
    recent: deque[tuple[int, Stretch]] = deque(maxlen=_OPEN_CHAINS)
    for match in _seeds(draft, target):
        offset = match.target - match.draft
        for place, (last_offset, chain) in enumerate(recent):
            if abs(offset - last_offset) <= _DRIFT and chain.take(match):
                del recent[place]
                break
        else:
            chain = Stretch([match])
            if len(recent) == _OPEN_CHAINS and (closed := recent[-1][1]).seeded >= least:
                chains.append(closed)
        recent.appendleft((offset, chain))
    chains += (chain for _, chain in recent if chain.seeded >= least)
    return sorted(chains, key=lambda chain: chain.matches[0])


def _seeds(draft: str, target: str) -> Iterator[Match]:
    """A few characters that occur equally often on both sides, mostly once, are matched in their order."""
    hashes = [_hashes(text) for text in (draft, target)]
    (ours, our_counts), (theirs, their_counts) = (np.unique(side, return_counts=True) for side in hashes)
    common, here, there = np.intersect1d(ours, theirs, assume_unique=True, return_indices=True)
    even = common[our_counts[here] == their_counts[there]]
    found = [np.flatnonzero(np.isin(side, even)) for side in hashes]
    places, partners = found[0], np.empty_like(found[0])
    partners[np.argsort(hashes[0][places], kind="stable")] = found[1][
        np.argsort(hashes[1][found[1]], kind="stable")
    ]
    starts = np.flatnonzero((np.diff(places, prepend=-2) != 1) | (np.diff(partners, prepend=-2) != 1))
    lengths = np.diff(starts, append=len(places)) + _SEED - 1
    return map(Match, places[starts].tolist(), partners[starts].tolist(), lengths.tolist())


def _hashes(text: str) -> np.ndarray:
    codes = np.frombuffer(text.encode("utf-32-le", "surrogatepass"), np.uint32)
    hashes = np.zeros(max(len(codes) - _SEED + 1, 0), np.uint64)
    for shift in range(_SEED):
        hashes = hashes * np.uint64(0x9E3779B97F4A7C15) + codes[shift : shift + len(hashes)]
    return hashes


def _free_parts(chain: Stretch, drafts: _Side, targets: _Side) -> list[Stretch]:
    """Cut out of a chain what stronger ones have taken."""
    parts: list[Stretch] = []
    for match in chain.matches:
        if not (drafts.is_free(match.draft, match.length) and targets.is_free(match.target, match.length)):
            continue
        last = parts[-1].matches[-1] if parts else None
        if (
            last
            and drafts.is_free(last.draft, match.draft - last.draft)
            and targets.is_free(last.target, match.target - last.target)
        ):
            parts[-1].matches.append(match)
        else:
            parts.append(Stretch([match]))
    return parts


def _extend(stretch: Stretch, step: int, drafts: _Side, targets: _Side) -> None:
    """Move one end outwards over words that are alike, since a seed has no error in it."""
    while True:
        here, there = (span.stop if step > 0 else span.start for span in (stretch.draft, stretch.target))
        gains = (
            ((len(old) + len(new)) / 2 - _MISMATCH * Levenshtein.distance(old, new), len(old), len(new))
            for old, new in product(drafts.onward(here, step), targets.onward(there, step))
        )
        gain, ours, theirs = max(gains, default=(0, 0, 0))
        if gain <= 0:
            return
        end = Match(here + step * ours, there + step * theirs, 0)
        stretch.matches.insert(len(stretch.matches) if step > 0 else 0, end)
        drafts.claim(slice(*sorted((here, end.draft))))
        targets.claim(slice(*sorted((there, end.target))))

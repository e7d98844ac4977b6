"""A trigram model of tokens, which are signs and words as written. It judges case and punctuation."""

import numpy as np

from redraft.candidates import Ints
from redraft.correction.alphabet import SPACE
from redraft.correction.compiled import compiled

TokenCounts = Ints
"""(seats, 2): a hash table of keys and counts, at most half full. A free seat has count 0."""

_EVERY_TOKEN = 1
"""The key under which all tokens are counted together."""
PAIR_PRIOR, TRIPLE_PRIOR = 15, 5
"""So many sightings of a context weigh as much as the shorter context does."""


def count_tokens(symbols: Ints, folded: Ints, before: TokenCounts) -> TokenCounts:
    new = _phrases(split_tokens(symbols, folded)[0])
    old, old_counts = before[before[:, 1] > 0].T
    keys, places = np.unique(np.append(new, old), return_inverse=True)
    return _table(keys, np.bincount(places, np.append(np.ones_like(new), old_counts)).astype(np.int64))


@compiled
def split_tokens(symbols: Ints, folded: Ints) -> tuple[Ints, Ints]:
    """Each token's key, and where it starts."""
    keys, starts = np.empty(len(symbols), np.int64), np.empty(len(symbols), np.int64)
    count = place = 0
    while place < len(symbols):
        if symbols[place] > SPACE:
            starts[count] = place
            keys[count], place = _token(symbols, place, folded)
            count += 1
        else:
            place += 1
    return keys[:count], starts[:count]


@compiled
def score_tokens(
    table: TokenCounts, text: Ints, folded: Ints, before: tuple[int, int], after: tuple[int, int]
) -> tuple[float, int, int, float]:
    """Of a text and the two tokens after it: the log chance, and the pairs and triples that were never seen.

    Then the log count of the text's own rarest token.
    """
    total = _count(table, _EVERY_TOKEN) + 1
    last, last_two = before[1], _join(before[0], before[1])
    seen_last, seen_last_two = _count(table, last), _count(table, last_two)
    score, new_pairs, new_triples, rarest = 0.0, 0, 0, total
    place = 0
    while place < len(text) + 2:
        if place < len(text) and text[place] <= SPACE:
            place += 1
            continue
        own = place < len(text)
        token, place = _token(text, place, folded) if own else (after[place - len(text)], place + 1)
        seen = _count(table, token)
        seen_pair = _count(table, _join(last, token)) if seen and seen_last else 0
        seen_triple = _count(table, _join(last_two, token)) if seen_pair and seen_last_two else 0
        chance = (seen_pair + PAIR_PRIOR * (seen + 0.3) / total) / (seen_last + PAIR_PRIOR)
        score += np.log((seen_triple + TRIPLE_PRIOR * chance) / (seen_last_two + TRIPLE_PRIOR))
        new_pairs, new_triples = new_pairs + (seen_pair == 0), new_triples + (seen_triple == 0)
        rarest = min(rarest, seen) if own else rarest
        last, last_two, seen_last, seen_last_two = token, _join(last, token), seen, seen_pair
    return score, new_pairs, new_triples, np.log1p(rarest)


@compiled
def _phrases(tokens: Ints) -> Ints:
    """The keys that are counted for a run of tokens."""
    keys = [_EVERY_TOKEN] * len(tokens)
    for first, key in enumerate(tokens):
        keys.append(key)
        for following in tokens[first + 1 : first + 3]:
            key = _join(key, following)
            keys.append(key)
    return np.array(keys)


@compiled
def _join(first: int, second: int) -> int:
    """The key of one thing followed by another. In Numba, only unsigned numbers may overflow."""
    mixed = np.uint64(first ^ (first >> 29)) * np.uint64(0x2545F4914F6CDD1D) + np.uint64(second)
    return np.int64(mixed)  # type: ignore[return-value]


@compiled
def _token(symbols: Ints, place: int, folded: Ints) -> tuple[int, int]:
    """The key of the token that starts here, and its end."""
    key, end = _join(2, int(symbols[place])), place + 1
    while end < len(symbols) and folded[symbols[place]] != SPACE and folded[symbols[end]] != SPACE:
        key, end = _join(key, int(symbols[end])), end + 1
    return _join(key, 0), end


@compiled
def _table(keys: Ints, counts: Ints) -> TokenCounts:
    seats = 1
    while seats <= 2 * len(keys):
        seats *= 2
    table = np.zeros((seats, 2), np.int64)
    for number, key in enumerate(keys):
        table[_seat(table, key)] = key, counts[number]
    return table


@compiled
def _seat(table: TokenCounts, key: int) -> int:
    seat = (_join(key, 0) >> 32) & (len(table) - 1)
    while table[seat, 1] and table[seat, 0] != key:
        seat = (seat + 1) & (len(table) - 1)
    return seat


@compiled
def _count(table: TokenCounts, key: int) -> int:
    return int(table[_seat(table, key), 1])

"""Words of the language at large, from `wordfreq`, for the many that a user's own text happens to lack."""

import logging
from collections import Counter
from collections.abc import Iterator
from functools import cache
from itertools import islice

import wordfreq

from redraft.correction.alphabet import Alphabet
from redraft.guard import in_word, words_in

USUAL_WORDS, MOST_WORDS = 100_000, 250_000
RARE_SHARE = 0.008
"""The longer list slows the search. It is used if this share of the text is new words that only it has."""
MOST_LETTERS = 24
LEAST_COVERAGE = 0.25
"""Of a text's commonest words, the share that must be among a language's commonest."""
_SAMPLE, _COMMON = 1000, 10_000

log = logging.getLogger(__name__)


def general_words(text: str, alphabet: Alphabet) -> dict[str, float]:
    """Frequencies, highest first, in whichever language fits the text best. Nothing, if none fits."""
    if not alphabet.spaced:
        return {}
    counts = Counter(word for word in words_in(text[:1_000_000].lower()) if not word.isdigit())
    sample = {word.casefold() for word, _ in counts.most_common(_SAMPLE)}
    coverage = {language: len(sample & words) for language, words in _commonest().items()}
    language = max(coverage, key=coverage.__getitem__)
    if coverage[language] <= LEAST_COVERAGE * len(sample):
        return {}
    log.info("The targets read as the language %r.", language)
    letters = {letter for letter in set(text.lower()) if in_word(letter)} & set(alphabet.characters)
    writable = (
        (spelling, frequency)
        for word, frequency in _read(wordfreq.available_languages("best")[language])
        for spelling in _spellings(word, letters, counts)
        if len(spelling) <= MOST_LETTERS and letters.issuperset(spelling) and not spelling.isdigit()
    )
    usual, rare = dict(islice(writable, USUAL_WORDS)), dict(islice(writable, MOST_WORDS - USUAL_WORDS))
    needed = sum(count == 1 and word in rare for word, count in counts.items())
    return usual | rare if needed > RARE_SHARE * counts.total() else usual


@cache
def _commonest() -> dict[str, set[str]]:
    lists = sorted(wordfreq.available_languages("small").items())
    return {language: {word for word, _ in islice(_read(path), _COMMON)} for language, path in lists}


def _read(path: str) -> Iterator[tuple[str, float]]:
    """Not through wordfreq's cache, which would keep every language in memory."""
    for centibels, words in enumerate(wordfreq.read_cBpack(path)):
        frequency = wordfreq.cB_to_freq(-centibels)
        yield from ((word, frequency) for word in words)


def _spellings(word: str, letters: set[str], own: Counter[str]) -> Iterator[str]:
    """The lists are case-folded, so that "groß" stands there as "gross", and "της" as "τησ"."""
    yield f"{word[:-1]}ς" if word.endswith("σ") else word
    head, found, tail = word.rpartition("ss")
    if found and "ß" in letters and own[sharp := f"{head}ß{tail}"] >= own[word]:
        yield sharp

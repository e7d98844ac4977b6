"""What the text would look like with each spelling in place: the features that the Q-network reads."""

import numpy as np

from redraft.candidates import Floats, Ints
from redraft.correction.alphabet import CAPITAL, COMMON_SIGN, KINDS, NEWLINE, SPACE
from redraft.correction.compiled import compiled
from redraft.correction.language import GENERAL_SHARE, LONGEST_WORD, ORDER, Language, word_number
from redraft.correction.lattice import KEEP, Lattice
from redraft.correction.spellings import SCORES, TAGGER, Spellings
from redraft.correction.tokens import score_tokens, split_tokens
from redraft.correction.trie import MISSING, ROOT, Trie, advance, child
from redraft.passages import PASSAGE_LENGTH

NGRAM_WEIGHT = 0.7
ORDINARY_DOUBT = 0.02
UNLISTED = 2e-8
"""The frequency of a word that neither the user's text nor the general list has."""

# A spelling's measures follow its scores. Each is given for it, for the draft, and against its best rival.
NGRAM, WORST_CHARACTER, COMBINED, LENGTH = range(SCORES, SCORES + 4)
WORDS, UNKNOWN_WORDS, CAPITALISED, RAREST, NEARBY = range(LENGTH + 1, LENGTH + 6)
WORD_SCORE, PAIRED_SCORE, LEFT_PAIR, RIGHT_PAIR = range(NEARBY + 1, NEARBY + 5)
GENERAL_SCORE, GENERAL_RAREST, NOWHERE_KNOWN = range(RIGHT_PAIR + 1, RIGHT_PAIR + 4)
TOKEN_SCORE, NEW_PAIRS, NEW_TRIPLES, RAREST_TOKEN, OF_KIND = range(NOWHERE_KNOWN + 1, NOWHERE_KNOWN + 6)
ENDS_IN_SIGN = OF_KIND + KINDS
MEASURES = ENDS_IN_SIGN + 3

# Then come facts about the slot, and how the spelling relates to the draft.
SHARE, DOUBT_NEAR, DOUBT_FAR, DOUBT_PASSAGE, PASSAGE_SIZE = range(3 * MEASURES, 3 * MEASURES + 5)
STARTS_LINE, ENDS_LINE, ALREADY_EDITED = range(PASSAGE_SIZE + 1, PASSAGE_SIZE + 4)
SAME_LETTERS, SAME_START, SAME_END, DRAFT_CAPITALISED = range(ALREADY_EDITED + 1, ALREADY_EDITED + 5)
NEXT_CAPITALISED = DRAFT_CAPITALISED + 1
FEATURES = NEXT_CAPITALISED + 1

GAIN_IN_COMBINED = MEASURES + COMBINED
"""The feature by which the proposers alone would judge."""


@compiled
def measure(
    found: Spellings,
    slots: Ints,
    draft: Ints,
    language: Language,
    folded: Ints,
    kinds: Ints,
) -> Floats:
    """(spellings, MEASURES), each taken between the best guess at the text on either side."""
    characters, words, word_pairs, token_counts, general = language
    first, offsets, symbols, scores, guess, guessed = found
    measures = np.zeros((len(scores), MEASURES), np.float32)
    nearby = _words_in_distinct_contexts(draft, folded)
    tokens, token_starts = split_tokens(guess, folded)
    tokens = np.concatenate((np.zeros(2, np.int64), tokens, np.zeros(2, np.int64)))
    for slot, (start, end) in enumerate(slots):
        opening, closing = guessed[slot]
        left, right = np.searchsorted(token_starts, opening), np.searchsorted(token_starts, closing) + 2
        before, after = (tokens[left], tokens[left + 1]), (tokens[right], tokens[right + 1])
        context = ROOT
        for place in range(max(opening - ORDER + 1, 0), opening):
            context, _ = advance(characters, context, guess[place], -np.inf)
        word_before = _neighbour(words, guess, folded, opening - 1, -1)
        word_after = _neighbour(words, guess, folded, closing, 1)
        own = _word_hashes(draft[start:end], folded)

        for row in range(first[slot], first[slot + 1]):
            text, out = symbols[offsets[row] : offsets[row + 1] - 1], measures[row]
            for column in range(SCORES):
                out[column] = scores[row, column]
            node = context
            for place, symbol in enumerate(text):
                out[CAPITALISED] += kinds[symbol] == CAPITAL and (
                    place == 0 or folded[text[place - 1]] == SPACE
                )
                node, fit = advance(characters, node, symbol, -np.inf)
                out[NGRAM] += fit
                out[WORST_CHARACTER] = min(out[WORST_CHARACTER], fit)
                out[OF_KIND + kinds[symbol]] += 1
            # A deleted word takes a space with it.
            resumes = closing + (len(text) == 0 and guess[closing] == SPACE and guess[opening - 1] == SPACE)
            for place in range(resumes, min(closing + ORDER - 1, len(guess))):
                node, fit = advance(characters, node, guess[place], -np.inf)
                out[NGRAM] += fit
            out[COMBINED] = out[TAGGER] + NGRAM_WEIGHT * out[NGRAM]
            out[LENGTH] = len(text)
            for sign in range(MEASURES - ENDS_IN_SIGN):
                out[ENDS_IN_SIGN + sign] = len(text) > 0 and kinds[text[-1]] == COMMON_SIGN + sign
            out[TOKEN_SCORE], out[NEW_PAIRS], out[NEW_TRIPLES], out[RAREST_TOKEN] = score_tokens(
                token_counts, text, folded, before, after
            )
            _measure_words(
                text, folded, words, word_pairs, general, word_before, word_after, nearby, own, out
            )
    return measures


@compiled
def compare(
    measures: Floats, found: Spellings, slots: Ints, lattice: Lattice, folded: Ints, kinds: Ints
) -> Floats:
    """(spellings that differ from their slot, FEATURES)"""
    first, offsets, symbols = found.first, found.offsets, found.symbols
    draft = lattice.symbols
    doubt = np.zeros(len(draft) + 1)
    for place in range(len(draft)):
        kept = lattice.insertion[place, 0] + (draft[place] > NEWLINE) * lattice.change[place, KEEP]
        doubt[place + 1] = doubt[place] + min(-kept, 1.0)
    features = np.zeros((len(measures) - len(slots), FEATURES), np.float32)
    for slot, (start, end) in enumerate(slots):
        unchanged = best = second = first[slot]
        for row in range(unchanged + 1, first[slot + 1]):
            if measures[row, COMBINED] > measures[best, COMBINED]:
                best, second = row, best
            elif second == best or measures[row, COMBINED] > measures[second, COMBINED]:
                second = row
        total = 0.0
        for row in range(unchanged, first[slot + 1]):
            total += np.exp(measures[row, COMBINED] - measures[best, COMBINED])
        near, far = _doubt_around(doubt, start, end, 20), _doubt_around(doubt, start, end, 150)
        overall = _doubt_around(doubt, start, end, PASSAGE_LENGTH)

        for row in range(unchanged + 1, first[slot + 1]):
            out, rival = features[row - slot - 1], second if row == best else best
            for column in range(MEASURES):
                out[column] = measures[row, column]
                out[MEASURES + column] = measures[row, column] - measures[unchanged, column]
                out[2 * MEASURES + column] = measures[row, column] - measures[rival, column]
            out[SHARE] = np.exp(measures[row, COMBINED] - measures[best, COMBINED]) / total
            out[DOUBT_NEAR], out[DOUBT_FAR], out[DOUBT_PASSAGE] = near, far, overall
            out[PASSAGE_SIZE] = np.log10(len(draft))
            out[STARTS_LINE], out[ENDS_LINE] = draft[start - 1] == NEWLINE, draft[end] == NEWLINE
            text = symbols[offsets[row] : offsets[row + 1] - 1]
            out[SAME_LETTERS] = _letters_hash(text, folded) == _letters_hash(draft[start:end], folded)
            out[DRAFT_CAPITALISED] = measures[unchanged, CAPITALISED] > 0
            out[NEXT_CAPITALISED] = kinds[draft[min(end + 1, len(draft) - 1)]] == CAPITAL
            if len(text) and end > start:
                out[SAME_START], out[SAME_END] = text[0] == draft[start], text[-1] == draft[end - 1]
    return features


@compiled
def _doubt_around(doubt: Floats, start: int, end: int, reach: int) -> float:
    """The log rate of errors that the tagger suspects near a slot. In clean text, an edit is less likely."""
    low, high = max(start - reach, 0), min(end + reach, len(doubt) - 1)
    outside = doubt[high] - doubt[end] + doubt[start - 1] - doubt[min(low, start - 1)]
    seen = high - low - end + start
    # Beyond its ends the text counts as ordinary. Otherwise a few bad words would look like a foreign page.
    unseen = max(2 * min(reach, 300) - seen, 0)
    return float(np.log((outside + ORDINARY_DOUBT * unseen + 0.05) / (seen + unseen)))


@compiled
def _measure_words(
    text: Ints,
    folded: Ints,
    words: Trie,
    word_pairs: Trie,
    general: Floats,
    previous: int,
    following: int,
    nearby: Ints,
    own: Ints,
    out: Floats,
) -> None:
    all_words = np.log(words[ROOT]["count"])
    start = 0
    while start < len(text):
        end = start
        while end < len(text) and folded[text[end]] != SPACE:
            end += 1
        if end > start:
            word = word_number(words, text, folded, start, end)
            frequency = 0.0 if word == MISSING else np.log1p(words[word]["count"])
            key = _letters_hash(text[start:end], folded)
            others = np.searchsorted(nearby, key, "right") - np.searchsorted(nearby, key)
            for same in own:
                others -= same == key
            seen_near = np.log1p(min(max(int(others), 0), 6))
            pair, paired_score = _pair(words, word_pairs, general, previous, word)
            at_large = 0.0 if word == MISSING else np.log1p(general[word] / UNLISTED)
            if out[WORDS] == 0:
                out[RAREST], out[NEARBY], out[LEFT_PAIR] = frequency, seen_near, pair
                out[GENERAL_RAREST] = at_large
            out[RAREST], out[NEARBY] = min(out[RAREST], frequency), min(out[NEARBY], seen_near)
            out[GENERAL_RAREST] = min(out[GENERAL_RAREST], at_large)
            out[WORDS] += 1
            out[UNKNOWN_WORDS] += frequency == 0
            out[NOWHERE_KNOWN] += word == MISSING
            out[GENERAL_SCORE] += at_large + np.log(UNLISTED)
            out[WORD_SCORE] += frequency - all_words
            out[PAIRED_SCORE] += paired_score
            previous = word
        start = end + 1
    out[RIGHT_PAIR], paired_score = _pair(words, word_pairs, general, previous, following)
    out[PAIRED_SCORE] += paired_score


@compiled
def _pair(words: Trie, word_pairs: Trie, general: Floats, first: int, second: int) -> tuple[float, float]:
    """The log count of two words in a row, and the smoothed log chance of the second after the first."""
    alone = UNLISTED
    if second != MISSING:
        own = words[second]["count"] / words[ROOT]["count"]
        alone += (1 - GENERAL_SHARE) * own + GENERAL_SHARE * general[second]
    node = MISSING if first == MISSING else child(word_pairs, ROOT, first)
    if node == MISSING:
        return 0.0, np.log(alone)
    pair = MISSING if second == MISSING else child(word_pairs, node, second)
    count = 0 if pair == MISSING else word_pairs[pair]["count"]
    followers = word_pairs[node + 1]["first"] - word_pairs[node]["first"]
    chance = (max(count - 0.75, 0.0) + 0.75 * followers * alone) / word_pairs[node]["count"]
    return np.log1p(count), np.log(chance)


@compiled
def _neighbour(words: Trie, text: Ints, folded: Ints, place: int, direction: int) -> int:
    """The number of the nearest word from `place`, in one direction."""
    limit = max(place - LONGEST_WORD, -1) if direction < 0 else min(place + LONGEST_WORD, len(text))
    while place != limit and folded[text[place]] == SPACE:
        place += direction
    far = place
    while far != limit and folded[text[far]] != SPACE:
        far += direction
    if far == place:
        return MISSING
    start, end = (place, far) if direction > 0 else (far + 1, place + 1)
    return word_number(words, text, folded, start, end)


@compiled
def _letters_hash(text: Ints, folded: Ints) -> int:
    key = 0
    for symbol in text:
        if folded[symbol] != SPACE:
            key = (key * 8191 + folded[symbol]) & (2**48 - 1)
    return key


@compiled
def _words_in_distinct_contexts(text: Ints, folded: Ints) -> Ints:
    """Sorted hashes. A line that is repeated, such as a running head, must not vouch for its own errors."""
    words = _word_hashes(text, folded)
    in_context = words << 14
    for place in range(1, len(words) - 1):
        in_context[place] |= (31 * words[place - 1] + words[place + 1]) % 16381
    return np.unique(in_context) >> 14


@compiled
def _word_hashes(text: Ints, folded: Ints) -> Ints:
    keys = np.empty(len(text) // 2 + 1, np.int64)
    count = start = 0
    for end in range(len(text) + 1):
        if end == len(text) or folded[text[end]] == SPACE:
            if end > start:
                keys[count] = _letters_hash(text[start:end], folded)
                count += 1
            start = end + 1
    return keys[:count]

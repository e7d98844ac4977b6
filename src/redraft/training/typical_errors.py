"""Drafts for people who have none: right text, spoiled with the confusions that OCR typically makes."""

import re
import textwrap
from collections.abc import Sequence

import numpy as np

from redraft.edits import Pair

# What is printed, then what it is misread as, likeliest first. They follow from the shapes of Latin letters.
_LOOK_ALIKES = """
a e s n o u   b h l        c e o          d l cl a    e c o s a e,  f t l i       g y q s      h b li n l k
i l 1 t ! j   k h l        l i 1 I t f    m rn in n ni nm  n u a r m ri  o e c a 0 u   p n b    r t n i v
s a e z 5 8   t l i f r c  u n a o ii     v y r u     w v vv n      y v g j       A 4 .A       B R E 8
C G O         D O B        E F B R        F P E       G C O         H II B N      I l 1 T      L I .L
M AI N H      N X H        O 0 C Q        P F         R B E K       S 8 5 B       T I 7 'T     W V VV
0 o O         1 l I i      3 8 S          5 S 6       6 G 5         8 S 3 B       , . ;        . , -
; : ,         : ;          - .            ' "         " '           in m          rn m         ll U H
"""
_CONFUSIONS = {right: wrong for right, *wrong in map(str.split, re.split(r"\s{2,}|\n", _LOOK_ALIKES.strip()))}
_SPECKS = ".,'-;:il1I~"
_MEAN_RATE = 0.025
_LINE_WIDTH, _PAGE_LINES = 240, 20


def typical_pairs(text: Sequence[str], random: np.random.Generator) -> list[Pair]:
    lines = [part for line in text for part in textwrap.wrap(line, _LINE_WIDTH, break_on_hyphens=False)]
    characters = sorted({character for line in lines for character in line if character.isalpha()}) or ["?"]
    # Some lines are far worse than others, as on a real page.
    rates = np.minimum(random.exponential(_MEAN_RATE, len(lines)), 0.25)
    pairs = []
    for number, (line, rate) in enumerate(zip(lines, rates, strict=True)):
        if number % _PAGE_LINES == 0:
            habits = _habits(line, random)
        draft = line
        for right, wrong, often in habits:
            first, *parts = draft.split(right)
            draft = first + "".join((wrong if random.random() < often else right) + part for part in parts)
        pairs.append(Pair(_spoil(draft, rate, characters, random), line))
    return pairs


def _habits(line: str, random: np.random.Generator) -> list[tuple[str, str, float]]:
    """A worn typeface makes the same few mistakes all over a page, so a repeated word is not always right."""
    letters = [letter for letter in line if letter in _CONFUSIONS]
    chosen: list[str] = list(random.choice(letters, random.integers(5))) if letters else []
    return [(right, _look_alike(right, random), 0.4 * random.random() ** 2) for right in chosen]


def _look_alike(right: str, random: np.random.Generator) -> str:
    likely = _CONFUSIONS[right]
    return likely[min(random.geometric(0.45), len(likely)) - 1]


def _spoil(line: str, rate: float, characters: Sequence[str], random: np.random.Generator) -> str:
    for place in np.flatnonzero(random.random(len(line)) < rate)[::-1]:
        right = line[place : place + 2] if line[place : place + 2] in _CONFUSIONS else line[place : place + 1]
        speck, other = (
            _SPECKS[random.integers(len(_SPECKS))],
            characters[int(random.integers(len(characters)))],
        )
        if right in _CONFUSIONS and random.random() < 0.65:
            wrong = _look_alike(right, random)
        else:
            gap = [f" {speck} ", f"{speck} ", f" {speck}", "", speck]
            letter = [
                "",
                other,
                other,
                right + other,
                right + speck,
                f"{right} ",
                f"{right}- ",
                right.swapcase(),
            ]
            choices = gap if right == " " else letter
            wrong = choices[random.integers(len(choices))]
        line = line[:place] + wrong + line[place + len(right) :]
    return line

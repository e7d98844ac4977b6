"""The paper's language of sums (§1), and wider and longer ones."""

import re
from itertools import chain

from redraft.errors import UsageError
from redraft.synonyms.language import Language, check_size

OPERATORS = ("+", "-", "*", "/")

_PRINTED_SIGNS = str.maketrans("−×÷", "-*/")
_SUM = re.compile(r"\s*[0-9]{1,9}\s*(?:[-+*/]\s*[0-9]{1,9}\s*)+")


def arithmetic(largest: int = 3, operands: int = 2) -> Language:
    """Sums of two up to `operands` whole numbers from 0 to `largest`. The defaults give the paper's 60."""
    if largest < 0 or operands < 2:
        raise UsageError("a sum needs two or more operands, and the largest must be 0 or more")
    # Refuse before building the slots, which could themselves be huge.
    further = (size for _ in range(operands - 2) for size in (len(OPERATORS) + 1, largest + 2))
    check_size(chain([largest + 1, len(OPERATORS), largest + 1], further))
    numbers = [str(number) for number in range(largest + 1)]
    optional = [["", *OPERATORS], ["", *numbers]] * (operands - 2)
    return Language([numbers, OPERATORS, numbers, *optional], value, scale=(largest + 1) ** operands)


def value(first: str, *rest: str) -> int | None:
    """Multiply and divide before adding and subtracting, and drop remainders.

    Dividing by zero is nonsense, and so is a word that follows an empty slot.
    """
    length = len(rest) - rest.count("")
    if length % 2 or any(rest[length:]):
        return None
    total, sign, term = 0, 1, int(first)
    for operator, number in zip(rest[:length:2], map(int, rest[1:length:2]), strict=True):
        if operator == "*":
            term *= number
        elif operator == "/":
            if number == 0:
                return None
            term //= number
        else:
            total, sign, term = total + sign * term, 1 if operator == "+" else -1, number
    return total + sign * term


def read_sum(text: str) -> list[str]:
    """Split a sum as people type or print it into the words of `arithmetic`."""
    plain = text.translate(_PRINTED_SIGNS)
    if not _SUM.fullmatch(plain):
        raise UsageError(f'{text!r:.60} is not a sum; join whole numbers with + - * or /, as in "3 + 3"')
    words = [word if word in OPERATORS else str(int(word)) for word in re.findall(r"[0-9]+|\S", plain)]
    if value(*words) is None:
        raise UsageError(f"{text!r:.60} divides by zero, so it has no meaning; change the divisor")
    return words

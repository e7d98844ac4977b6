"""A language that is not arithmetic: two claims about the weather, joined by a word of logic."""

from itertools import product

from redraft.synonyms.language import Language

# Each claim is about the rain (0) or the ground (1), and asserts or denies it.
_CLAIMS = {
    "it rains": (0, True),
    "it does not rain": (0, False),
    "the ground is wet": (1, True),
    "the ground is dry": (1, False),
}
# The truths of the left and right claims that make the whole sentence true.
_JOINS = {
    "and": {(True, True)},
    "or": {(True, True), (True, False), (False, True)},
    "unless": {(True, True), (True, False), (False, True)},
    "if": {(True, True), (True, False), (False, False)},
    "only if": {(True, True), (False, True), (False, False)},
    "exactly when": {(True, True), (False, False)},
}


def logic() -> Language:
    """Sentences such as "the ground is wet if it rains". Synonyms are true in the same weather."""
    return Language([list(_CLAIMS), list(_JOINS), list(_CLAIMS)], truth_table)


def truth_table(left: str, join: str, right: str) -> tuple[bool, ...]:
    claims = (_CLAIMS[left], _CLAIMS[right])
    worlds = product((False, True), repeat=2)
    return tuple(tuple(world[fact] == truth for fact, truth in claims) in _JOINS[join] for world in worlds)

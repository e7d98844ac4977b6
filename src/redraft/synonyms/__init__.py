"""Finding synonyms from a reward alone, after Johnson and Plumbley."""

from redraft.synonyms.language import Language
from redraft.synonyms.twin import TwinAgent

__all__ = ["Language", "TwinAgent"]

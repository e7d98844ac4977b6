"""What an editor gives back."""

from dataclasses import dataclass

from redraft.edits import Edit
from redraft.state import Step


@dataclass(frozen=True, slots=True)
class Revision:
    draft: str
    text: str
    edits: list[Edit]
    """Applied to the draft's lines, they give the text."""
    steps: list[Step]
    """The order in which edits were chosen, with their Q-values."""

    def __str__(self) -> str:
        return self.text

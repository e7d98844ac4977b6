"""What an editor gives back."""

from dataclasses import dataclass

from redraft.differences import for_html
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

    def _repr_html_(self) -> str:
        """In a notebook, a revision shows as a coloured difference."""
        # The classes keep Jupyter from typesetting what stands between two dollar signs.
        return (
            '<div class="tex2jax_ignore mathjax_ignore" dir="auto" style="white-space:pre-wrap">'
            f"{for_html(self.draft, self.text)}</div>"
        )

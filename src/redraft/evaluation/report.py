"""What an evaluation found, as objects, as a table and as JSON."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass, field, fields
from typing import Any, Self

from tabulate import tabulate

from redraft.editor import Editor
from redraft.edits import Pair
from redraft.evaluation.scores import Score, Scorer, character_errors, fixed_and_broken

_SCORE_NAMES = {"cer": "CER", "wer": "WER", "exact": "Exact rows", "bleu": "BLEU", "ter": "TER"}


@dataclass(frozen=True, kw_only=True)
class System:
    """How one way of treating the drafts fared."""

    cer: Score
    wer: Score
    exact: Score
    bleu: Score | None = None
    ter: Score | None = None
    words_fixed: int
    words_broken: int
    rows_worse: float
    """The percentage of rows with more character errors than their draft."""
    characters_per_second: float | None
    outputs: Sequence[str] = field(repr=False)

    @classmethod
    def of(cls, scorer: Scorer, outputs: Sequence[str], speed: float | None) -> Self:
        rows = zip(scorer.drafts, outputs, scorer.targets, strict=True)
        fixed = broken = worse = 0
        for draft, output, target in (row for row in rows if row[0] != row[1]):
            gained, lost = fixed_and_broken(draft, output, target)
            fixed, broken = fixed + gained, broken + lost
            worse += character_errors(output, target) > character_errors(draft, target)
        return cls(
            **scorer.scores(outputs),
            words_fixed=fixed,
            words_broken=broken,
            rows_worse=100 * worse / len(outputs),
            characters_per_second=speed,
            outputs=outputs,
        )

    def to_dict(self) -> dict[str, Any]:
        values = {each.name: getattr(self, each.name) for each in fields(self) if each.repr}
        return {name: asdict(value) if isinstance(value, Score) else value for name, value in values.items()}


@dataclass(frozen=True, repr=False)
class Report:
    unchanged: System
    proposers: System
    editor: System
    pairs: Sequence[Pair]
    model: Editor

    @property
    def min_confidence(self) -> float:
        return self.model.policy.min_confidence

    def to_dict(self) -> dict[str, Any]:
        """What `--json` prints."""
        systems = {name: getattr(self, name).to_dict() for name in ("unchanged", "proposers", "editor")}
        return {"rows": len(self.pairs), "min_confidence": self.min_confidence, **systems}

    def to_html(self) -> str:
        """One self-contained page. Its curve takes one more run of the editor, with no threshold."""
        from redraft.evaluation.page import render

        return render(self)

    def table(self) -> list[list[str]]:
        """A header, and a row for each measure."""
        systems = self.unchanged, self.proposers, self.editor
        rows = [["", "Unchanged", "Proposers alone", "Editor", "Editor's change (95% interval)"]]
        for name, label in _SCORE_NAMES.items():
            if score := getattr(self.editor, name):
                change = "{:+.2f} ({:+.2f} to {:+.2f})".format(score.change, *score.change_interval)
                rows.append([label, *(f"{getattr(system, name)}" for system in systems), change])
        for label, name, layout in (
            ("Words fixed", "words_fixed", "{:,}"),
            ("Words broken", "words_broken", "{:,}"),
            ("Rows made worse", "rows_worse", "{:.2f}"),
            ("Characters a second", "characters_per_second", "{:,.0f}"),
        ):
            rows.append([label, "", *(layout.format(getattr(system, name)) for system in systems[1:]), ""])
        return rows

    def caption(self) -> str:
        threshold = f"edits need a confidence of {self.min_confidence:g}"
        if self.min_confidence > 1:
            threshold = "this model makes no edits, since none clearly helped in training"
        return f"{len(self.pairs):,} rows; {threshold}. Scores and shares of rows are percentages."

    def __repr__(self) -> str:
        table = tabulate(self.table(), "firstrow", colalign=["left", *["right"] * 4], disable_numparse=True)
        return f"{table}\n\n{self.caption()}"

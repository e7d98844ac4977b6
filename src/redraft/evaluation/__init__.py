"""How much an editor helps: the unchanged drafts, its proposers alone and the editor, side by side."""

from redraft.editor import Editor
from redraft.errors import DataError, check_confidence
from redraft.evaluation.report import Report, System
from redraft.evaluation.running import timed_revisions, writes_drafts
from redraft.evaluation.scores import Scorer
from redraft.pairs import PairData, read_pairs

__all__ = ["Report", "System", "evaluate"]


def evaluate(editor: Editor, pairs_or_path: PairData, *, min_confidence: float | None = None) -> Report:
    """Score an editor on pairs, given in any way that `redraft.train` takes them.

    `min_confidence` is the editor's. The proposers keep the threshold that training found best for them.
    """
    check_confidence(min_confidence)
    if min_confidence is not None:
        editor = editor.with_values(editor.values, min_confidence)
    pairs = read_pairs(pairs_or_path)
    if not any(pair.target.strip() for pair in pairs):
        raise DataError("there are no targets to score against; give (draft, target) pairs")
    has_source = pairs[0].source is not None or writes_drafts(editor)
    if editor.needs_source and not has_source:
        raise DataError("this model post-edits, so it needs three columns: source, draft and target")

    revisions, speed = timed_revisions(editor, pairs, "Running the editor")
    proposed, their_speed = timed_revisions(editor.proposers_alone(), pairs, "Running the proposers")
    drafts, outputs = [revision.draft for revision in revisions], [revision.text for revision in revisions]
    scorer = Scorer(drafts, [pair.target for pair in pairs], translation=has_source)
    return Report(
        unchanged=System.of(scorer, drafts, None),
        proposers=System.of(scorer, [revision.text for revision in proposed], their_speed),
        editor=System.of(scorer, outputs, speed),
        pairs=pairs,
        model=editor,
    )

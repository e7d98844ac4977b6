"""The bundled sample that `redraft demo` learns from.

The text is model-written. It was rendered as worn pages and read back with Tesseract, so the errors are
Tesseract's own; `tools/make_sample.py` in the repository makes both files.

Each row is one printed line, `draft<TAB>target`, in reading order, with no header and no quoting.
`TEST` holds whole pieces that are not in `TRAIN`.
"""

from pathlib import Path

TRAIN = Path(__file__).with_name("train.tsv")
TEST = Path(__file__).with_name("test.tsv")

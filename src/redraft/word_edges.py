"""Where words begin and end, also in scripts that put no space between them."""

import re

UNSPACED = "[\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3001-\u9fff\uff00-\uffef]"
"""Thai, Lao, Burmese, Khmer, Chinese and Japanese. Each of their characters counts as a word."""
WORD_EDGE = re.compile(rf"(?<!\S)|(?!\S)|(?<={UNSPACED})|(?={UNSPACED})")

"""Few pairs: accuracy against their number, RIDGES from 1,000, and going on from another model."""

from collections import Counter, defaultdict
from pathlib import Path
from statistics import mean

from harness import parser, rows
from matplotlib.figure import Figure

import redraft
from redraft.edits import Pair
from redraft.evaluation.scores import Scorer
from redraft.training.corpus import Corpus, in_lines

SIZES = {
    "histnorm-de-ridges": ("Old German (RIDGES)", "words", [100, 300, 1000, 3000, 10_000]),
    "histnorm-es": ("Old Spanish", "words", [100, 300, 1000, 3000, 10_000]),
    "lexnorm2015": ("Tweets", "tweets", [100, 300, 1000]),
    "ocr-bln600": ("Newspaper OCR (BLN600)", "sentences", [100, 300, 1000]),
}
STYLES = {
    "unchanged": {"color": "#777777", "linestyle": "--"},
    "a table of seen corrections": {"color": "#777777", "marker": "s"},
    "redraft": {"color": "#1f5fbf", "marker": "o"},
}


def read(options, name, split):
    return [tuple(row) for row in rows(options.data / name / f"{split}.tsv")]


def by_table(pairs, drafts):
    """Each word becomes what it most often became in the pairs."""
    corpus, became = Corpus.of([Pair(*pair) for pair in pairs]), defaultdict(Counter)
    for old, new, _ in corpus.align(corpus.blocks).phrases():
        became[old][new] += 1
    table = {old: max(news, key=lambda new: (news[new], new == old)) for old, news in became.items()}
    return [" ".join(table.get(word, word) for word in draft.split(" ")) for draft in drafts]


def curve(options):
    """Word errors after training on the first pairs of each set."""
    figure = Figure(figsize=(11, 3.2), dpi=150, layout="constrained")
    for axes, (name, (title, unit, sizes)) in zip(figure.subplots(1, len(SIZES)), SIZES.items(), strict=True):
        pairs, test = read(options, name, "train"), read(options, name, options.split)
        drafts, targets = zip(*test, strict=True)
        errors = []
        for size in sizes:
            report = redraft.evaluate(redraft.train(pairs[:size], threads=options.threads), test)
            table = Scorer(drafts, targets).scores(by_table(pairs[:size], drafts))["wer"]
            errors.append([report.unchanged.wer.value, table.value, report.editor.wer.value])
            print(name, size, *(f"{s} {e:.2f}" for s, e in zip(STYLES, errors[-1], strict=True)), flush=True)
        for (system, style), line in zip(STYLES.items(), zip(*errors, strict=True), strict=True):
            axes.plot(sizes, line, label=system, **style)
        axes.set(xscale="log", ylim=(0, None), title=title, xlabel=f"Pairs ({unit})")
        axes.set_xticks(sizes, [f"{size:,}" for size in sizes])
        axes.minorticks_off()
        axes.spines[["top", "right"]].set_visible(False)
    figure.axes[0].set_ylabel("Word error rate, %")
    figure.legend(*axes.get_legend_handles_labels(), loc="outside lower center", ncols=3, frameon=False)
    figure.savefig(options.plot)


def stretches(options):
    """Word accuracy on dev, as in Bollmann (2019), from three stretches of 1,000 consecutive pairs."""
    pairs, dev = (read(options, "histnorm-de-ridges", split) for split in ("train", "dev"))
    starts = [len(pairs) * sixths // 6 for sixths in (1, 3, 5)]
    editors = (redraft.train(pairs[start : start + 1000], threads=options.threads) for start in starts)
    accuracies = [redraft.evaluate(editor, dev).editor.exact.value for editor in editors]
    print("RIDGES from 1,000 pairs:", *(f"{each:.2f}" for each in accuracies), f"mean {mean(accuracies):.2f}")


def going_on(options):
    """A BLN600 model meets 500 pairs of another collection: the first lines of ICDAR 2017's passages."""
    passages = read(options, "ocr-icdar2017-en", "train")
    pairs = [line[:2] for line in in_lines(Pair(*passage) for passage in passages)[:500]]
    old = redraft.load(options.model, options.threads)
    editors = {
        "the old model": old,
        "the 500 alone": redraft.train(pairs, threads=options.threads),
        "--from": redraft.train(pairs, from_model=old, threads=options.threads),
    }
    for label, editor in editors.items():
        for name in "ocr-icdar2017-en", "ocr-bln600":
            scores = redraft.evaluate(editor, read(options, name, options.split)).editor
            print(f"{label} on {name}: CER {scores.cer.value:.2f}, WER {scores.wer.value:.2f}", flush=True)


if __name__ == "__main__":
    parts = {part.__name__: part for part in (curve, stretches, going_on)}
    arguments = parser(__doc__)
    arguments.add_argument("parts", nargs="+", choices=parts)
    arguments.add_argument("--model", type=Path, help="for going_on: a model trained on ocr-bln600")
    arguments.add_argument("--plot", type=Path, default=Path("docs/figures/pairs.png"), help="for curve")
    arguments.add_argument("--threads", type=int)
    options = arguments.parse_args()
    for part in options.parts:
        parts[part](options)

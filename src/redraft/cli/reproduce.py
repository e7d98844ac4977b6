"""Run the experiments of one of the two papers, and write their results and figures."""

import argparse
from pathlib import Path

EXAMPLE = "redraft reproduce synonyms -o results"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    papers = parser.add_subparsers(title="papers", dest="paper", metavar="PAPER", required=True)
    about = "Guo: a deep Q-network edits what an encoder-decoder wrote."
    guo = papers.add_parser("guo", help=about, description=about)
    guo.add_argument("--data", type=Path, metavar="SENTENCES", help="the sentences to regenerate, one a line")
    about = "Johnson and Plumbley: Sarsa(λ) learns synonyms from a reward alone."
    synonyms = papers.add_parser("synonyms", help=about, description=about)
    for paper in (guo, synonyms):
        paper.add_argument("-o", "--output", type=Path, metavar="DIR", required=True, help="folder to write")
        paper.add_argument("--quick", action="store_true", help="a small run, to see that everything works")


def run(options: argparse.Namespace) -> None:
    if options.paper == "guo":
        from redraft.reproduce.guo import reproduce as reproduce_guo

        reproduce_guo(options.output, options.data, options.quick)
    else:
        from redraft.reproduce.synonyms import reproduce as reproduce_synonyms

        reproduce_synonyms(options.output, options.quick)

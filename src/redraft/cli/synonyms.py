"""Learn a small arithmetic language from rewards alone, and print the synonyms of a sum, best first."""

import argparse
import logging

from redraft.errors import UsageError

EXAMPLE = 'redraft synonyms "3 + 3"'

logger = logging.getLogger(__name__)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("sum", metavar="SUM", help="whole numbers joined by + - * or /, in quotes")
    parser.add_argument(
        "--max-operand",
        type=int,
        metavar="N",
        help="use the numbers 0 to N (default: 3, or the largest in SUM)",
    )
    parser.add_argument(
        "--operands", type=int, metavar="N", help="use up to N numbers in an answer (default: as many as SUM)"
    )


def run(options: argparse.Namespace) -> None:
    from redraft.synonyms import TwinAgent
    from redraft.synonyms.arithmetic import arithmetic, read_sum

    words = read_sum(options.sum)
    numbers = [int(word) for word in words[::2]]
    largest = max(3, *numbers) if options.max_operand is None else options.max_operand
    operands = len(numbers) if options.operands is None else options.operands
    if largest < max(numbers):
        raise UsageError(f"the sum uses {max(numbers)}; raise --max-operand to that or more")
    if operands < len(numbers):
        raise UsageError(f"the sum has {len(numbers)} numbers; raise --operands to that or more")

    question = " ".join(words)
    answers = TwinAgent(arithmetic(largest, operands)).train().synonyms(question)
    for answer in answers:
        print(answer)
    if not answers:
        logger.warning(
            f"{question} has no synonym among sums of up to {operands} numbers from 0 to {largest}; "
            "try a larger --max-operand or --operands"
        )

"""Progress bars, on standard error and only on a terminal."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

from tqdm import tqdm


@contextmanager
def progress_bar(label: str) -> Iterator[Callable[[float], None]]:
    """Give a function that takes the share of the work done. Short work shows no bar."""
    layout = "{desc:<24}{percentage:3.0f}%|{bar}| {elapsed}, {remaining} left"
    with tqdm(
        desc=label, total=1.0, bar_format=layout, disable=None, leave=False, delay=1, miniters=0
    ) as bar:

        def show(done: float) -> None:
            bar.update(min(done, 1.0) - bar.n)

        yield show

"""The figures of the synonym experiments."""

from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np
from matplotlib.figure import Figure

from redraft.atomic import atomic_file
from redraft.synonyms.language import Floats

_PRINTED_SIGNS = str.maketrans("-*/", "−×÷")
_DISCOUNT, _REWARD = "discount γ", "mean final reward"


def heat_maps(rewards: Mapping[str, Floats], tenths: Sequence[float]) -> Figure:
    """One map of (γ, λ) for each partition, with a dot on each perfect agent."""
    figure = Figure(figsize=(11, 3), layout="constrained")
    panels = figure.subplots(1, len(rewards), sharey=True)
    lowest = min(grid.min() for grid in rewards.values())
    for panel, (operator, grid) in zip(panels, rewards.items(), strict=True):
        mesh = panel.pcolormesh(tenths, tenths, grid.T, vmin=lowest, vmax=1)
        perfect = np.array(tenths)[np.argwhere(grid == 1)]
        panel.plot(*perfect.T, "k.", markersize=3)
        panel.set(title=f"{operator.translate(_PRINTED_SIGNS)}: {len(perfect)} perfect", xlabel=_DISCOUNT)
    panels[0].set_ylabel("trace decay λ")
    figure.colorbar(mesh, ax=panels, label=_REWARD)
    return figure


def reliability(
    number: int, operator: str, rewards: Floats, discounts: Sequence[float], trace_decays: Sequence[float]
) -> Figure:
    """One of the paper's Figures 1 to 4. `rewards` is (initialisations, discounts, trace decays)."""
    figure = Figure(figsize=(4.6, 3), layout="constrained")
    panel = figure.subplots()
    shifts = np.linspace(-0.015, 0.015, len(trace_decays))
    for runs, trace_decay, shift in zip(np.moveaxis(rewards, 2, 0), trace_decays, shifts, strict=True):
        median = np.median(runs, axis=0)
        spread = [median - runs.min(axis=0), runs.max(axis=0) - median]
        panel.errorbar(
            np.add(discounts, shift), median, spread, marker=".", capsize=2, label=f"λ = {trace_decay}"
        )
    title = f"Figure {number}: {operator.translate(_PRINTED_SIGNS)} partition, median and range"
    panel.set(title=title, xlabel=_DISCOUNT, ylabel=_REWARD, ylim=(min(rewards.min(), 0) - 0.05, 1.05))
    panel.legend(loc="lower right")
    return figure


def causes(discounts: Sequence[float], perfect: Mapping[str, Sequence[int]]) -> Figure:
    """How many agents were perfect at each γ, after each change to the paper's settings."""
    figure = Figure(figsize=(7, 3), layout="constrained")
    panel = figure.subplots()
    counts = np.array(list(perfect.values()))
    panel.imshow(counts, cmap="Blues", vmin=0, vmax=2 * counts.max(initial=1), aspect="auto")
    for (row, column), count in np.ndenumerate(counts):
        panel.text(column, row, str(count), ha="center", va="center")
    panel.set_xticks(range(len(discounts)), map(str, discounts))
    panel.set_yticks(range(len(perfect)), perfect)
    panel.set(title="Perfect agents of 12", xlabel=_DISCOUNT)
    return figure


def save(figure: Figure, path: Path) -> None:
    with atomic_file(path) as stream:
        figure.savefig(stream, format="png", dpi=90)
